//! Assignment statements that stand alone (F2018 10.2.1).

use hir::{Argument, Assignment, Attributes, ExprKind, Storage};
use ir::Stmt;
use ir::array::Purpose;

use crate::Lowerer;
use crate::array::Array;
use crate::masked::{Target, Value};
use crate::view::{Operand, View, fits_register};

/// The two sides of a defined assignment.
pub fn sides(call: &hir::Call) -> (&hir::Expr, &hir::Expr) {
    let [Argument::Expr(target), Argument::Expr(value)] = &call.arguments[..] else {
        unreachable!("a defined assignment has two arguments");
    };
    (target, value)
}

impl<'a> Lowerer<'a> {
    pub fn assignment(&mut self, assignment: &'a Assignment) {
        match assignment {
            Assignment::Intrinsic { target, value } => self.assign(target, value),
            Assignment::Pointer { pointer, bounds, target } => {
                let pointer = self.holder(pointer);
                self.point(&pointer, bounds, target);
            }
            Assignment::Defined(call)
                if !self.program.procedures[call.interface].is_elemental || sides(call).0.rank() == 0 =>
            {
                self.defined_assignment(call);
            }
            Assignment::Defined(call) => {
                // The node may need the target's shape as well as its elements, and a function in it runs only once.
                let target = sides(call).0;
                let evaluated = self.is_impure(target).then(|| (target, self.view(target).into()));
                let node = self.substituting(evaluated, |this| this.node(assignment, this.span));
                self.emit(Stmt::Assign(Box::new(node)));
            }
            Assignment::Where { .. } | Assignment::Forall { .. } => {
                let node = self.node(assignment, self.span);
                self.emit(Stmt::Assign(Box::new(node)));
            }
        }
    }

    /// Whether assignment may have to allocate the target afresh.
    pub fn is_reallocated(&self, target: &hir::Expr, value: &hir::Expr) -> bool {
        let is_variable = matches!(target.kind, ExprKind::Variable(_) | ExprKind::Part(_, hir::Step::Component(_)));
        let Some(object) = self.program.whole_object(target).filter(|_| is_variable) else { return false };
        let keeps_element = !object.ty.is_polymorphic() && !hir::layout::has_deferred_length(object);
        let keeps_shape = target.rank() > 0 && (value.rank() == 0 || self.has_shape_of(value, target));
        let is_enabled = self.options.reallocate_on_assignment || !keeps_element;
        object.is_allocatable() && object.coshape.rank() == 0 && is_enabled && !(keeps_element && keeps_shape)
    }

    /// Whether `array` is `value`, or an operand of the elemental operations that make it.
    fn has_shape_of(&self, value: &hir::Expr, array: &hir::Expr) -> bool {
        let is_elemental = match &value.kind {
            ExprKind::Intrinsic(intrinsic, _) => crate::intrinsic::is_elemental(intrinsic),
            ExprKind::Array(_) => false,
            _ => self.is_array_operation(value),
        };
        let mut found = value == array && !self.is_impure(array);
        if is_elemental {
            value.for_each_operand(&mut |operand| {
                // What is given for an optional argument need not be allocated.
                found = found
                    || operand.rank() > 0
                        && self.has_shape_of(operand, array)
                        && !self.is_optional_operand(value, operand)
            });
        }
        found
    }

    pub fn assign(&mut self, target: &'a hir::Expr, value: &'a hir::Expr) {
        if self.is_reallocated(target, value) {
            if self.options.checks.undefined
                && value.ty.is_character()
                && value.base_variable().is_some()
                && !self.is_impure(value)
            {
                self.read_view(value);
            }
            let holder = self.holder(target);
            return self.assign_allocatable(&holder, value);
        }
        if target.rank() > 0 {
            let traits = self.traits(target.ty);
            if traits.is_finalizable || traits.has_defined_assignment || target.ty.is_polymorphic() {
                let (value, target) = (self.array(value), self.data_view(target));
                return self.assign_whole(&target, value);
            }
            if value.rank() > 0 {
                return self.assign_array(Target::Expr(target), Value::Expr(value));
            }
            let (value, target) = (self.array(value), self.data_view(target));
            let value = value.broadcast(&target.shape());
            return self.assign_array(Target::View(target), Value::Array(value));
        }
        if fits_register(target.ty) && !is_reinterpreted_logical(value) {
            let value =
                if matches!(target.kind, ExprKind::Variable(_)) { self.scalar(value) } else { self.held(value) };
            let operand = self.operand(target);
            self.check_use(target, &operand);
            let place = self.view_of(operand, target.ty).place;
            return self.store(place, self.regrouped(target, value));
        }
        let (value, target) = (self.read_view(value), self.data_view(target));
        self.assign_element(&target, value);
    }

    /// Assigns an array that is finalized as a whole, after the value is known and before any element is stored.
    pub fn assign_whole(&mut self, target: &View<'a>, value: Array<'a>) {
        let target = self.with_fixed_subscripts(target.clone());
        let value: Array = self.copy_of(&value, Purpose::Elements).into();
        let traits = self.traits(target.ty());
        if traits.has_defined_assignment && !traits.is_finalizable {
            // Each component's own assignment deals with what it holds.
        } else if target.has_vector_subscript() {
            self.each_of(&target, |this, element| this.destroy(&element));
        } else {
            self.destroy(&target);
        }
        if !traits.has_defined_assignment {
            return self.initialize_from(&target, &value);
        }
        self.each(&target.shape(), |this, indices| {
            let (to, from) = (this.element_of(&target, indices), this.view_at(&value, indices));
            this.assign_by_components(&to, &from);
        });
    }

    /// Intrinsic assignment of a scalar in memory. The value may overlap the target, or hang from it.
    pub fn assign_element(&mut self, target: &View<'a>, value: View<'a>) {
        let traits = self.traits(target.ty());
        if target.ty().is_character() {
            self.store_string(target, &value);
        } else if traits.has_defined_assignment {
            let value = self.value_of(value);
            if traits.is_finalizable {
                self.destroy(target);
            }
            self.assign_by_components(target, &value);
        } else if traits.needs_destruction() {
            let mut value = value;
            if value.ty() != target.ty() || !self.try_take(&value) {
                let copy = self.scalar_temporary(target.element.clone());
                self.initialize_element(&copy, View { owner: None, ..value.clone() }.into(), value.ty());
                value = copy;
            }
            self.destroy(target);
            self.move_into(target, &value);
        } else {
            self.copy_bytes(target.place.clone(), value.place, target.element.size.clone());
        }
    }

    /// The second argument is a value, so it is copied if the first might share its storage.
    fn defined_assignment(&mut self, call: &'a hir::Call) {
        let (target, value) = sides(call);
        let takes_variable = match self.program.procedures[call.interface].dummies.as_deref() {
            Some(&[_, hir::Dummy::Variable(id)]) => self.program.variables[id]
                .object
                .has(Attributes::POINTER | Attributes::ALLOCATABLE | Attributes::TARGET),
            _ => false,
        };
        if takes_variable || !self.may_share_storage(target, value) {
            return drop(self.call(call));
        }
        let view = self.view(value);
        let copy: Operand = self.value_of(view).into();
        self.substituting([(value, copy)], |this| this.call(call));
    }

    fn may_share_storage(&self, left: &hir::Expr, right: &hir::Expr) -> bool {
        let is_aliased = |expr: &hir::Expr| {
            let mut parts = std::iter::successors(Some(expr), |part| match &part.kind {
                ExprKind::Part(base, _) => Some(base),
                _ => None,
            });
            let storage = expr.base_variable().map(|id| &self.program.variables[id].storage);
            matches!(storage, Some(Storage::Block { .. } | Storage::Construct | Storage::Pointee(_)))
                || parts.any(|part| {
                    self.program.whole_object(part).is_some_and(|it| it.has(Attributes::POINTER | Attributes::TARGET))
                })
        };
        let is_associate_name = |expr: &hir::Expr| {
            expr.base_variable().is_some_and(|id| self.program.variables[id].storage == Storage::Construct)
        };
        let is_variable = right.base_variable().is_some() || is_aliased(right);
        let has_one_base = left.base_variable() == right.base_variable();
        is_variable
            && (has_one_base
                || is_associate_name(left)
                || is_associate_name(right)
                || is_aliased(left) && is_aliased(right))
    }
}

/// Old code keeps bits in LOGICAL variables, through TRANSFER, Hollerith constants and plain copies.
fn is_reinterpreted_logical(value: &hir::Expr) -> bool {
    let is_transfer = matches!(value.kind, ExprKind::Intrinsic(hir::Intrinsic::Array(hir::ArrayFunction::Transfer), _));
    let is_odd_constant = matches!(value.as_constant(), Some(hir::Value::Logical(bits)) if !(0..=1).contains(bits));
    matches!(value.ty, hir::Type::Logical(_)) && (is_transfer || is_odd_constant)
}
