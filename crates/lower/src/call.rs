//! Calls of procedures, and their results.

use hir::{Call, Callee, Dummy, ExprKind, ProcedureId, Type, VariableId};
use ir::array::Purpose;
use ir::{Argument, Expr, Place, Reach, Role, Ty};

use crate::Lowerer;
use crate::argument::Actual;
use crate::array::{Array, Source};
use crate::convention::{Returning, has_assumed_length, stored_as};
use crate::descriptor::Holder;
use crate::emit::INT;
use crate::variable::{Binding, Incoming};
use crate::view::{Operand, Owner, View, fits_register};

/// The dummies of a procedure, each with what a call passes for it.
type Given = Vec<(VariableId, Incoming)>;

impl<'a> Lowerer<'a> {
    pub fn call_statement(&mut self, call: &'a Call) {
        if let Some((condition, [yes, no])) = self.split_conditional(call, &self.no_value()) {
            let condition = self.scalar(condition);
            let run = |this: &mut Self, choice: &'a hir::Expr| this.call_statement(as_call(choice));
            return self.either(condition, |this| run(this, yes), |this| run(this, no));
        }
        let mut operands = Vec::new();
        call.for_each_expr(&mut |operand| operands.push(operand));
        if !self.program.procedures[call.interface].is_elemental || operands.iter().all(|operand| operand.rank() == 0) {
            return drop(self.call(call));
        }
        let is_optional = |this: &Self, operand: &_| this.is_optional_argument(call, operand);
        // Every expression is evaluated before the first element is defined.
        let (operands, shape) = self.elemental_operands(operands, is_optional, |this, operand| {
            if operand.base_variable().is_some() {
                let view = this.view(operand);
                return this.with_fixed_subscripts(view).into();
            }
            match this.array(operand) {
                array @ Array { source: Source::Stored(_), .. } => array,
                array => this.materialize(array, Purpose::Argument).into(),
            }
        });
        self.each(&shape, |this, indices| drop(this.at_element(&operands, indices, |this| this.call(call))));
    }

    /// The same elements, whatever happens to the vector subscripts later.
    pub fn with_fixed_subscripts(&mut self, mut view: View<'a>) -> View<'a> {
        for vector in view.dimensions.iter_mut().filter_map(|dimension| dimension.vector.as_mut()) {
            **vector = self.copy_of(vector, Purpose::Argument).into();
        }
        view
    }

    pub fn function_reference(&mut self, expr: &'a hir::Expr, call: &'a Call) -> Operand<'a> {
        match self.split_conditional(call, expr) {
            Some((condition, choices))
                if let Some(result) =
                    self.program.whole_object(expr).filter(|it| it.is_pointer() && it.ty != Type::Procedure) =>
            {
                let declared = if expr.length.is_some() {
                    result
                } else {
                    self.indirect_object(expr.ty, expr.rank(), hir::Attributes::POINTER)
                };
                let (pointer, condition) =
                    (self.new_holder(declared, expr.length.map(Expr::index)), self.scalar(condition));
                let point = |this: &mut Self, choice| this.point(&pointer, &hir::PointerBounds::OfTarget, choice);
                self.either(condition, |this| point(this, choices[0]), |this| point(this, choices[1]));
                pointer.into()
            }
            Some((condition, choices)) => {
                let kind = ExprKind::Conditional(Box::new([condition, choices[0], choices[1]].map(Clone::clone)));
                self.compute(self.exprs.alloc(hir::Expr { kind, ..expr.clone() }))
            }
            None => self.call(call).expect("a function has a result"),
        }
    }

    fn no_value(&self) -> hir::Expr {
        hir::Expr::scalar(ExprKind::Null, Type::Procedure, self.span)
    }

    /// The condition of a call's first conditional argument, and the call with each choice in its place.
    fn split_conditional(&self, call: &'a Call, model: &hir::Expr) -> Option<(&'a hir::Expr, [&'a hir::Expr; 2])> {
        call.arguments.iter().enumerate().find_map(|(index, argument)| {
            let hir::Argument::Conditional(condition, choices) = argument else { return None };
            let with = |choice: &hir::Argument| {
                let mut call = call.clone();
                call.arguments[index] = choice.clone();
                &*self.exprs.alloc(hir::Expr { kind: ExprKind::Call(Box::new(call)), ..model.clone() })
            };
            Some((condition, [with(&choices[0]), with(&choices[1])]))
        })
    }

    /// Calls a procedure on operands that are evaluated already.
    pub fn call_with(
        &mut self,
        callee: Callee,
        interface: ProcedureId,
        operands: Vec<(Type, Operand<'a>)>,
    ) -> Option<Operand<'a>> {
        let placeholder = |(ty, _): &(Type, _)| hir::Argument::Expr(hir::Expr::scalar(ExprKind::Error, *ty, self.span));
        let call = Call { callee, interface, arguments: operands.iter().map(placeholder).collect() };
        let call = as_call(self.exprs.alloc(hir::Expr { kind: ExprKind::Call(Box::new(call)), ..self.no_value() }));
        let mut placeholders = Vec::new();
        call.arguments.iter().for_each(|argument| argument.for_each_expr(&mut |expr| placeholders.push(expr)));
        self.substituting(placeholders.into_iter().zip(operands.into_iter().map(|(_, operand)| operand)), |this| {
            this.call(call)
        })
    }

    /// One call: of an elemental procedure, on scalars.
    pub fn call(&mut self, call: &'a Call) -> Option<Operand<'a>> {
        let procedure = &self.program.procedures[call.interface];
        let (mut actuals, mut given, mut alternates) = (Vec::new(), Given::new(), Vec::new());
        for (index, argument) in call.arguments.iter().enumerate() {
            if let hir::Argument::AlternateReturn(label) = argument {
                alternates.push(*label);
                continue;
            }
            let dummy = match procedure.dummies.as_ref().and_then(|dummies| dummies.get(index)) {
                Some(Dummy::Variable(id)) => Some(*id),
                Some(Dummy::AlternateReturn) | None => None,
            };
            let mut actual = self.actual(procedure, dummy.map(|id| &self.program.variables[id].object), argument);
            given.extend(dummy.filter(|_| procedure.result.is_some()).map(|id| (id, actual.incoming())));
            actual.index = index;
            self.check_actual(procedure, dummy, argument, &actual);
            actuals.push(actual);
        }
        let callee = self.callee(call, &actuals);
        let returning = self.returning(procedure);
        let result = procedure.result.and_then(|result| self.result_storage(call, result, returning, &given));

        let is_gfortrans = procedure.convention == hir::Convention::Gfortran && call.callee == Callee::Direct;
        let described =
            is_gfortrans.then(|| self.adapt_to_gfortran(procedure, &mut actuals, result.as_ref())).flatten();
        let mut arguments = match (&described, &result) {
            (Some(it), _) => [it.argument.clone()].into_iter().chain(it.length.clone().map(Argument::new)).collect(),
            (None, Some(result)) => result_arguments(result, returning),
            (None, None) => Vec::new(),
        };
        arguments.extend(actuals.iter().map(|actual| actual.argument.clone()));
        arguments.extend(actuals.iter().filter_map(|actual| actual.presence_flag.clone()).map(Argument::new));
        arguments.extend(actuals.iter().filter_map(|actual| actual.length.clone()).map(Argument::new));
        arguments.extend(actuals.iter().flat_map(|actual| actual.parameters.clone()).map(Argument::new));
        arguments.extend(self.chain_argument(call.interface).filter(|_| call.callee == Callee::Direct));
        let reach = if procedure.is_pure && !is_gfortrans { Reach::ReadsAll } else { Reach::Anything };
        let ty = if alternates.is_empty() { returning.ty() } else { Some(INT) };
        let value = self.emit_call(callee.clone(), arguments, ty, reach);
        for actual in &actuals {
            if let Some((view, starts_sequence)) = &actual.written {
                let is_present = actual.argument.value.clone().differs(Expr::NULL);
                self.when(is_present, |this| this.note_passed(&callee, view, *starts_sequence));
            }
        }
        actuals
            .into_iter()
            .chain(described)
            .filter_map(|actual| actual.afterwards)
            .for_each(|afterwards| afterwards(self));

        if !alternates.is_empty() {
            self.jump_by_number(value.clone(), (1..).zip(alternates));
        }
        let object = &self.program.variables[procedure.result?].object;
        Some(match result {
            Some(result) => self.own_result(result, returning, value),
            None if object.ty == Type::Procedure => Operand::Scalar(value),
            None => Operand::Scalar(self.convert_number(value, object.ty)),
        })
    }

    fn callee(&mut self, call: &'a Call, actuals: &[Actual<'a>]) -> Expr {
        let (element, slot) = match &call.callee {
            Callee::Direct => return Expr::Function(self.procedure_function(call.interface)),
            Callee::Indirect(procedure) => {
                let operand = self.operand(procedure);
                self.check_use(procedure, &operand);
                let address = self.scalar_of(operand);
                return self.hold(address);
            }
            Callee::Passed { slot, argument } => {
                let actual = actuals.iter().find(|actual| actual.index == *argument);
                (actual.and_then(|actual| actual.element.clone()).expect("a passed object is a data object"), slot)
            }
            Callee::Binding { slot, object } => (self.view(object).element, slot),
        };
        let table = self.dynamic_type(&element);
        let binding = self.table_field(&table, abi::type_table::binding(*slot), Ty::Ptr);
        self.hold(binding)
    }

    /// Where a result goes, unless it is a value in a register.
    fn result_storage(
        &mut self,
        call: &'a Call,
        result: VariableId,
        returning: Returning,
        given: &Given,
    ) -> Option<Operand<'a>> {
        let object = &self.program.variables[result].object;
        let is_in_register = object.ty == Type::Procedure || fits_register(object.ty) && !object.is_indirect();
        if is_in_register && matches!(returning, Returning::Value(_)) {
            return None;
        }
        let assumed_length = has_assumed_length(object).then(|| {
            let dummy = if let Callee::Indirect(procedure) = &call.callee { procedure.base_variable() } else { None };
            dummy.and_then(|id| self.function.bindings.get(&id)?.result_length.clone()).unwrap_or(Expr::ZERO)
        });
        if object.is_indirect() {
            let length =
                self.in_callee(call.interface, object, given, |this| this.declared_length(object, assumed_length));
            return Some(Holder::new(self.slot(hir::layout::holder_size(object), 8), object, length).into());
        }
        let (element, bounds) =
            self.in_callee(call.interface, object, given, |this| this.declared_layout(result, assumed_length));
        let shape: Vec<_> = bounds.into_iter().map(|(_, extent)| extent).collect();
        Some(self.temporary(element, &shape, Purpose::FunctionResult).into())
    }

    /// Runs `build` with the dummies that `object` depends on standing for the arguments of a call.
    fn in_callee<T>(
        &mut self,
        callee: ProcedureId,
        object: &'a hir::Object,
        given: &Given,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut needed = Vec::new();
        self.needed_variables(callee, object, given, &mut needed);
        let unbound = needed.iter().map(|&id| (id, Binding::from(Operand::Scalar(Expr::ZERO))));
        self.with_bindings(unbound, |this| {
            for &id in &needed {
                let first_new = this.function.body.objects.len();
                let binding = match given.iter().find(|(dummy, _)| *dummy == id).cloned() {
                    Some((_, mut incoming)) => {
                        this.hold_in_place(&mut incoming.value);
                        this.dummy_binding(&this.program.procedures[callee], id, incoming)
                    }
                    None => {
                        let absent = this.absent();
                        let nowhere = this.unknown_place(absent);
                        this.declared_at(id, nowhere, None).into()
                    }
                };
                // These name the caller's own storage, so they cannot be told apart from it as a dummy could.
                for object in this.function.body.objects.values_mut().skip(first_new) {
                    if matches!(object.origin, ir::Origin::Dummy | ir::Origin::Captured) {
                        object.origin = ir::Origin::Unknown;
                    }
                }
                this.function.bindings.insert(id, binding);
            }
            build(this)
        })
    }

    /// Adds the callee's variables that a declaration depends on, each after its own dependencies: its dummies, and
    /// the automatic objects that it inquires about.
    fn needed_variables(&self, callee: ProcedureId, object: &hir::Object, given: &Given, needed: &mut Vec<VariableId>) {
        object.for_each_expr(&mut |expr| {
            expr.walk(&mut |part| {
                let ExprKind::Variable(id) = part.kind else { return };
                let hir::Variable { object: named, storage, .. } = &self.program.variables[id];
                let is_automatic = *storage == hir::Storage::Local
                    && hir::layout::object_size(self.program, named).is_none()
                    && self.hosts.host_of(id).is_none_or(|host| host == callee);
                let is_own = is_automatic || given.iter().any(|(dummy, _)| *dummy == id);
                if is_own && !needed.contains(&id) && !std::ptr::eq(named, object) {
                    self.needed_variables(callee, named, given, needed);
                    needed.push(id);
                }
            });
        });
    }

    /// It depends on the lengths of the arguments, and not on their values (F2018 C15101).
    pub fn elemental_result_length(&mut self, call: &'a Call, operands: &[(&'a hir::Expr, Array<'a>)]) -> Expr {
        let procedure = &self.program.procedures[call.interface];
        let mut bindings = Vec::new();
        for (dummy, argument) in procedure.dummies.iter().flatten().zip(&call.arguments) {
            let (Dummy::Variable(id), hir::Argument::Expr(actual)) = (dummy, argument) else { continue };
            let Some((_, array)) = operands.iter().find(|(operand, _)| std::ptr::eq(*operand, actual)) else {
                continue;
            };
            let operand = if array.rank() == 0 {
                self.at(array, &[])
            } else {
                let absent = self.absent();
                View::scalar(self.unknown_place(absent), array.element.clone()).into()
            };
            bindings.push((*id, operand));
        }
        let result = &self.program.variables[procedure.result.expect("a function has a result")].object;
        self.with_bindings(bindings, |this| this.declared_length(result, None)).unwrap_or(Expr::ZERO)
    }

    /// Stores what came back in registers, and arranges for the result to be destroyed after its use.
    fn own_result(&mut self, result: Operand<'a>, returning: Returning, value: Expr) -> Operand<'a> {
        match result {
            Operand::Holder(mut holder) => {
                if let Returning::Value(_) = returning {
                    self.store(holder.base_field(), value);
                }
                if holder.object.is_allocatable() {
                    let (owned, finalizes) = (holder.clone(), self.traits(holder.object.ty).has_finals);
                    let cleanup = self.defer(move |this| this.deallocate_if_set(&owned));
                    holder.owner = Some(Owner { cleanup, is_allocation: true, finalizes });
                }
                Operand::Holder(holder)
            }
            Operand::View(mut view) => {
                if let Returning::Value(ty) = returning {
                    self.store(Place { ty: stored_as(view.ty(), ty), ..view.place.clone() }, value);
                }
                let traits = self.traits(view.ty());
                if traits.needs_destruction() {
                    let owned = view.clone();
                    let cleanup = self.defer(move |this| this.destroy(&owned));
                    view.owner = Some(Owner { cleanup, is_allocation: false, finalizes: traits.has_finals });
                }
                Operand::View(view)
            }
            Operand::Scalar(_) => result,
        }
    }
}

fn as_call(expr: &hir::Expr) -> &Call {
    let ExprKind::Call(call) = &expr.kind else { unreachable!("it was made as a call") };
    call
}

fn result_arguments(result: &Operand, returning: Returning) -> Vec<Argument> {
    match (result, returning) {
        (Operand::View(view), Returning::Record) => {
            vec![Argument { role: Role::Result, ..Argument::new(view.address()) }]
        }
        (Operand::View(view), Returning::Buffer { has_length }) => {
            [view.address()].into_iter().chain(has_length.then(|| view.length())).map(Argument::new).collect()
        }
        (Operand::Holder(holder), Returning::Buffer { .. }) => vec![Argument::new(holder.place.clone().address())],
        _ => Vec::new(),
    }
}
