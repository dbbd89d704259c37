//! Expressions (F2018 9 and 10). Each is typed, shaped and folded as it is built.

mod array_constructor;
mod convert;
mod definable;
mod designator;
mod literal;
mod loop_control;
mod operator;
mod reference;
mod structure_constructor;
mod unsigned;

pub use designator::Member;
use hir::{ArraySpec, Expr, ExprKind, Shape, Type};
pub use literal::text_constant;
pub use operator::is_intrinsic_operation;
pub use reference::whole;
use source::Diagnostic;
use syntax::ast;
pub use unsigned::is_unsigned;

use crate::checker::{Checked, Checker};

/// An expression of the same type, shape and length as its one operand.
pub fn like(operand: Expr, kind: impl FnOnce(Box<Expr>) -> ExprKind) -> Expr {
    let (ty, shape, length, span) = (operand.ty, operand.shape.clone(), operand.length, operand.span);
    Expr { kind: kind(Box::new(operand)), ty, shape, length, span }
}

/// `NULL()` has no type until its context gives it one.
pub fn is_untyped_null(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Null) && expr.ty == Type::Assumed
}

impl<'a> Checker<'a> {
    /// Anything that may be an actual argument: also a procedure, an assumed-size array, NULL() or a BOZ constant.
    pub fn expr(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let span = written.span;
        let expr = match &written.kind {
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Apply(base, arguments) => self.apply(base, arguments, span),
            ast::ExprKind::Component(base, name) => self.component(base, name, span),
            ast::ExprKind::Coindex(base, arguments) => self.coindex(base, arguments, span),
            ast::ExprKind::Integer { digits, kind } => self.integer_literal(digits, kind.as_deref(), span),
            ast::ExprKind::Unsigned { digits, kind } => self.unsigned_literal(digits, kind.as_deref(), span),
            ast::ExprKind::Real { text, exponent, kind } => self.real_literal(text, *exponent, kind.as_deref(), span),
            ast::ExprKind::Complex(real, imaginary) => self.complex_literal(real, imaginary, span),
            ast::ExprKind::Logical { value, kind } => self.logical_literal(*value, kind.as_deref(), span),
            ast::ExprKind::Character { bytes, codes, kind } => {
                self.character_literal(bytes, codes.as_deref(), kind.as_deref(), span)
            }
            ast::ExprKind::Hollerith(bytes) => Ok(text_constant(bytes, span)),
            ast::ExprKind::Boz(bits) => Ok(Expr::scalar(ExprKind::Boz(*bits), Type::Integer(16), span)),
            ast::ExprKind::Parenthesized(inner) => self.parenthesized(inner),
            ast::ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ast::ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            ast::ExprKind::DefinedUnary(name, operand) => self.defined_operation(name, &[operand], span),
            ast::ExprKind::DefinedBinary(name, left, right) => self.defined_operation(name, &[left, right], span),
            ast::ExprKind::ArrayConstructor(spec, items) => self.array_constructor(spec.as_deref(), items, span),
            ast::ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            ast::ExprKind::ImpliedDo(_) => bail!(self, span, "an implied DO is not allowed here"),
            ast::ExprKind::Nil => bail!(self, span, "`.NIL.` is allowed only in a conditional argument"),
        };
        expr.map(|expr| Expr { span, ..expr })
    }

    /// An expression that has a value.
    pub fn value(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let expr = self.expr(written)?;
        self.expect_value(expr)
    }

    pub fn expect_value(&mut self, expr: Expr) -> Checked<Expr> {
        let fault = match (&expr.kind, expr.ty) {
            (ExprKind::Boz(_), _) => return self.convert_for_assignment(expr, Type::Integer(self.defaults.integer)),
            (ExprKind::Null, _) => "NULL() has no value",
            (_, Type::Procedure) => "a procedure has no value: a reference to a function needs an argument list",
            (_, Type::Assumed) => "a TYPE(*) variable can only be an actual argument",
            (_, Type::Derived(ty)) if self.type_info[ty].is_abstract => {
                "a parent component of an abstract type has no value of its own"
            }
            (ExprKind::Variable(variable), _) => match self.object(*variable).shape {
                ArraySpec::AssumedSize { .. } => {
                    "an assumed-size array needs an upper bound in its last subscript here"
                }
                ArraySpec::AssumedRank => "an assumed-rank variable can only be an actual argument or a selector",
                _ => return Ok(expr),
            },
            _ => return Ok(expr),
        };
        Err(self.consequent_error(expr.span, fault))
    }

    pub fn fold(&mut self, expr: Expr) -> Checked<Expr> {
        let folded = fold::fold(&self.program, &self.fold_options, expr);
        self.lift(folded)
    }

    pub fn constant(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.value(written)?;
        self.require_constant(value)
    }

    /// Inside a type definition, a value may wait for the type's length parameters.
    pub fn require_constant(&mut self, expr: Expr) -> Checked<Expr> {
        if expr.as_constant().is_some() {
            return Ok(expr);
        }
        let folded = fold::fold_deep(&self.program, &self.fold_options, expr, &[]);
        let expr = self.lift(folded)?;
        if expr.as_constant().is_some() || expr.any(|part| matches!(part.kind, ExprKind::OwnParameter(_))) {
            return Ok(expr);
        }
        let mut diagnostic = Diagnostic::error(expr.span, "this must be a constant expression");
        expr.walk(&mut |part| {
            if let ExprKind::Variable(variable) = part.kind
                && diagnostic.secondary.is_empty()
            {
                let variable = &self.program.variables[variable];
                diagnostic.secondary.push((variable.span, format!("`{}` is a variable", variable.name)));
            }
        });
        Err(self.report(diagnostic))
    }

    pub fn constant_integer(&mut self, written: &'a ast::Expr) -> Checked<i128> {
        let value = self.scalar_integer(written)?;
        let value = self.require_constant(value)?;
        value.as_integer().ok_or_else(|| self.error(written.span, "this cannot depend on a length parameter"))
    }

    pub fn scalar_integer(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.value(written)?;
        self.expect_scalar_integer(value)
    }

    pub fn expect_scalar_integer(&mut self, value: Expr) -> Checked<Expr> {
        self.expect(value, "a scalar INTEGER", |value| matches!(value.ty, Type::Integer(_)) && value.rank() == 0)
    }

    pub fn condition(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.value(written)?;
        self.expect(value, "a scalar LOGICAL", |value| matches!(value.ty, Type::Logical(_)) && value.rank() == 0)
    }

    pub fn expect(&mut self, value: Expr, wanted: &str, test: impl FnOnce(&Expr) -> bool) -> Checked<Expr> {
        if test(&value) {
            return Ok(value);
        }
        bail!(self, value.span, "{wanted} is needed here, but this is {}", self.describe_value(&value))
    }

    /// Checks that an array has `shape`, as far as both are known.
    pub fn check_same_shape(&mut self, shape: &Shape, array: &Expr, other: &str) -> Checked<()> {
        if shape.len() != array.rank() {
            bail!(self, array.span, "this has rank {}, but {other} has rank {}", array.rank(), shape.len());
        }
        for (index, extents) in shape.iter().zip(&array.shape).enumerate() {
            if let (Some(wanted), Some(found)) = extents
                && wanted != found
            {
                bail!(
                    self,
                    array.span,
                    "this has extent {found} in dimension {}, but {other} has extent {wanted}",
                    index + 1
                );
            }
        }
        Ok(())
    }

    /// F2018 10.1.5: the shape of an elemental operation, with one more operand.
    pub fn conform(&mut self, shape: Shape, operand: &Expr, other: &str) -> Checked<Shape> {
        if shape.is_empty() || operand.rank() == 0 {
            return Ok(if shape.is_empty() { operand.shape.clone() } else { shape });
        }
        self.check_same_shape(&shape, operand, other)?;
        Ok(shape.iter().zip(&operand.shape).map(|(a, b)| a.or(*b)).collect())
    }

    fn parenthesized(&mut self, inner: &'a ast::Expr) -> Checked<Expr> {
        let inner = self.value(inner)?;
        self.fold(like(inner, ExprKind::Parentheses))
    }

    /// F2023 10.1.2.3.
    fn conditional(
        &mut self,
        condition: &'a ast::Expr,
        then: &'a ast::Expr,
        otherwise: &'a ast::Expr,
    ) -> Checked<Expr> {
        let (condition, then, otherwise) = (self.condition(condition), self.value(then), self.value(otherwise));
        self.choose(condition?, then?, otherwise?)
    }

    pub fn choose(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Checked<Expr> {
        self.check_alternatives(&then, &otherwise)?;
        let shape = then.shape.iter().zip(&otherwise.shape).map(|(a, b)| a.filter(|_| a == b)).collect();
        let length = then.length.filter(|_| then.length == otherwise.length);
        let (ty, span) = (if otherwise.ty.is_polymorphic() { otherwise.ty } else { then.ty }, condition.span);
        self.fold(Expr { kind: ExprKind::Conditional(Box::new([condition, then, otherwise])), ty, shape, length, span })
    }

    pub fn check_alternatives(&mut self, first: &Expr, second: &Expr) -> Checked<()> {
        if self.program.is_same_type(first.ty, second.ty) && first.rank() == second.rank() {
            return Ok(());
        }
        let diagnostic = Diagnostic::error(second.span, "the alternatives must agree in type, kind and rank");
        let diagnostic =
            diagnostic.label(self.describe_value(second)).secondary(first.span, self.describe_value(first));
        Err(self.report(diagnostic))
    }

    /// Folds an operation whose overflow gfortran lets pass. It wraps, or is infinite, with a warning.
    pub fn fold_leniently(&mut self, expr: Expr) -> Checked<Expr> {
        let unchecked = fold::Options { range_check: false, ..self.fold_options };
        let folded = fold::fold(&self.program, &self.fold_options, expr.clone()).or_else(|overflow| {
            let wrapped = fold::fold(&self.program, &unchecked, expr)?;
            self.warn_of(&source::lint::OVERFLOW, overflow);
            Ok(wrapped)
        });
        self.lift(folded)
    }
}
