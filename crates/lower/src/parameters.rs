//! Length parameters of derived types. An object holds their values, and allocates the components that depend on them.

use hir::layout;
use hir::{Length, Type, TypeId};
use ir::{Content, Expr, INDEX, Place};

use crate::Lowerer;
use crate::descriptor::Holder;
use crate::emit::displaced;
use crate::view::{Operand, View};

impl<'a> Lowerer<'a> {
    fn parameter_places(&self, object: &View<'a>, id: TypeId) -> Vec<Place> {
        let place = |&offset| Place {
            ty: INDEX,
            content: Content::Bytes,
            ..displaced(object.place.clone(), Expr::size(offset))
        };
        layout::of_type(self.program, id).parameters.iter().map(place).collect()
    }

    /// Those of the first element.
    pub fn parameters_of(&mut self, object: &View<'a>) -> Vec<Expr> {
        let places = object.ty().derived().map(|id| self.parameter_places(object, id)).unwrap_or_default();
        places.into_iter().map(|place| self.hold(place.load())).collect()
    }

    /// `base%parameter`, where `operand` is what `base` evaluated to.
    pub fn length_parameter(&mut self, base: &'a hir::Expr, operand: Operand<'a>, index: usize) -> Expr {
        if let Some(Length::Specified(value)) =
            self.program.whole_object(base).and_then(|object| object.lengths.get(index))
            && let Some(value) = value.as_integer()
        {
            return Expr::Int(value, INDEX);
        }
        if let Operand::Holder(holder) = &operand
            && let Some(declared) =
                holder.parameters.get(index).filter(|_| holder.object.lengths[index] != Length::Deferred)
        {
            return declared.clone();
        }
        let view = self.view_of(operand, base.ty);
        if base.ty.is_character() { view.length() } else { self.parameters_of(&view).swap_remove(index) }
    }

    fn with_parameters<T>(&mut self, values: Vec<Expr>, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.function.own_parameters, values);
        let result = build(self);
        self.function.own_parameters = outer;
        result
    }

    /// A component of `whole`, of type `id`, that is stored at `place` as an address or a descriptor.
    pub fn component_holder(
        &mut self,
        whole: &View<'a>,
        id: TypeId,
        place: Place,
        component: &'a hir::Object,
    ) -> Holder<'a> {
        let values = self.parameter_places(whole, id).into_iter().map(Place::load).collect();
        self.with_parameters(values, |this| {
            let holder = Holder::new(place, component, this.declared_length(component, None));
            Holder { parameters: this.declared_parameters(component), ..holder }
        })
    }

    /// The length parameters that the declaration of an object of derived type states. The others are zero.
    pub fn declared_parameters(&mut self, object: &'a hir::Object) -> Vec<Expr> {
        let lengths = object.lengths.iter().filter(|_| object.ty.derived().is_some());
        lengths.map(|length| self.stated_length(length).unwrap_or(Expr::ZERO)).collect()
    }

    pub fn stated_length(&mut self, length: &'a Length) -> Option<Expr> {
        let Length::Specified(value) = length else { return None };
        Some(self.scoped(|this| this.held_index(value)))
    }

    /// Completes an object that has been initialised.
    pub fn set_declared_parameters(&mut self, view: &View<'a>, object: &'a hir::Object) {
        let values = self.declared_parameters(object);
        self.set_parameters(view, &values);
    }

    /// A static object gets its parameters, and the components that depend on them, when it is first used.
    pub fn complete_static(&mut self, view: &View<'a>, object: &'a hir::Object) {
        let Expr::Global(global) = view.place.base else { unreachable!("it is static") };
        let ir::Global { name, linkage, .. } = &self.module.globals[global];
        let is_private = *linkage == ir::Linkage::Private;
        let name = format!("{name}.complete");
        let flag = match self.data.completions.get(&global) {
            Some(&flag) => flag,
            None => self.global(&name, if is_private { ir::Linkage::Private } else { ir::Linkage::Shared }, 1, 1).0,
        };
        self.data.completions.insert(global, flag);
        let flag = Place { ty: ir::Ty::Bool, content: Content::Data, ..self.static_place(flag) };
        self.when(!flag.clone().load(), |this| {
            this.store(flag, Expr::bool(true));
            this.set_declared_parameters(view, object);
        });
    }

    pub fn set_parameters(&mut self, object: &View<'a>, values: &[Expr]) {
        let Some(id) = object.ty().derived().filter(|_| self.traits(object.ty()).has_parameters) else { return };
        self.each_of(object, |this, element| {
            for (place, value) in this.parameter_places(&element, id).into_iter().zip(values) {
                this.store(place, value.clone());
            }
            this.with_parameters(values.to_vec(), |this| {
                for (index, component) in this.program.types[id].components.iter().enumerate() {
                    this.complete_component(&element, id, index, component);
                }
            });
        });
    }

    fn complete_component(&mut self, whole: &View<'a>, id: TypeId, index: usize, component: &'a hir::Component) {
        let object = &component.object;
        let is_automatic = layout::is_automatic_component(object);
        let view = match self.component(whole.clone(), Type::Derived(id), index) {
            Operand::View(view) => *view,
            Operand::Holder(holder) if is_automatic => {
                let (element, bounds) = (self.declared_element(object, None), self.declared_bounds(&object.shape));
                let view = self.allocate_storage(&holder, element, bounds);
                self.initialize(&view);
                view
            }
            Operand::Holder(_) | Operand::Scalar(_) => return,
        };
        if index == 0 && self.program.types[id].parent.is_some() {
            let inherited = self.parameters_of(&view);
            return self.set_parameters(&view, &inherited);
        }
        self.set_declared_parameters(&view, object);
        if let Some(default) = component.default.as_ref().filter(|value| is_automatic || value.depends_on_parameters())
        {
            let default = self.array(default);
            self.release(&view);
            self.initialize_from(&view, &default);
        }
    }
}
