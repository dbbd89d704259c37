//! What a derived type needs done, and the routines that do it for one element.
//!
//! A routine is made when it is first called for. Every file that needs one has its own, which can be inlined.

use abi::descriptor as field;
use hir::layout::{self, Holding};
use hir::{ArraySpec, Callee, Type, TypeId};
use ir::{Expr, Linkage, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Lowerer;
use crate::descriptor::Holder;
use crate::view::{Operand, View};

#[derive(Default)]
pub struct Types {
    traits: FxHashMap<TypeId, Traits>,
    routines: FxHashMap<(TypeId, Routine), ir::FunctionId>,
    pub records: FxHashMap<TypeId, ir::RecordId>,
    pub debug: FxHashMap<ir::DebugType, ir::DebugTypeId>,
    pub debug_structures: FxHashMap<TypeId, ir::DebugTypeId>,
    /// By declared type, rank, and whether it is a pointer.
    pub debug_classes: FxHashMap<(Type, usize, bool), ir::DebugTypeId>,
    pub tables: FxHashMap<Type, ir::GlobalId>,
    /// The default value of each type; `None` where it is all zero.
    pub defaults: FxHashMap<TypeId, Option<ir::GlobalId>>,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub needs_initialization: bool,
    pub has_allocations: bool,
    /// It has a final procedure, or a component in place that has (F2018 7.5.6.1).
    pub is_finalizable: bool,
    /// Destroying it may call a final procedure, if only that of something that it has allocated.
    pub has_finals: bool,
    /// Intrinsic assignment calls a defined assignment for some component.
    pub has_defined_assignment: bool,
    /// It has length parameters, or a component in place that has.
    pub has_parameters: bool,
}

impl Traits {
    pub fn needs_destruction(self) -> bool {
        self.has_allocations || self.has_finals
    }
}

/// Each takes the address of one element, but where it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Initialize,
    Clone,
    Release,
    /// Takes a descriptor of any rank.
    Destroy,
    /// Finalizes and deallocates the components that are not inherited.
    DestroyComponents,
    /// Calls the elemental final procedure.
    Final,
    /// Takes the target and the value: assigns component by component.
    Assign,
}

/// Whether a component holds storage that belongs to the object.
pub fn is_owned(object: &hir::Object) -> bool {
    layout::holding(object) != Holding::Data && !object.is_pointer()
}

impl<'a> Lowerer<'a> {
    /// For a polymorphic type, what its dynamic type may need.
    pub fn traits(&mut self, ty: Type) -> Traits {
        let declared = ty.derived().map_or_else(Traits::default, |id| self.declared_traits(id));
        if !ty.is_polymorphic() {
            return declared;
        }
        Traits { needs_initialization: true, has_allocations: true, has_finals: true, ..declared }
    }

    fn declared_traits(&mut self, id: TypeId) -> Traits {
        if let Some(&traits) = self.types.traits.get(&id) {
            return traits;
        }
        let ty = &self.program.types[id];
        let has_parameters = !ty.length_parameters.is_empty();
        let mut traits = Traits { is_finalizable: !ty.finals.is_empty(), has_parameters, ..Traits::default() };
        for hir::Component { object, default, .. } in &ty.components {
            let inner =
                if layout::holding(object) == Holding::Data { self.traits(object.ty) } else { Traits::default() };
            traits.needs_initialization |= default.is_some() || is_owned(object) || inner.needs_initialization;
            traits.has_allocations |= is_owned(object) || inner.has_allocations;
            traits.is_finalizable |= inner.is_finalizable;
            traits.has_parameters |= inner.has_parameters;
        }
        traits.has_finals = !ty.finals.is_empty();
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(outer) = pending.pop() {
            for object in self.program.types[outer].components.iter().map(|it| &it.object).filter(|it| !it.is_pointer())
            {
                traits.has_finals |= object.ty.is_polymorphic();
                if let Type::Derived(inner) = object.ty {
                    traits.has_finals |= !self.program.types[inner].finals.is_empty();
                    traits.has_defined_assignment |= self.component_assignment(object).is_some();
                    pending.extend(seen.insert(inner).then_some(inner));
                }
            }
        }
        self.types.traits.insert(id, traits);
        traits
    }

    fn component_assignment(&self, component: &hir::Object) -> Option<hir::ProcedureId> {
        let procedure = self.program.types[component.ty.derived()?].assignment?;
        (component.rank() == 0 || self.program.procedures[procedure].is_elemental).then_some(procedure)
    }

    pub fn routine(&mut self, id: TypeId, routine: Routine) -> Expr {
        if let Some(&function) = self.types.routines.get(&(id, routine)) {
            return Expr::Function(function);
        }
        let name = format!("{}.{routine:?}.{}", self.program.types[id].name, self.types.routines.len());
        let function = self.declare(&name, None);
        self.types.routines.insert((id, routine), function);
        self.define_function(function, Linkage::Private, |this| {
            this.function.body.is_recursive = true;
            let address = this.plain_parameter(Ty::Ptr);
            let object = View::scalar(this.unknown_place(address), this.plain_element(Type::Derived(id)));
            match routine {
                Routine::Initialize => this.initialize_components(id, &object),
                Routine::Clone => this.each_component(id, &object, 0, Self::clone_allocation, Self::clone_in_place),
                Routine::Release => this.each_component(id, &object, 0, Self::release_if_set, Self::release),
                Routine::DestroyComponents => {
                    let inherited = usize::from(this.program.types[id].parent.is_some());
                    this.each_component(id, &object, inherited, Self::deallocate_if_set, Self::destroy);
                }
                Routine::Final => this.call_final(id, object, |procedure, _| procedure.is_elemental),
                Routine::Destroy => this.destroy_described(id, object.place),
                Routine::Assign => this.assign_components(id, &object),
            }
            None
        });
        Expr::Function(function)
    }

    /// Applies one action to each allocatable component from `first` on, and another to each that is in place.
    fn each_component(
        &mut self,
        id: TypeId,
        object: &View<'a>,
        first: usize,
        owned: fn(&mut Self, &Holder<'a>),
        in_place: fn(&mut Self, &View<'a>),
    ) {
        for (index, component) in self.program.types[id].components.iter().enumerate().skip(first) {
            if is_owned(&component.object)
                || matches!(component.object.ty, Type::Derived(_)) && !component.object.is_pointer()
            {
                match self.component(object.clone(), object.ty(), index) {
                    Operand::Holder(holder) => owned(self, &holder),
                    Operand::View(view) => in_place(self, &view),
                    Operand::Scalar(_) => unreachable!("a component has storage"),
                }
            }
        }
    }

    fn initialize_components(&mut self, id: TypeId, object: &View<'a>) {
        for (index, hir::Component { default, .. }) in self.program.types[id].components.iter().enumerate() {
            let default = default.as_ref().filter(|value| !value.depends_on_parameters());
            match (self.component(object.clone(), object.ty(), index), default) {
                (Operand::Holder(holder), Some(target)) if holder.object.is_pointer() => {
                    self.clear(&holder);
                    self.point(&holder, &hir::PointerBounds::OfTarget, target);
                }
                (Operand::Holder(holder), _) => self.clear(&holder),
                (Operand::View(view), Some(value)) => {
                    let value = self.array(value);
                    self.initialize_from(&view, &value);
                }
                (Operand::View(view), None) => self.initialize(&view),
                (Operand::Scalar(_), _) => unreachable!("a component has storage"),
            }
        }
    }

    /// Calls the type's own final procedure that `accepts` picks, by its interface and its dummy, if there is one.
    pub fn call_final(
        &mut self,
        id: TypeId,
        object: View<'a>,
        accepts: impl Fn(&hir::Procedure, &hir::Object) -> bool,
    ) {
        if let Some(procedure) = self.find_final(id, accepts) {
            self.call_with(Callee::Direct, procedure, vec![(object.ty(), object.into())]);
        }
    }

    pub fn find_final(
        &self,
        id: TypeId,
        accepts: impl Fn(&hir::Procedure, &hir::Object) -> bool,
    ) -> Option<hir::ProcedureId> {
        let program = self.program;
        program.types[id].finals.iter().copied().find(|&id| {
            let procedure = &program.procedures[id];
            matches!(procedure.dummies.as_deref(), Some(&[hir::Dummy::Variable(dummy)]) if accepts(procedure, &program.variables[dummy].object))
        })
    }

    /// Tests for each rank that some final procedure asks for. All other ranks are treated alike.
    fn destroy_described(&mut self, id: TypeId, descriptor: ir::Place) {
        let (ty, done) = (Type::Derived(id), self.new_label());
        let lineage: Vec<_> = std::iter::successors(Some(id), |&id| self.program.types[id].parent).collect();
        let data = descriptor.object;
        for rank in 0..=field::MAX_RANK {
            if rank == 0 || lineage.iter().any(|&id| self.find_final(id, |_, dummy| dummy.rank() == rank).is_some()) {
                self.when(self.stored_rank(&descriptor).equals(Expr::size(rank as u64)), |this| {
                    let view = this.described(
                        &descriptor,
                        this.indirect_object(ty, rank, hir::Attributes::POINTER),
                        None,
                        data,
                    );
                    let view = this.pin(view);
                    this.finalize(&view);
                    this.emit(ir::Stmt::Goto(done));
                });
            }
        }
        let any_rank = hir::Object { shape: ArraySpec::AssumedRank, ..hir::Object::scalar(ty) };
        let view = self.described(&descriptor, &any_rank, None, data);
        self.finalize(&view);
        self.emit(ir::Stmt::Label(done));
    }

    /// F2018 10.2.1.3. The value is a copy that the target does not overlap.
    fn assign_components(&mut self, id: TypeId, target: &View<'a>) {
        let address = self.plain_parameter(Ty::Ptr);
        let source = View::scalar(self.unknown_place(address), target.element.clone());
        for (index, component) in self.program.types[id].components.iter().enumerate() {
            let object = &component.object;
            let is_parent = index == 0 && self.program.types[id].parent.is_some();
            let defined =
                self.component_assignment(object).filter(|_| !is_parent || self.program.types[id].assignment.is_some());
            let is_special = defined.is_some() || self.traits(object.ty).has_defined_assignment;
            let assign_each = |this: &mut Self, to: &View<'a>, from: &View<'a>| {
                this.each(&to.shape(), |this, indices| {
                    let (to, from) = (this.element_of(to, indices), this.element_of(from, indices));
                    match defined {
                        Some(procedure) => {
                            this.call_with(
                                Callee::Direct,
                                procedure,
                                vec![(to.ty(), to.into()), (from.ty(), from.into())],
                            );
                        }
                        None if is_special => this.assign_by_components(&to, &from),
                        None => this.assign_element(&to, from),
                    }
                });
            };
            match (
                self.component(target.clone(), target.ty(), index),
                self.component(source.clone(), source.ty(), index),
            ) {
                (Operand::View(to), Operand::View(from)) => assign_each(self, &to, &from),
                (Operand::Holder(to), Operand::Holder(from)) => {
                    if is_owned(object) {
                        self.deallocate_if_set(&to);
                    }
                    self.copy_holder(&to, &from);
                    if is_owned(object) && (!is_special || object.ty.is_polymorphic()) {
                        self.clone_allocation(&to);
                    } else if is_owned(object) {
                        self.when(from.is_set(), |this| {
                            let from = this.open_pinned(&from);
                            let fresh = this.allocate_like(&to, &from.clone().into(), from.lower_bounds());
                            this.initialize_like(&fresh, &from);
                            assign_each(this, &fresh, &from);
                        });
                    }
                }
                _ => unreachable!("one component is held in one way"),
            }
        }
    }

    pub fn assign_by_components(&mut self, target: &View<'a>, source: &View<'a>) {
        let routine = self.routine(target.ty().derived().expect("it has components"), Routine::Assign);
        let arguments = vec![ir::Argument::new(target.address()), ir::Argument::new(source.address())];
        self.emit_call(routine, arguments, None, ir::Reach::Anything);
    }
}
