//! The statements of an `atomic` construct (OpenMP 5.2, 4.3.1.3).

use hir::openmp::{Atomic, Construct, Parameter};
use hir::{Assignment, Bits, Expr, ExprKind, Intrinsic, Numeric, Operator, Stmt, StmtKind};
use source::Span;
use syntax::ast::openmp::Directive;

use crate::checker::{Checked, Checker};

pub fn access(directive: &Directive) -> Atomic {
    match (directive.clause("read"), directive.clause("write")) {
        (Some(_), _) => Atomic::Read,
        (_, Some(_)) => Atomic::Write,
        _ => Atomic::Update,
    }
}

fn unconverted(expr: &Expr) -> &Expr {
    if let ExprKind::Convert(operand) = &expr.kind { unconverted(operand) } else { expr }
}

/// The sides of an assignment of an intrinsic scalar.
fn sides(stmt: &Stmt) -> Option<(&Expr, &Expr)> {
    let StmtKind::Assign(assignment) = &stmt.kind else { return None };
    let Assignment::Intrinsic { target, value } = &**assignment else { return None };
    let is_plain = target.rank() == 0 && target.ty.kind().is_some() && !target.ty.is_character();
    is_plain.then_some((target, unconverted(value)))
}

fn count(location: &Expr, value: &Expr) -> usize {
    let mut count = 0;
    value.walk(&mut |part| count += usize::from(part == location));
    count
}

/// Whether the location is reached from `value` through operators that an update may use.
fn is_operand(location: &Expr, value: &Expr) -> bool {
    let reaches = |operand| unconverted(operand) == location || is_operand(location, unconverted(operand));
    match &value.kind {
        ExprKind::Binary(Operator::Power | Operator::Compare(_) | Operator::Concatenate, ..) => false,
        ExprKind::Binary(_, left, right) => reaches(left) || reaches(right),
        ExprKind::Intrinsic(
            Intrinsic::Numeric(Numeric::Max | Numeric::Min) | Intrinsic::Bits(Bits::Iand | Bits::Ior | Bits::Ieor),
            arguments,
        ) => arguments.iter().flatten().any(reaches),
        _ => false,
    }
}

fn updated(stmt: &Stmt) -> Option<&Expr> {
    sides(stmt).filter(|(target, value)| count(target, value) == 1 && is_operand(target, value)).map(|sides| sides.0)
}

fn written(stmt: &Stmt) -> Option<&Expr> {
    sides(stmt).filter(|(target, value)| count(target, value) == 0).map(|sides| sides.0)
}

fn read(stmt: &Stmt) -> Option<&Expr> {
    sides(stmt).filter(|(target, value)| value.base_variable().is_some() && target != value).map(|sides| sides.1)
}

/// `if (x == e) x = d`, perhaps with `else; v = x`.
fn compared(stmt: &Stmt) -> Option<&Expr> {
    let StmtKind::If(arms, otherwise) = &stmt.kind else { return updated(stmt) };
    let [(condition, block)] = &arms[..] else { return None };
    let [only] = &block[..] else { return None };
    written(only)
        .filter(|&location| count(location, condition) == 1 && otherwise.iter().all(|it| read(it) == Some(location)))
}

impl Checker<'_> {
    pub(super) fn check_atomic(&mut self, construct: &mut Construct, directive: &Directive, span: Span) -> Checked<()> {
        let is_compare = directive.clause("compare").is_some();
        let changed = |stmt| if is_compare { compared(stmt) } else { updated(stmt) };
        let (location, form) = match (access(directive), &construct.block[..]) {
            (Atomic::Read, [only]) => (read(only), "`v = x`"),
            (Atomic::Write, [only]) => (written(only), "`x = value`"),
            (_, [only]) => (changed(only), "an update of a scalar, such as `x = x + value`"),
            (_, [first, second]) => {
                let before = read(first).filter(|&location| changed(second).or(written(second)) == Some(location));
                let after = changed(first).filter(|&location| read(second) == Some(location));
                (before.or(after), "an update of `x`, with `v = x` before or after it")
            }
            _ => (None, "an assignment"),
        };
        let Some(location) = location.cloned() else {
            let error = source::Diagnostic::error(
                construct.block.first().map_or(span, |it| it.span),
                format!("expected {form}"),
            );
            return Err(self.report(error.secondary(span, "for this directive")));
        };
        construct.parameters.push((Parameter::Location, location));
        Ok(())
    }
}
