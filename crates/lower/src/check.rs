//! The run-time checks of `-fcheck=`. Each does nothing unless its option is on.
//!
//! A report starts with the words that gfortran uses for the same fault, since scripts look for those.

use hir::{Attributes, ExprKind, Type};
use ir::{Content, Expr, Linkage, Place, Relation, Ty};

use crate::Lowerer;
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
        let subject =
            format!("Index '{{}}' of dimension {} of array '{}'", number + 1, self.object_name(view.place.object));
        let is_outside = if extent == Expr::index(-1) {
            index.clone().less(lower.clone())
        } else {
            !(index.clone() - lower.clone()).compare(Relation::UnsignedLess, extent.clone())
        };
        self.when(is_used.and(is_outside), |this| {
            let values = [index.clone(), lower.clone()];
            this.fatal_if(index.clone().less(lower.clone()), &format!("{subject} below lower bound of {{}}"), &values);
            this.fatal(&format!("{subject} above upper bound of {{}}"), &[index.clone(), lower + extent - Expr::ONE]);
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

    /// `array`, which has `shape`, must conform with `wanted`. Two arrays with no elements always do.
    pub fn check_shape(&mut self, array: &hir::Expr, shape: &[Expr], wanted: &[Expr]) {
        if !self.options.checks.bounds || shape == wanted {
            return;
        }
        let name = self.name_of(array);
        let has_elements = any([shape, wanted].map(|shape| Expr::product(shape).differs(Expr::ZERO)));
        for (number, (extent, wanted)) in
            (1..).zip(shape.iter().zip(wanted)).filter(|(_, (extent, wanted))| extent != wanted)
        {
            let message = format!("Array bound mismatch for dimension {number} of array '{name}' ({{}}/{{}})");
            self.when(extent.clone().differs(wanted.clone()), |this| {
                this.fatal_if(has_elements.clone(), &message, &[extent.clone(), wanted.clone()]);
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
        self.when(binding.presence.clone().unwrap_or(Expr::bool(true)), |this| {
            this.check_bound(passed, relation, declared, &message)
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
        let greatest = i64::MAX >> (64 - 8 * u32::from(kind.min(8)));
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
            let message = format!("Loop variable has been modified: '{name}' was {{}}, and is {{}}");
            self.fatal_if(place.clone().load().differs(value.clone()), &message, &[value, place.clone().load()]);
        }
    }

    /// On entry to a procedure. All the entries of one subprogram share a flag.
    pub fn check_recursion(&mut self, body: &hir::Body) {
        let procedure = &self.program.procedures[body.entries[0].procedure];
        if !self.options.checks.recursion || procedure.is_recursive || procedure.kind == hir::ProcedureKind::Main {
            return;
        }
        let flag = self.global(&format!("{}.active", procedure.link_name), Linkage::Shared, 1, 1).0;
        let flag = Place { ty: Ty::Bool, content: Content::Volatile, ..self.static_place(flag) };
        self.fatal_if(
            flag.clone().load(),
            &format!("Recursive call to nonrecursive procedure '{}'", procedure.name),
            &[],
        );
        self.store(flag.clone(), Expr::bool(true));
        self.defer(move |this| this.store(flag.clone(), Expr::bool(false)));
    }

    /// An argument that counts bits, which has to be from `least` to `greatest`.
    pub fn check_bit_count(&mut self, name: &str, value: &Expr, least: i64, greatest: i64) {
        if self.options.checks.bits {
            let value = self.hold(self.convert(ir::INDEX, value.clone()));
            let is_outside = value.clone().less(Expr::index(least)).or(Expr::index(greatest).less(value.clone()));
            self.fatal_if(
                is_outside,
                &format!("{name} argument ({{}}) out of range {least}:{greatest} in a bit intrinsic"),
                &[value],
            );
        }
    }

    /// Whether `expr` is a whole pointer or allocatable variable.
    pub fn is_indirect_variable(&self, expr: &hir::Expr) -> bool {
        let object = self.program.whole_object(expr).filter(|_| expr.base_variable().is_some());
        object.is_some_and(|object| object.has(Attributes::POINTER | Attributes::ALLOCATABLE))
    }
}
