//! Private copies: their first and last values, and reductions.

use abi::openmp::{JOIN_REDUCTION, LEAVE_REDUCTION, REDUCTION_ORIGINAL};
use hir::openmp::{Action, Attribute, Construct, Kind, Parameter, Reducer, Reduction, Sharing};
use hir::{Attributes, VariableId, layout};
use ir::array::Purpose;
use ir::{Expr, Origin, Place};

use crate::Lowerer;
use crate::descriptor::Holder;
use crate::variable::Binding;
use crate::view::{Operand, View, fits_register};

/// A scalar that needs nothing of the original to be copied.
pub fn is_number(object: &hir::Object) -> bool {
    fits_register(object.ty) && object.ty != hir::Type::Procedure && object.rank() == 0 && !object.is_indirect()
}

/// Where the storage of a private copy comes from.
pub enum Home {
    Scope,
    /// It outlives the current scope.
    Heap,
    Allocator(Expr),
}

/// The variables whose last values are copied out, with their originals.
pub type Originals<'a> = [(VariableId, Binding<'a>)];

/// Whether the copy is made as the task is created, and not as it starts.
pub fn is_made_with_task(construct: &Construct, sharing: &Sharing) -> bool {
    matches!(construct.kind, Kind::Task | Kind::Taskloop) && sharing.attribute == Attribute::FirstPrivate
}

impl<'a> Lowerer<'a> {
    /// Makes the object of a place stand for a copy of a variable, which nothing but its name leads to.
    fn private_place(&mut self, id: VariableId, storage: Place) -> Place {
        let named = self.named_place(id, Origin::Local, storage.base);
        let objects = &mut self.function.body.objects;
        objects[storage.object] = ir::Object { origin: Origin::Local, ..objects[named.object].clone() };
        Place { object: storage.object, ..named }
    }

    pub(super) fn private_number(&mut self, id: VariableId) -> View<'a> {
        let element = self.plain_element(self.program.variables[id].object.ty);
        let storage = self.buffer(&[], element.size.clone(), self.alignment(element.ty), Purpose::Variable);
        View::scalar(self.private_place(id, storage), element)
    }

    pub(super) fn binding_of(&mut self, id: VariableId) -> Binding<'a> {
        self.function.bindings.get(&id).cloned().unwrap_or_else(|| self.variable(id).into())
    }

    /// A new copy of a variable, which [`Self::end_copy`] ends.
    pub(super) fn private_copy(&mut self, id: VariableId, attribute: Attribute, home: Home) -> Binding<'a> {
        let object = &self.program.variables[id].object;
        let is_fresh = is_number(object) && !attribute.is_copied_in() && !object.has(Attributes::OPTIONAL);
        if is_fresh && matches!(home, Home::Scope) {
            return self.private_number(id).into();
        }
        let original = self.binding_of(id);
        let storage = |this: &mut Self, shape: &[Expr], size: Expr| {
            let place = match home {
                Home::Scope => {
                    this.buffer(shape, size, layout::object_alignment(this.program, object).max(8), Purpose::Variable)
                }
                Home::Heap => {
                    let address = this.heap(Expr::product(shape) * size);
                    this.fresh_place(address)
                }
                Home::Allocator(allocator) => this.allocate_with(allocator, Expr::product(shape) * size),
            };
            this.private_place(id, place)
        };
        let operand = match &original.operand {
            Operand::Holder(holder) => {
                let place = storage(self, &[], Expr::size(layout::holder_size(object)));
                let copy = Holder { place, ..(**holder).clone() };
                self.copy_holder(&copy, holder);
                self.detach(&copy, attribute);
                copy.into()
            }
            Operand::View(view) => {
                let place = storage(self, &view.shape(), view.element.size.clone());
                let copy = self.laid_out_like(place, view);
                self.when(original.is_present(), |this| match attribute.is_copied_in() {
                    true => this.initialize_from(&copy, &(**view).clone().into()),
                    false => this.initialize_like(&copy, view),
                });
                copy.into()
            }
            Operand::Scalar(_) => unreachable!("a variable that can be private has storage"),
        };
        Binding { operand, ..original }
    }

    /// Gives a bytewise copy of a pointer or allocatable the data that it should have of its own.
    fn detach(&mut self, copy: &Holder<'a>, attribute: Attribute) {
        match (copy.object.is_pointer(), attribute) {
            (true, Attribute::Reduction) | (false, _) if !attribute.is_copied_in() => {
                self.when(copy.is_set(), |this| {
                    let shared = this.open_pinned(copy);
                    let place = Place { base: this.heap(shared.bytes()), ..shared.first().place };
                    let place = Place { indices: Vec::new(), ..place };
                    let own = this.laid_out_like(place, &shared);
                    this.associate(copy, &own);
                    this.initialize_like(&own, &shared);
                })
            }
            (false, _) => self.clone_allocation(copy),
            (true, _) => {}
        }
    }

    pub(super) fn end_copy(&mut self, copy: &Binding<'a>, attribute: Attribute) {
        match &copy.operand {
            Operand::Holder(holder) if holder.object.is_allocatable() || attribute == Attribute::Reduction => {
                self.deallocate_if_set(holder);
            }
            Operand::View(view) if self.traits(view.ty()).needs_destruction() => {
                self.when(copy.is_present(), |this| this.destroy(view));
            }
            _ => {}
        }
    }

    /// Intrinsic assignment, or pointer assignment, between two copies of one variable.
    pub(super) fn assign_operand(&mut self, target: &Operand<'a>, source: &Operand<'a>) {
        match (target, source) {
            (Operand::Holder(target), Operand::Holder(source)) if target.object.is_pointer() => {
                self.copy_holder(target, source);
            }
            (Operand::Holder(target), Operand::Holder(source)) => {
                let assign = |this: &mut Self| {
                    let value = this.open_pinned(source);
                    let lowers = value.lower_bounds();
                    this.assign_evaluated(target, value.into(), lowers);
                };
                self.either(source.is_set(), assign, |this| this.deallocate_if_set(target));
            }
            (Operand::View(target), Operand::View(source)) => self.each(&target.shape(), |this, indices| {
                let (to, from) = (this.element_of(target, indices), this.element_of(source, indices));
                if fits_register(to.ty()) {
                    this.store(to.place, from.place.load())
                } else {
                    this.assign_element(&to, from)
                }
            }),
            _ => unreachable!("the copies of a variable are held alike"),
        }
    }

    /// What the thread that ran the last iteration does.
    pub(super) fn copy_out(&mut self, originals: &Originals<'a>) {
        for (id, original) in originals {
            let copy = self.variable(*id);
            let presence = original.is_present();
            self.when(presence, |this| this.assign_operand(&original.operand, &copy));
        }
    }

    /// Where tasks are to add their parts of a reduction on what is now at this item.
    pub(super) fn reduction_address(&mut self, reduction: &'a Reduction) -> Expr {
        let view = self.view(&reduction.item);
        self.expose(view.place.object);
        self.fatal_if(!view.contiguity(), "The item of a task reduction is not contiguous", &[]);
        self.runtime(REDUCTION_ORIGINAL, [view.address()])
    }

    /// Tells tasks that reduce into `copy`, until the end of the scope, to combine with `original`.
    pub(super) fn redirect_reduction(&mut self, copy: Expr, original: Expr) {
        let copy = self.hold(copy);
        self.runtime(JOIN_REDUCTION, [copy.clone(), original]);
        self.defer(move |this| drop(this.runtime(LEAVE_REDUCTION, [copy.clone()])));
    }

    /// Runs `build` in the construct's data environment.
    pub(super) fn with_private_copies(
        &mut self,
        construct: &'a Construct,
        build: impl FnOnce(&mut Self, &Originals<'a>),
    ) {
        self.with_private_copies_into(construct, &[], build);
    }

    /// `addresses`, if there are any, are those of the originals of the reductions.
    pub(super) fn with_private_copies_into(
        &mut self,
        construct: &'a Construct,
        addresses: &[Expr],
        build: impl FnOnce(&mut Self, &Originals<'a>),
    ) {
        self.open_scope();
        let mut totals = Vec::new();
        for (index, reduction) in construct.reductions.iter().enumerate() {
            let view = self.view(&reduction.item);
            let address = addresses.get(index).map(|address| self.unknown_place(address.clone()));
            totals.push(address.map_or(view.clone(), |place| self.shaped(place, view.element.clone(), &view.shape())));
        }
        let (mut copies, mut originals) = (Vec::new(), Vec::new());
        for &Sharing { variable, attribute, .. } in
            construct.privatized().filter(|it| !is_made_with_task(construct, it))
        {
            if attribute.is_copied_out() {
                originals.push((variable, self.binding_of(variable)));
            }
            let home = self.number(construct, Parameter::Allocator(variable)).map_or(Home::Scope, Home::Allocator);
            let copy = self.private_copy(variable, attribute, home);
            copies.push((variable, copy.clone()));
            self.defer(move |this| this.end_copy(&copy, attribute));
        }
        self.with_bindings(copies, |this| {
            let parts: Vec<_> =
                construct.reductions.iter().zip(&totals).map(|(it, total)| this.start_reduction(it, total)).collect();
            build(this, &originals);
            let combine = |this: &mut Self| {
                for ((reduction, total), part) in construct.reductions.iter().zip(&totals).zip(&parts) {
                    this.apply_reducer(&reduction.reducer, &reduction.reducer.combiner, total, part);
                }
            };
            if parts.is_empty() || matches!(construct.kind, Kind::Simd | Kind::ScanInput) {
                combine(this);
            } else {
                this.exclusively(combine);
            }
        });
        self.close_scope();
    }

    fn start_reduction(&mut self, reduction: &'a Reduction, total: &View<'a>) -> View<'a> {
        let part = self.view(&reduction.item);
        if let Some(initializer) = &reduction.reducer.initializer {
            self.apply_reducer(&reduction.reducer, initializer, &part, total);
        }
        if reduction.is_for_tasks {
            self.expose(total.place.object);
            self.redirect_reduction(part.address(), total.address());
        }
        part
    }

    fn apply_reducer(&mut self, reducer: &Reducer, action: &'a Action, result: &View<'a>, operand: &View<'a>) {
        self.each(&result.shape(), |this, indices| {
            let bindings = [(reducer.result, result), (reducer.operand, operand)]
                .map(|(id, it)| (id, this.element_of(it, indices)));
            this.with_bindings(bindings, |this| match action {
                Action::Assign(sides) => this.assign(&sides[0], &sides[1]),
                Action::Call(call) => this.call_statement(call),
            });
        });
    }
}
