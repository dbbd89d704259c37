//! The run-time checks of `-fcheck=`. Each does nothing unless its option is on.
//!
//! A report starts with the words that gfortran uses for the same fault, since scripts look for those.

use hir::{ExprKind, Type};
use ir::{Content, Expr, Linkage, Place, Relation, Ty};

use crate::Lowerer;
use crate::argument::Actual;
use crate::descriptor::Holder;
use crate::emit::any;
use crate::view::{Dimension, Operand, View};

impl<'a> Lowerer<'a> {
    /// What the user calls the variable or function that an expression is, or else the first array in it.
    pub fn name_of(&self, expr: &hir::Expr) -> String {
        match &expr.kind {
            ExprKind::Variable(id) => self.program.variables[*id].name.clone(),
            ExprKind::Call(call) => self.program.procedures[call.interface].name.clone(),
            ExprKind::Part(base, hir::Step::Component(index)) => {
                let component = base.ty.derived().map_or("", |id| &self.program.types[id].components[*index].name);
                format!("{}%{component}", self.name_of(base))
            }
            ExprKind::Part(base, _) => self.name_of(base),
            _ => {
                let mut name = None;
                expr.for_each_operand(&mut |it| {
                    name = name.take().or_else(|| (it.rank() > 0).then(|| self.name_of(it)))
                });
                name.unwrap_or_else(|| "(/ ... /)".into())
            }
        }
    }

    /// `number` counts the dimensions from 0. The subscript is checked only where `is_used` holds.
    pub fn check_subscript(
        &mut self,
        view: &View<'a>,
        number: usize,
        dimension: &Dimension<'a>,
        index: &Expr,
        is_used: Expr,
    ) {
        if !self.options.checks.bounds {
            return;
        }
        let (lower, extent) = (self.hold(dimension.lower.clone()), self.hold(dimension.extent.clone()));
        let subject = format!("dimension {} of array '{}'", number + 1, self.object_name(view.place.object));
        let is_outside = if extent == Expr::index(-1) {
            index.clone().less(lower.clone())
        } else {
            !(index.clone() - lower.clone()).compare(Relation::UnsignedLess, extent.clone())
        };
        self.rarely(is_used.and(is_outside), |this| {
            let ([file, line], subject) = (this.location(), this.c_string(&subject));
            this.runtime(abi::entry::BAD_SUBSCRIPT, [file, line, subject, index.clone(), lower, extent]);
        });
    }

    /// A branch that the optimiser may assume is not taken, in a copy of the code around it.
    fn rarely(&mut self, condition: Expr, report: impl FnOnce(&mut Self)) {
        let is_constant = condition.as_int().is_some();
        self.when(condition, |this| {
            if !is_constant {
                this.emit(ir::Stmt::Unlikely);
            }
            report(this);
        });
    }

    pub fn check_substring(&mut self, whole: &View<'a>, start: &Expr, length: &Expr) {
        if !self.options.checks.bounds {
            return;
        }
        let (name, end) = (self.object_name(whole.place.object), self.hold(start.clone() + length.clone() - Expr::ONE));
        self.when(Expr::ZERO.less(length.clone()), |this| {
            let message = format!("Substring out of bounds: lower bound ({{}}) of '{name}' is less than one");
            this.fatal_if(start.clone().less(Expr::ONE), &message, std::slice::from_ref(start));
            let message =
                format!("Substring out of bounds: upper bound ({{}}) of '{name}' exceeds string length ({{}})");
            this.fatal_if(whole.length().less(end.clone()), &message, &[end, whole.length()]);
        });
    }

    /// `array`, which has `shape`, must conform with `wanted`.
    pub fn check_shape(&mut self, array: &hir::Expr, shape: &[Expr], wanted: &[Expr]) {
        self.check_extents(array, shape, wanted, |number, name| {
            format!("Array bound mismatch for dimension {number} of array '{name}' ({{}}/{{}})")
        });
    }

    /// As [`Self::check_shape`], for what has a `role` such as "FIELD of UNPACK".
    pub fn check_role_shape(&mut self, role: &str, array: &hir::Expr, shape: &[Expr], wanted: &[Expr]) {
        self.check_extents(array, shape, wanted, |number, name| {
            format!(
                "Incorrect extent in {role} intrinsic in dimension {number}: is {{}}, should be {{}} (array '{name}')"
            )
        });
    }

    /// The left side of an assignment of `value`, which has the shape `wanted`.
    pub fn check_target_shape(
        &mut self,
        target: &hir::Expr,
        shape: &[Expr],
        value: Option<&hir::Expr>,
        wanted: &[Expr],
    ) {
        use hir::ArrayFunction::{Cshift, Eoshift, Pack, Spread, Unpack};
        use hir::Intrinsic::{Array, Reduce};
        let function =
            match value.map(|value| &value.kind) {
                Some(ExprKind::Intrinsic(Array(Pack), _)) => {
                    return self.check_extents(target, wanted, shape, |_, name| {
                format!("Incorrect extent in return value of PACK intrinsic; is {{}}, should be {{}} (array '{name}')")
            });
                }
                Some(ExprKind::Intrinsic(Array(function @ (Cshift | Eoshift | Spread | Unpack)), _)) => {
                    format!("{function:?}")
                }
                Some(ExprKind::Intrinsic(Reduce(reduction), _)) => format!("{reduction:?}"),
                _ => return self.check_shape(target, shape, wanted),
            };
        self.check_role_shape(&format!("return value of {}", function.to_uppercase()), target, shape, wanted);
    }

    /// Two arrays with no elements always conform. `message` is given the number of a dimension, and the array's name.
    fn check_extents(
        &mut self,
        array: &hir::Expr,
        shape: &[Expr],
        wanted: &[Expr],
        message: impl Fn(usize, &str) -> String,
    ) {
        if !self.options.checks.bounds || shape == wanted {
            return;
        }
        let name = self.name_of(array);
        let has_elements = any([shape, wanted].map(|shape| Expr::product(shape).differs(Expr::ZERO)));
        for (number, (extent, wanted)) in
            (1..).zip(shape.iter().zip(wanted)).filter(|(_, (extent, wanted))| extent != wanted)
        {
            self.rarely(extent.clone().differs(wanted.clone()), |this| {
                this.fatal_if(has_elements.clone(), &message(number, &name), &[extent.clone(), wanted.clone()]);
            });
        }
    }

    /// Reports unless the two numbers, which the message shows in this order, are in this relation.
    pub fn check_bound(&mut self, left: Expr, relation: Relation, right: Expr, message: &str) {
        if self.options.checks.bounds {
            self.fatal_if(!left.clone().compare(relation, right.clone()), message, &[left, right]);
        }
    }

    /// The length that a caller passed, against the one that the dummy declares.
    pub fn check_dummy_length(&mut self, id: hir::VariableId, passed: Expr) {
        let hir::Variable { name, object, .. } = &self.program.variables[id];
        let binding = &self.function.bindings[&id];
        let (declared, relation, fault) = match &binding.operand {
            Operand::Holder(holder) => (holder.length.clone(), Relation::Equal, "does not match"),
            // The characters of an array are associated in sequence, whatever their grouping.
            Operand::View(view) if object.rank() == 0 => {
                (Some(view.length()), Relation::GreaterEqual, "is shorter than")
            }
            Operand::View(_) | Operand::Scalar(_) => return,
        };
        let Some(declared) = declared.filter(|declared| self.options.checks.bounds && *declared != passed) else {
            return;
        };
        let message = format!("Actual string length {fault} the declared one for dummy argument '{name}' ({{}}/{{}})");
        self.when(binding.is_present(), |this| this.check_bound(passed, relation, declared, &message));
    }

    /// The length parameters that a scalar dummy was passed, against those that it declares.
    pub fn check_dummy_parameters(&mut self, id: hir::VariableId) {
        let hir::Variable { name, object, .. } = &self.program.variables[id];
        let (Some(ty), true) = (object.ty.derived(), self.options.checks.bounds && object.rank() == 0) else { return };
        let binding = self.function.bindings[&id].clone();
        let Operand::View(view) = &binding.operand else { return };
        self.when(binding.is_present(), |this| {
        let parameters = this.program.types[ty].length_parameters.iter().zip(this.parameters_of(view));
        for ((parameter, passed), declared) in parameters.zip(&object.lengths) {
            if let hir::Length::Specified(declared) = declared {
                let message = format!("The value of the PDT LEN parameter '{parameter}' does not match the declared one for dummy argument '{name}' ({{}}/{{}})");
                let declared = this.held_index(declared);
                this.check_bound(passed, Relation::Equal, declared, &message);
            }
        }
    });
    }

    /// What only the caller knows of an argument: that it is a copy, and the length of one with a descriptor.
    pub fn check_actual(
        &mut self,
        callee: &hir::Procedure,
        dummy: Option<hir::VariableId>,
        argument: &hir::Argument,
        actual: &Actual<'a>,
    ) {
        let dummy = dummy.map(|id| &self.program.variables[id]);
        self.when(actual.is_copy.clone(), |this| {
            let name = dummy.map_or((actual.index + 1).to_string(), |dummy| format!("'{}'", dummy.name));
            this.warn_once(&format!(
                "An array temporary was created for argument {name} of procedure '{}'",
                callee.name
            ));
        });
        let (Some(hir::Variable { name, object, .. }), true) = (dummy, self.options.checks.bounds) else { return };
        if let (hir::ArraySpec::AssumedShape(_) | hir::ArraySpec::Deferred(_), hir::Argument::Expr(expr)) =
            (&object.shape, argument)
            && let (Some(declared), Some(element)) = (object.constant_length(), &actual.element)
            && expr.kind != ExprKind::Null
        {
            let message =
                format!("Actual string length does not match the declared one for dummy argument '{name}' ({{}}/{{}})");
            self.when(actual.argument.value.clone().differs(Expr::NULL), |this| {
                this.check_bound(element.length(), Relation::Equal, Expr::index(declared), &message)
            });
        }
    }

    /// Warns the first time that the program comes here.
    pub fn warn_once(&mut self, message: &str) {
        let flag = self.global("warned", Linkage::Private, 1, 1).0;
        let flag = Place { ty: Ty::Bool, content: Content::Volatile, ..self.static_place(flag) };
        self.when(!flag.clone().load(), |this| {
            this.store(flag, Expr::bool(true));
            let ([file, line], message) = (this.location(), this.c_string(message));
            this.runtime(abi::entry::WARN, [file, line, message]);
        });
    }

    /// A pointer or allocatable whose data is about to be used. `role` says how, with a blank after it.
    pub fn check_is_set(&mut self, expr: &hir::Expr, operand: &Operand<'a>, role: &str) {
        let (Operand::Holder(holder), true) = (operand, self.options.checks.pointers) else { return };
        let (kind, state) = match holder.object {
            object if object.ty == Type::Procedure => ("Proc-pointer", "associated"),
            object if object.is_pointer() => ("Pointer", "associated"),
            _ => ("Allocatable", "allocated"),
        };
        self.fatal_if(!holder.is_set(), &format!("{kind} {role}'{}' is not {state}", self.name_of(expr)), &[]);
    }

    /// A variable whose data is about to be used. `operand` is what it evaluated to.
    pub fn check_use(&mut self, expr: &hir::Expr, operand: &Operand<'a>) {
        if let Some(presence) = self.dummy_presence(expr).filter(|_| self.options.checks.pointers) {
            self.fatal_if(!presence, &format!("Optional argument '{}' is not present", self.name_of(expr)), &[]);
        }
        self.check_is_set(expr, operand, "");
    }

    pub fn check_pointer_length(&mut self, pointer: &Holder<'a>, target: &View<'a>) {
        if let Some(length) = pointer.length.clone().filter(|_| self.options.checks.bounds) {
            self.when(target.address().differs(Expr::NULL), |this| {
                this.check_bound(
                    length,
                    Relation::Equal,
                    target.length(),
                    "Unequal character lengths ({}/{}) in pointer assignment",
                );
            });
        }
    }

    /// Before a loop with this step and last value.
    pub fn check_loop(&mut self, control: &hir::Control, step: &Expr, last: Expr) {
        let Some(kind) = control.start.ty.kind().filter(|_| self.options.checks.loops) else { return };
        self.fatal_if(step.clone().equals(Expr::ZERO), "DO step value is zero", &[]);
        let greatest = fold::model::huge_integer(kind.min(8)) as i64;
        let reaches =
            |by: i64, limit: i64| step.clone().equals(Expr::index(by)).and(last.clone().equals(Expr::index(limit)));
        let name = &self.program.variables[control.variable].name;
        let message = format!("Loop iterates infinitely: '{name}' cannot go past {{}}");
        self.fatal_if(reaches(1, greatest).or(reaches(-1, -greatest - 1)), &message, std::slice::from_ref(&last));
    }

    /// At the end of an iteration, in which the variable at `place` had this value.
    pub fn check_loop_variable(&mut self, control: &hir::Control, place: &Place, value: Expr) {
        if self.options.checks.loops {
            let name = &self.program.variables[control.variable].name;
            let values = if let Ty::Int(_) = place.ty { " was {}, and is {}" } else { "" };
            let message = format!("Loop variable has been modified: '{name}'{values}");
            self.fatal_if(place.clone().load().differs(value.clone()), &message, &[value, place.clone().load()]);
        }
    }

    /// On entry to a procedure. All the entries of one subprogram share a flag.
    pub fn check_recursion(&mut self, body: &hir::Body) {
        let procedure = &self.program.procedures[body.entries[0].procedure];
        if !self.options.checks.recursion || !body.forbids_recursion {
            return;
        }
        let flag = self.flag(format!("{}.active", procedure.link_name));
        self.fatal_if(
            flag.clone().load(),
            &format!("Recursive call to nonrecursive procedure '{}'", procedure.name),
            &[],
        );
        self.store(flag.clone(), Expr::bool(true));
        self.defer(move |this| this.store(flag.clone(), Expr::bool(false)));
    }

    /// An argument of the intrinsic `function` that counts bits, which has to be from `least` to `greatest`.
    pub fn check_bit_count(
        &mut self,
        function: impl std::fmt::Debug,
        name: &str,
        value: &Expr,
        [least, greatest]: [i64; 2],
    ) {
        if self.options.checks.bits {
            let value = self.hold(self.convert(ir::INDEX, value.clone()));
            let is_outside = value.clone().less(Expr::index(least)).or(Expr::index(greatest).less(value.clone()));
            let function = format!("{function:?}").to_uppercase();
            let message = format!("{name} argument ({{}}) out of range {least}:{greatest} in intrinsic {function}");
            self.fatal_if(is_outside, &message, &[value]);
        }
    }

    /// `length` bits from the position with this `name`, which have to lie in an integer of `width` bits.
    pub fn check_bit_field(
        &mut self,
        function: impl std::fmt::Debug,
        name: &str,
        [position, length]: [&Expr; 2],
        width: i64,
    ) {
        if self.options.checks.bits {
            self.check_bit_count(&function, name, position, [0, width]);
            self.check_bit_count(&function, "LEN", length, [0, width]);
            let [position, length] = [position, length].map(|value| self.convert(ir::INDEX, value.clone()));
            let function = format!("{function:?}").to_uppercase();
            let message = format!("{name}({{}})+LEN({{}})>BIT_SIZE({width}) in intrinsic {function}");
            self.fatal_if(Expr::index(width).less(position.clone() + length.clone()), &message, &[position, length]);
        }
    }
}
