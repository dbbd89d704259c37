//! The life of an object of derived type: default initialisation, deep copy, finalization and deallocation.

use abi::{entry, type_table};
use hir::image::Image;
use hir::{ArraySpec, Type};
use ir::{Argument, Expr, Reach, Stmt, Ty};

use crate::Lowerer;
use crate::array::Array;
use crate::derived::Routine;
use crate::descriptor::Holder;
use crate::view::{Operand, View, fits_register};

/// The default value of a type up to this size is copied whole. A larger one is set component by component.
const MAX_COPIED_DEFAULT: u64 = 512;

impl<'a> Lowerer<'a> {
    /// Calls a routine that takes the address of one element, on each.
    fn apply(&mut self, view: &View<'a>, routine: Expr, reach: Reach) {
        if view.assumed_rank.is_some() {
            let descriptor = self.descriptor_argument(view);
            return drop(self.runtime_with(entry::FOR_EACH_ELEMENT, vec![descriptor, Argument::new(routine)]));
        }
        self.each_of(view, |this, element| {
            drop(this.emit_call(routine, vec![Argument::new(element.address())], None, reach))
        });
    }

    /// Applies a routine of the dynamic type, which is at `offset` in its table.
    fn apply_of_type(&mut self, view: &View<'a>, routine: Routine, offset: u64) {
        match (&view.element.table, view.ty().derived()) {
            (Some(table), _) => {
                self.with_table_routine(table, offset, |this, routine| this.apply(view, routine, Reach::Runtime))
            }
            (None, Some(id)) => {
                let routine = self.routine(id, routine);
                self.apply(view, routine, Reach::Runtime);
            }
            (None, None) => {}
        }
    }

    fn with_table_routine(&mut self, table: &Expr, offset: u64, call: impl FnOnce(&mut Self, Expr)) {
        let routine = self.table_field(table, offset, Ty::Ptr);
        let routine = self.hold(routine);
        self.when(routine.clone().differs(Expr::NULL), |this| call(this, routine));
    }

    /// Gives storage with no value the default value of its type.
    pub fn initialize(&mut self, view: &View<'a>) {
        if !self.traits(view.ty()).needs_initialization {
            return;
        }
        let is_small = |id| hir::layout::of_type(self.program, id).size <= MAX_COPIED_DEFAULT;
        let (Type::Derived(id), None, true) =
            (view.ty(), &view.assumed_rank, view.ty().derived().is_some_and(is_small))
        else {
            return self.apply_of_type(view, Routine::Initialize, type_table::INITIALIZE);
        };
        let default = self.default_value(id).map(|global| self.static_place(global));
        match default {
            None if view.is_contiguous => self.fill_bytes(view.place.clone(), 0, view.bytes()),
            None => self.each_of(view, |this, element| this.fill_bytes(element.place, 0, element.element.size)),
            Some(default) => {
                self.each_of(view, |this, element| this.copy_bytes(element.place, default, element.element.size))
            }
        }
    }

    /// As [`Self::initialize`], with the length parameters of `model`, which has the same shape.
    pub fn initialize_like(&mut self, view: &View<'a>, model: &View<'a>) {
        self.initialize(view);
        if self.traits(view.ty()).has_parameters {
            self.each(&view.shape(), |this, indices| {
                let (element, model) = (this.element_of(view, indices), this.element_of(model, indices));
                let parameters = this.parameters_of(&model);
                this.set_parameters(&element, &parameters);
            });
        }
    }

    fn default_value(&mut self, id: hir::TypeId) -> Option<ir::GlobalId> {
        if let Some(&global) = self.types.defaults.get(&id) {
            return global;
        }
        let (mut image, layout) = (Image::default(), hir::layout::of_type(self.program, id));
        image.store_default(self.program, 0, 1, id);
        let global = (!image.is_zero()).then(|| self.image_global(image, layout.size, layout.alignment));
        self.types.defaults.insert(id, global);
        global
    }

    /// What INTENT(OUT) does.
    pub fn reinitialize(&mut self, view: &View<'a>) {
        if self.traits(view.ty()).has_parameters && view.assumed_rank.is_none() {
            return self.each_of(view, |this, element| {
                let parameters = this.parameters_of(&element);
                this.destroy(&element);
                this.initialize(&element);
                this.set_parameters(&element, &parameters);
            });
        }
        self.destroy(view);
        self.initialize(view);
    }

    /// Completes a bytewise copy, by giving it allocations of its own.
    pub fn clone_in_place(&mut self, view: &View<'a>) {
        if self.traits(view.ty()).has_allocations {
            self.apply_of_type(view, Routine::Clone, type_table::CLONE);
        }
    }

    pub fn clone_allocation(&mut self, holder: &Holder<'a>) {
        self.when(holder.is_set(), |this| {
            let shared = this.open_pinned(holder);
            let bytes = this.hold(shared.bytes());
            let mut own = shared.clone();
            own.place.base = this.heap(bytes.clone());
            this.copy_bytes(own.place.clone(), shared.place, bytes);
            this.store(holder.base_field(), own.place.base.clone());
            this.clone_in_place(&own);
        });
    }

    /// Frees the allocations of a copy that the compiler made, which is not finalized.
    pub fn release(&mut self, view: &View<'a>) {
        if self.traits(view.ty()).has_allocations {
            self.apply_of_type(view, Routine::Release, type_table::RELEASE);
        }
    }

    pub fn release_if_set(&mut self, holder: &Holder<'a>) {
        self.when(holder.is_set(), |this| this.dispose(holder, Self::release));
    }

    /// Finalizes an object and frees its allocations.
    pub fn destroy(&mut self, view: &View<'a>) {
        let call = |this: &mut Self, routine| {
            let descriptor = this.descriptor_argument(view);
            this.emit_call(routine, vec![descriptor], None, Reach::Anything);
        };
        match (&view.element.table, view.ty()) {
            (Some(table), _) => self.with_table_routine(table, type_table::DESTROY, call),
            (None, Type::Derived(id)) if view.assumed_rank.is_some() && self.traits(view.ty()).has_finals => {
                let routine = self.routine(id, Routine::Destroy);
                call(self, routine);
            }
            (None, _) => self.finalize(view),
        }
    }

    /// F2018 7.5.6.2, for the declared type. An assumed rank matches no final procedure of a given rank.
    pub fn finalize(&mut self, view: &View<'a>) {
        let (Type::Derived(id), true) = (view.ty(), self.traits(view.ty()).has_finals) else {
            return self.release(view);
        };
        let is_any_rank = |dummy: &hir::Object| dummy.shape == ArraySpec::AssumedRank;
        let matches = |procedure: &hir::Procedure, dummy: &hir::Object| {
            is_any_rank(dummy) || !procedure.is_elemental && view.assumed_rank.is_none() && dummy.rank() == view.rank()
        };
        if self.find_final(id, matches).is_some() {
            self.call_final(id, view.clone(), matches);
        } else if self.find_final(id, |procedure, _| procedure.is_elemental).is_some() {
            let routine = self.routine(id, Routine::Final);
            self.apply(view, routine, Reach::Anything);
        }
        let routine = self.routine(id, Routine::DestroyComponents);
        self.apply(view, routine, Reach::Anything);
        if let Some(parent) = self.program.types[id].parent {
            let parent = view.clone().retyped(self.plain_element(Type::Derived(parent)));
            self.finalize(&parent);
        }
    }

    pub fn deallocate(&mut self, holder: &Holder<'a>) {
        self.dispose(holder, Self::destroy);
    }

    pub fn deallocate_if_set(&mut self, holder: &Holder<'a>) {
        self.when(holder.is_set(), |this| this.deallocate(holder));
    }

    fn dispose(&mut self, holder: &Holder<'a>, end_contents: fn(&mut Self, &View<'a>)) {
        let mut view = self.open(holder);
        if self.traits(view.ty()).needs_destruction() {
            view = self.pin(view);
            end_contents(self, &view);
        }
        self.mark_set(&View { is_contiguous: true, ..view.clone() });
        self.free(&view.place);
        self.nullify(holder);
    }

    /// Takes the contents of a temporary that is not needed any more, if `view` is one. The caller then owns them.
    pub fn try_take(&mut self, view: &View<'a>) -> bool {
        let Some(owner) = view.owner.as_ref().filter(|owner| !owner.finalizes && self.cancel(&owner.cleanup)) else {
            return false;
        };
        if owner.is_allocation {
            let storage = view.place.clone();
            self.defer(move |this| this.free(&storage));
        }
        true
    }

    /// Moves contents that the caller owns into storage that has none.
    pub fn move_into(&mut self, target: &View<'a>, source: &View<'a>) {
        self.copy_shallow(target, source);
        self.emit(Stmt::Transfer(target.address()));
    }

    /// Gives storage with no value a deep copy of `source`, which is a scalar or has its shape.
    pub fn initialize_from(&mut self, target: &View<'a>, source: &Array<'a>) {
        if let Some(stored) = source.stored().filter(|it| it.rank() == target.rank() && it.ty() == target.ty())
            && self.traits(target.ty()).has_allocations
            && self.try_take(stored)
        {
            return self.move_into(target, stored);
        }
        self.each(&target.shape(), |this, indices| {
            let (element, value) = (this.element_of(target, indices), this.at(source, indices));
            this.initialize_element(&element, value, source.ty());
        });
    }

    /// As [`Self::initialize_from`], for a scalar of type `ty`.
    pub fn initialize_element(&mut self, target: &View<'a>, value: Operand<'a>, ty: Type) {
        if fits_register(ty) && !matches!((&value, ty), (Operand::View(_), Type::Logical(_))) {
            let value = self.scalar_of(value);
            return self.store(crate::view::typed(target.place.clone(), ty), value);
        }
        let source = self.view_of(value, ty);
        if target.ty().is_character() {
            self.store_string(target, &source);
        } else if source.ty() == target.ty() && self.try_take(&source) {
            self.move_into(target, &source);
        } else {
            self.copy_bytes(target.place.clone(), source.place, target.element.size.clone());
            self.clone_in_place(target);
        }
    }
}
