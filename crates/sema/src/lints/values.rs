//! Operations that may not give the value that they seem to.

use hir::{Expr, ExprKind, Operator, Relation, Type, Value};
use source::{Diagnostic, Span, lint};
use syntax::ast::{self, ExponentLetter};

use crate::checker::Checker;

/// Whether some value of `from` has no equal in `to`, apart from the rounding of a large integer.
fn is_narrowing(from: Type, to: Type) -> bool {
    match (from, to) {
        (Type::Integer(from), Type::Integer(to)) | (Type::Real(from) | Type::Complex(from), Type::Complex(to)) => {
            to < from
        }
        (Type::Real(from), Type::Real(to)) => to < from,
        (Type::Real(_) | Type::Complex(_), Type::Integer(_)) | (Type::Complex(_), Type::Real(_)) => true,
        _ => false,
    }
}

impl Checker<'_> {
    pub fn lint_assignment(&mut self, target: &Expr, value: &Expr) {
        if !self.options.lints {
            return;
        }
        if is_narrowing(value.ty, target.ty)
            && !matches!(value.kind, ExprKind::Boz(_))
            && !self.survives(value, target.ty)
        {
            let message =
                format!("converting {} to {} may change the value", self.describe(value.ty), self.describe(target.ty));
            self.warn(&lint::CONVERSION, value.span, message);
        }
        if let Some((room, length)) = target.length.zip(value.length).filter(|(room, length)| room < length) {
            self.warn(
                &lint::CHARACTER_TRUNCATION,
                value.span,
                format!("only {room} of these {length} characters are kept"),
            );
        }
    }

    /// Whether a constant is the same after a conversion and its reverse.
    fn survives(&self, value: &Expr, ty: Type) -> bool {
        let convert = |value: Expr, ty| {
            fold::fold(&self.program, &self.fold_options, Expr { ty, ..crate::expr::like(value, ExprKind::Convert) })
        };
        value.as_constant().is_some()
            && convert(value.clone(), ty)
                .and_then(|narrow| convert(narrow, value.ty))
                .is_ok_and(|back| back.as_constant() == value.as_constant())
    }

    pub fn lint_operation(&mut self, operator: Operator, left: &Expr, right: &Expr, span: Span) {
        match (operator, left.as_integer().zip(right.as_integer())) {
            _ if !self.options.lints => {}
            (Operator::Divide, Some((dividend, divisor)))
                if dividend.checked_rem(divisor).is_some_and(|rest| rest != 0) =>
            {
                self.warn(
                    &lint::INTEGER_DIVISION,
                    span,
                    format!("this divides integers, and gives {}", dividend / divisor),
                );
            }
            (Operator::Compare(Relation::Equal | Relation::NotEqual), _)
                if matches!(left.ty, Type::Real(_) | Type::Complex(_)) =>
            {
                self.warn(&lint::COMPARE_REALS, span, "rounding can make values unequal that ought to be equal");
            }
            _ => {}
        }
    }

    /// `0.1` where a wider real is wanted has only the digits of a default real.
    pub fn lint_widened_literal(&mut self, written: &ast::Expr, ty: Type) {
        if let ast::ExprKind::Unary(_, operand) | ast::ExprKind::Parenthesized(operand) = &written.kind {
            return self.lint_widened_literal(operand, ty);
        }
        let (
            ast::ExprKind::Real { text, exponent: ExponentLetter::E, kind: None },
            Type::Real(wide) | Type::Complex(wide),
        ) = (&written.kind, ty)
        else {
            return;
        };
        let narrow = self.defaults.real;
        if !self.options.lints || wide <= narrow {
            return;
        }
        let is_exact = match (fold::real_literal(text, narrow), fold::real_literal(text, wide)) {
            (Ok(Value::Real(bits)), Ok(exact)) => Value::from(fold::Real { kind: narrow, bits }.convert(wide)) == exact,
            _ => true,
        };
        if !is_exact {
            let diagnostic = Diagnostic::error(
                written.span,
                format!("`{text}` is rounded to REAL({narrow}) before it is used as REAL({wide})"),
            );
            self.warn_of(&lint::LITERAL_PRECISION, diagnostic.help("give the constant a kind"));
        }
    }
}
