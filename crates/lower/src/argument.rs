//! Argument association (F2018 15.5.2): what a caller passes for each actual argument.

use abi::descriptor as field;
use hir::{ArraySpec, Attributes, ExprKind, Object, Procedure, Type};
use ir::array::Purpose;
use ir::{Argument, Expr, Place, Ty};

use crate::Lowerer;
use crate::convention::{Passing, has_assumed_length, hidden_parameters};
use crate::descriptor::{Holder, field_of, has_explicit_bounds};
use crate::emit::as_bytes;
use crate::real::number;
use crate::variable::Incoming;
use crate::view::{Element, Operand, View, fits_register, storage_ty};

type Afterwards<'a> = Box<dyn FnOnce(&mut Lowerer<'a>) + 'a>;

pub struct Actual<'a> {
    pub argument: Argument,
    pub length: Option<Expr>,
    pub presence_flag: Option<Expr>,
    pub parameters: Vec<Expr>,
    /// Of a data object.
    pub element: Option<Element>,
    /// Copies back what the callee changed.
    pub afterwards: Option<Afterwards<'a>>,
    /// Under `-fcheck=undefined`, storage that the callee may set, and whether it may go on past its end.
    pub written: Option<(View<'a>, bool)>,
    /// Whether a contiguous copy is passed.
    pub is_copy: Expr,
    /// Its position among the call's arguments.
    pub index: usize,
}

impl Actual<'_> {
    pub fn new(value: Expr) -> Self {
        Actual {
            argument: Argument::new(value),
            length: None,
            presence_flag: None,
            parameters: Vec::new(),
            element: None,
            afterwards: None,
            written: None,
            is_copy: Expr::bool(false),
            index: 0,
        }
    }

    pub fn incoming(&self) -> Incoming {
        Incoming {
            value: self.argument.value.clone(),
            length: self.length.clone(),
            presence_flag: self.presence_flag.clone(),
            parameters: self.parameters.clone(),
        }
    }
}

/// `is_whole` tells that the view is all that the dummy stands for, and not the start of a sequence.
fn section_of(view: &View, is_whole: bool) -> Option<ir::Section> {
    let count = view.place.indices.len();
    let is_variable = !matches!(view.place.base, Expr::Storage(_));
    (is_variable && is_whole && count < ir::Fixed::BITS as usize).then_some(())?;
    let fixed = view.dimensions.iter().fold((1 << count) - 1, |fixed, dimension| fixed & !(1 << dimension.position));
    Some(ir::Section { start: view.place.clone().address(), fixed })
}

impl<'a> Lowerer<'a> {
    /// `dummy` is `None` with an implicit interface.
    pub fn actual(
        &mut self,
        procedure: &Procedure,
        dummy: Option<&'a Object>,
        argument: &'a hir::Argument,
    ) -> Actual<'a> {
        let passing = dummy.map_or(Passing::Address, |dummy| self.passing(procedure, dummy));
        let is_indirect = dummy.is_some_and(Object::is_indirect);
        let is_optional = dummy.is_some_and(|dummy| dummy.has(Attributes::OPTIONAL));
        let mut actual = match (argument, dummy) {
            (hir::Argument::Expr(expr), Some(dummy)) if is_indirect => {
                self.holder_actual(procedure, dummy, expr, passing)
            }
            (hir::Argument::Absent, _) => self.absent_actual(passing),
            (hir::Argument::Expr(hir::Expr { kind: ExprKind::Null, .. }), _) => self.absent_actual(passing),
            (hir::Argument::Value(expr), _) => {
                let ty = expr.ty.derived().map_or(storage_ty(expr.ty), |id| self.record_ty(id));
                return self.value_actual(expr, ty, false);
            }
            (hir::Argument::Reference(expr), _) => {
                return Actual { length: None, ..self.data_actual(procedure, None, expr, Passing::Address) };
            }
            (hir::Argument::Expr(expr), _) if expr.ty == Type::Procedure => self.procedure_actual(expr, is_optional),
            (hir::Argument::Expr(expr), _) => match passing {
                Passing::Value(ty) => self.value_actual(expr, ty, is_optional),
                Passing::Address | Passing::Descriptor => self.data_actual(procedure, dummy, expr, passing),
            },
            (hir::Argument::AlternateReturn(_) | hir::Argument::Conditional(..), _) => {
                unreachable!("the call handles it")
            }
        };
        if let Some(dummy) = dummy {
            actual.length =
                self.has_hidden_length(procedure, dummy).then(|| actual.length.take().unwrap_or(Expr::ZERO));
            actual.presence_flag = actual.presence_flag.filter(|_| self.has_presence_flag(procedure, dummy));
            actual.parameters.resize(hidden_parameters(dummy).count(), Expr::ZERO);
            actual.argument.may_be_written &= !dummy.is_intent_in() || dummy.is_pointer();
        } else if procedure.is_bind_c {
            actual.length = None;
        }
        actual
    }

    fn absent_actual(&mut self, passing: Passing) -> Actual<'a> {
        let value = if let Passing::Value(ty) = passing { number(0, ty) } else { Expr::NULL };
        Actual { presence_flag: Some(Expr::bool(false)), ..Actual::new(value) }
    }

    fn procedure_actual(&mut self, expr: &'a hir::Expr, is_optional: bool) -> Actual<'a> {
        let interface = self.program.interface_of(expr);
        let passed_on = expr.base_variable().and_then(|id| self.function.bindings.get(&id)?.result_length.clone());
        let length = passed_on.or(interface.and_then(|interface| self.result_length_of(interface)).map(Expr::index));
        let operand = self.operand(expr);
        if !is_optional {
            self.check_is_set(expr, &operand, "actual argument ");
        }
        let address = self.scalar_of(operand);
        Actual { length, ..Actual::new(self.hold(address)) }
    }

    /// Whether an actual argument is present, if that can vary: it is an optional dummy, or it is a pointer or an
    /// allocatable, which counts as absent when it is not set. `operand` is what it evaluated to.
    pub fn presence(&mut self, expr: &'a hir::Expr, operand: &Operand<'a>) -> Option<Expr> {
        let presence = match operand {
            Operand::Holder(holder) => holder.is_set(),
            // One element of it, in an elemental reference.
            Operand::View(view) if self.is_substituted(expr) && self.is_indirect_variable(expr) => {
                view.place.base.clone().differs(Expr::NULL)
            }
            _ => self.dummy_presence(expr)?,
        };
        Some(self.hold(presence))
    }

    fn value_actual(&mut self, expr: &'a hir::Expr, ty: Ty, is_optional: bool) -> Actual<'a> {
        let operand = self.operand(expr);
        if !is_optional {
            self.check_is_set(expr, &operand, "actual argument ");
        }
        let presence = is_optional.then(|| self.presence(expr, &operand)).flatten().unwrap_or(Expr::bool(true));
        let load = |this: &mut Self| {
            if fits_register(expr.ty) {
                let value = this.scalar_of(operand);
                this.convert(ty, value)
            } else {
                let view = this.view_of(operand, expr.ty);
                this.load_whole(view, ty)
            }
        };
        let value = self.choose(presence.clone(), ty, load, |_| number(0, ty));
        let length = Some(presence.clone().select(Expr::ONE, Expr::ZERO));
        Actual { presence_flag: Some(presence), length, ..Actual::new(self.hold(value)) }
    }

    fn data_actual(
        &mut self,
        procedure: &Procedure,
        dummy: Option<&'a Object>,
        expr: &'a hir::Expr,
        passing: Passing,
    ) -> Actual<'a> {
        let operand = match expr.kind {
            ExprKind::Constant(_) if !self.is_substituted(expr) => self.constant_view(expr).into(),
            _ => self.operand(expr),
        };
        let may_be_absent = dummy.is_none_or(|dummy| dummy.has(Attributes::OPTIONAL));
        // Only since Fortran 2008 is a pointer or allocatable that is not set an absent argument.
        if !may_be_absent || dummy.is_none() || self.options.runtime.standard < 2008 && !self.is_optional_dummy(expr) {
            self.check_is_set(expr, &operand, "actual argument ");
        }
        let presence = may_be_absent.then(|| self.presence(expr, &operand)).flatten();
        let view = self.view_of(operand, expr.ty);
        let mut view = self.pin(view);
        if !procedure.is_pure || procedure.result.is_none() {
            view = self.detached(expr, view);
        }
        if dummy.is_some_and(|dummy| dummy.has(Attributes::TARGET)) {
            self.function.lent.push(view.place.object);
        }
        let element = view.element.clone();
        if let Some(presence) = &presence {
            // What is absent has no elements to copy.
            for dimension in view.dimensions.iter_mut().filter(|_| !view.is_contiguous) {
                dimension.extent = self.hold(presence.clone().select(dimension.extent.clone(), Expr::ZERO));
            }
        }
        if let (Some(Type::Derived(id)), true) = (dummy.map(|dummy| dummy.ty), expr.ty.is_polymorphic()) {
            view = view.retyped(self.plain_element(Type::Derived(id)));
        }
        let is_variable = !view.has_vector_subscript() && self.is_definable(expr);
        let view = self.materialize(view.into(), Purpose::Argument);
        let needs_contiguous = passing == Passing::Address
            || dummy.is_some_and(|dummy| dummy.has(Attributes::CONTIGUOUS) || has_explicit_bounds(dummy));
        let is_only_written = dummy.is_some_and(Object::is_intent_out) && view.ty().derived().is_none();
        let passed = if needs_contiguous { self.packed(view.clone(), is_only_written) } else { view.clone() };

        let address = match dummy {
            Some(dummy) if passing == Passing::Descriptor => {
                let descriptor = self.argument_descriptor(procedure, dummy, passed.clone());
                if let Some(code) =
                    expr.base_variable().and_then(|id| self.function.bindings.get(&id)?.type_code.clone())
                {
                    self.store(field_of(&descriptor, field::TYPE_CODE, Ty::Int(2)), code);
                }
                descriptor.address()
            }
            Some(dummy) if dummy.shape == ArraySpec::Scalar && !dummy.has(Attributes::NO_ARG_CHECK) => passed.address(),
            // An element may stand for the rest of its array.
            _ => as_bytes(passed.place.clone()).address(),
        };
        let is_structure = passed.ty().derived().is_some() && !passed.place.indices.is_empty();
        let is_whole = passed.rank() > 0 || is_structure && dummy.is_some_and(|it| it.shape == ArraySpec::Scalar);
        let is_present = presence.is_none();
        let address = match presence {
            Some(presence) => self.hold(presence.select(address, Expr::NULL)),
            None => address,
        };
        let is_written = dummy.is_none_or(|dummy| !dummy.is_intent_in() && !dummy.has(Attributes::VALUE));
        let argument = Argument {
            object: Some(passed.place.object),
            may_be_written: is_written,
            may_escape: self.may_keep_address(procedure, dummy, expr),
            section: section_of(&passed, is_whole).filter(|_| self.options.optimize && is_present).map(Box::new),
            ..Argument::new(address)
        };
        let length = expr.ty.is_character().then(|| view.length());
        let copies_out = needs_contiguous && is_written && is_variable && !view.is_contiguous;
        let is_element = matches!(expr.kind, ExprKind::Part(..)) && expr.rank() == 0;
        let starts_sequence = is_element && dummy.is_none_or(|dummy| dummy.rank() > 0);
        let written =
            (self.options.checks.undefined && is_written && is_variable).then(|| (view.clone(), starts_sequence));
        let is_copy = if self.options.checks.temporaries && passed.place != view.place {
            self.hold(view.address().differs(passed.address()))
        } else {
            Expr::bool(false)
        };
        let afterwards = copies_out.then(|| Box::new(move |this: &mut Self| this.unpack(&view, &passed)) as Afterwards);
        Actual { argument, length, element: Some(element), afterwards, written, is_copy, ..Actual::new(Expr::NULL) }
    }

    /// Without an interface, a callee may keep the address of any variable, as nonblocking MPI calls do.
    fn may_keep_address(&self, procedure: &Procedure, dummy: Option<&Object>, expr: &hir::Expr) -> bool {
        let keeping = Attributes::TARGET | Attributes::ASYNCHRONOUS | Attributes::VOLATILE | Attributes::NO_ARG_CHECK;
        match dummy {
            Some(dummy) => dummy.has(keeping) || dummy.ty == Type::Assumed || procedure.is_bind_c,
            None => expr.base_variable().is_some_and(|id| !self.function.counters.contains_key(&id)),
        }
    }

    fn is_definable(&self, expr: &hir::Expr) -> bool {
        match &expr.kind {
            ExprKind::Variable(id) => {
                let object = &self.program.variables[*id].object;
                !object.is_intent_in() || object.is_pointer()
            }
            ExprKind::Part(base, _) => {
                self.program.whole_object(expr).is_some_and(Object::is_pointer) || self.is_definable(base)
            }
            ExprKind::Call(_) => self.program.whole_object(expr).is_some_and(Object::is_pointer),
            // It stands for an operand that the compiler passes.
            ExprKind::Error => true,
            _ => false,
        }
    }

    fn argument_descriptor(&mut self, procedure: &Procedure, dummy: &Object, mut view: View<'a>) -> Place {
        if has_explicit_bounds(dummy) && !procedure.is_bind_c || dummy.shape == ArraySpec::Scalar {
            view = view.first();
        }
        let lower = if procedure.is_bind_c { Expr::ZERO } else { Expr::ONE };
        view.dimensions.iter_mut().for_each(|dimension| dimension.lower = lower.clone());
        let descriptor = self.describe(&view, dummy.ty.is_polymorphic());
        if let Some(source) = &view.assumed_rank {
            self.repeat(self.stored_rank(source), false, |this, dimension| {
                this.store(crate::descriptor::dimension_field(&descriptor, dimension, field::LOWER), lower);
            });
        }
        descriptor
    }

    /// For a pointer or allocatable dummy.
    fn holder_actual(
        &mut self,
        procedure: &Procedure,
        dummy: &'a Object,
        expr: &'a hir::Expr,
        passing: Passing,
    ) -> Actual<'a> {
        let is_generic = dummy.shape == ArraySpec::AssumedRank;
        let like_dummy = |this: &mut Self, rank: usize| {
            let shape = if rank == 0 { ArraySpec::Scalar } else { ArraySpec::Deferred(rank as u8) };
            if is_generic { &*this.objects.alloc(Object { shape, ..dummy.clone() }) } else { dummy }
        };
        let holder = match (&expr.kind, self.operand(expr)) {
            (ExprKind::Null, _) => {
                let object = like_dummy(self, expr.rank());
                self.new_holder(object, dummy.constant_length().or(expr.length).map(Expr::index))
            }
            (_, Operand::Holder(holder))
                if holder.object.is_pointer() == dummy.is_pointer()
                    && holder.object.ty.is_polymorphic() == dummy.ty.is_polymorphic() =>
            {
                self.pin_holder(*holder)
            }
            // An INTENT(IN) pointer is made to point at its actual argument.
            (_, operand) if dummy.ty == Type::Procedure => {
                let (holder, address) = (self.new_holder(dummy, None), self.scalar_of(operand));
                self.store(holder.base_field(), address);
                holder
            }
            (_, operand) => {
                let view = self.view_of(operand, expr.ty);
                let view = self.pin(view);
                let object = if view.assumed_rank.is_some() { dummy } else { like_dummy(self, view.rank()) };
                let holder = self.new_holder(object, expr.ty.is_character().then(|| view.length()));
                self.associate(&holder, &view);
                holder
            }
        };
        let is_foreign = procedure.is_bind_c || procedure.convention == hir::Convention::Gfortran;
        if is_foreign && dummy.is_allocatable() && dummy.is_intent_out() {
            self.deallocate_if_set(&holder);
        }
        let view = self.open(&holder);
        let mut actual = Actual::new(holder.place.clone().address());
        if passing == Passing::Descriptor && !holder.has_descriptor() {
            actual = self.described_address(&holder, &view);
        } else if passing == Passing::Descriptor && (is_generic || is_foreign || has_assumed_length(dummy)) {
            self.complete_header(&holder);
        }
        if let Some(presence) = self.dummy_presence(expr) {
            actual.argument.value = self.hold(presence.select(actual.argument.value, Expr::NULL));
        }
        actual.argument.object = Some(holder.place.object);
        actual.argument.may_escape = dummy.has(Attributes::TARGET);
        let parameter = |index: usize| match holder.parameters.get(index) {
            Some(declared) => declared.clone(),
            None => self.choose(
                holder.is_set(),
                ir::INDEX,
                |this| this.parameters_of(&view).swap_remove(index),
                |_| Expr::ZERO,
            ),
        };
        let parameters = hidden_parameters(dummy).map(parameter).collect();
        Actual { length: holder.length, parameters, element: Some(view.element), ..actual }
    }

    /// A descriptor for a scalar pointer or allocatable that has none. The callee may change what it leads to.
    fn described_address(&mut self, holder: &Holder<'a>, view: &View<'a>) -> Actual<'a> {
        let descriptor = self.slot(field::addendum(0), 8);
        self.write_descriptor(&descriptor, view, holder.attribute(), false);
        let (target, changed) = (holder.base_field(), field_of(&descriptor, field::BASE, Ty::Ptr).load());
        Actual { afterwards: Some(Box::new(|this| this.store(target, changed))), ..Actual::new(descriptor.address()) }
    }
}
