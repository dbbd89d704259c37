//! `workshare`. An array assignment whose elements cannot depend on one another is split along its last dimension.
//! One thread runs any other statement. A barrier follows each.

use hir::openmp::Construct;
use hir::{Assignment, Attributes, ExprKind, Step, StmtKind, Storage};
use ir::Expr;

use crate::Lowerer;
use crate::emit::all;
use crate::view::fits_register;

impl<'a> Lowerer<'a> {
    pub(super) fn workshare(&mut self, construct: &'a Construct) {
        for (position, stmt) in construct.block.iter().enumerate() {
            if position > 0 {
                self.team_barrier();
            }
            self.span = stmt.span;
            self.scoped(|this| match &stmt.kind {
                StmtKind::Assign(assignment)
                    if let Assignment::Intrinsic { target, value } = &**assignment
                        && this.is_divisible(target, value) =>
                {
                    this.divide_assignment(target, value);
                }
                kind => this.on_one_thread(|this| this.statement(kind)),
            });
        }
        self.closing_barrier(construct);
    }

    /// Whether only its own name leads to what a designator names.
    fn has_one_name(&self, designator: &hir::Expr) -> bool {
        let is_plain = |object: &hir::Object| !object.has(Attributes::POINTER | Attributes::TARGET);
        self.program.whole_object(designator).is_none_or(is_plain)
            && match &designator.kind {
                ExprKind::Variable(id) => !matches!(
                    self.program.variables[*id].storage,
                    Storage::Block { .. } | Storage::Construct | Storage::Pointee(_)
                ),
                ExprKind::Part(base, _) => self.has_one_name(base),
                _ => false,
            }
    }

    fn is_divisible(&self, target: &hir::Expr, value: &hir::Expr) -> bool {
        let mut is_simple = target.rank() > 0 && fits_register(target.ty) && self.has_one_name(target);
        target.walk(&mut |part| {
            if let ExprKind::Part(_, step @ Step::Subscripts(_)) = &part.kind {
                step.for_each_expr(&mut |subscript| {
                    is_simple &= subscript.rank() == 0 && self.is_apart(subscript, target)
                });
            }
        });
        is_simple && self.is_elementwise(value, target)
    }

    /// Whether evaluating `expr` has no effect, and reads nothing of the target.
    fn is_apart(&self, expr: &hir::Expr, target: &hir::Expr) -> bool {
        !expr.any(|part| match part.kind {
            ExprKind::Variable(id) => {
                Some(id) == target.base_variable() || self.program.variables[id].storage == Storage::Construct
            }
            ExprKind::Call(_) | ExprKind::Intrinsic(hir::Intrinsic::Library(_), _) => true,
            _ => false,
        })
    }

    /// Whether each element of `expr` reads no element of the target but the same one.
    fn is_elementwise(&self, expr: &hir::Expr, target: &hir::Expr) -> bool {
        match &expr.kind {
            _ if expr == target => true,
            _ if expr.rank() == 0 || expr.base_variable().is_some() => self.is_apart(expr, target),
            ExprKind::Intrinsic(intrinsic, _) if !crate::intrinsic::is_elemental(intrinsic) => false,
            ExprKind::Call(_) | ExprKind::Array(_) | ExprKind::Conditional(_) | ExprKind::Part(..) => false,
            _ => {
                let mut holds = true;
                expr.for_each_operand(&mut |operand| holds &= self.is_elementwise(operand, target));
                holds
            }
        }
    }

    fn divide_assignment(&mut self, target: &'a hir::Expr, value: &'a hir::Expr) {
        let (array, view) = (self.array(value), self.view(target));
        let mut fits = Expr::bool(true);
        if self.is_reallocated(target, value) {
            let extents = view.shape().into_iter().zip(array.shape.clone());
            fits = self.holder(target).is_set().and(all(extents.map(|(old, new)| old.equals(new))));
        }
        let split = |this: &mut Self| {
            let (mut shape, last) = (view.shape(), view.rank() - 1);
            let place = [this.thread_number(), this.thread_count()];
            let [start, end] = this.even_part([Expr::ZERO, shape[last].clone()], place);
            shape[last] = this.hold(end - start.clone());
            this.each(&shape, |this, indices| {
                let mut indices = indices.to_vec();
                indices[last] = this.hold(indices[last].clone() + start);
                let element = this.scalar_at(&array, if value.rank() == 0 { &[] } else { &indices });
                let place = this.element_of(&view, &indices).place;
                this.store(place, element);
            });
        };
        self.either(fits, split, |this| {
            // Every thread must have seen the old shape before one changes it.
            this.team_barrier();
            this.on_one_thread(|this| this.assign(target, value));
        });
    }
}
