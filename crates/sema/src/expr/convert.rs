//! The conversions that operators and assignments imply (F2018 10.1.9.3 and 10.2.1.3).

use hir::{Expr, ExprKind, Type, Value, layout};
use source::{Diagnostic, Standard, lint};
use syntax::ast;

use super::like;
use crate::checker::{Checked, Checker};

/// The type of an arithmetic operation on these two.
pub fn common_numeric_type(a: Type, b: Type) -> Option<Type> {
    Some(match (a, b) {
        (Type::Integer(a), Type::Integer(b)) => Type::Integer(a.max(b)),
        (Type::Real(a), Type::Real(b)) => Type::Real(a.max(b)),
        (Type::Complex(a) | Type::Real(a), Type::Complex(b) | Type::Real(b)) => Type::Complex(a.max(b)),
        (Type::Integer(_), other) | (other, Type::Integer(_)) if other.is_numeric() => other,
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub fn convert(&mut self, value: Expr, ty: Type) -> Checked<Expr> {
        if value.ty == ty { Ok(value) } else { self.fold(Expr { ty, ..like(value, ExprKind::Convert) }) }
    }

    /// A value that is to become a `ty`. A Hollerith constant has already; a BOZ constant is left for the caller.
    pub fn value_for(&mut self, written: &'a ast::Expr, ty: Type) -> Checked<Expr> {
        let value = self.expr(written)?;
        match written.kind {
            ast::ExprKind::Boz(_) => Ok(value),
            ast::ExprKind::Hollerith(_) => Ok(self.reinterpret_text(value, ty)),
            _ => self.expect_value(value),
        }
    }

    /// Reads the bytes of a character constant, cut or padded with blanks, as a number or a logical.
    pub fn reinterpret_text(&self, text: Expr, ty: Type) -> Expr {
        let (Some(Value::Character(bytes)), true) =
            (text.as_constant(), ty.is_numeric() || matches!(ty, Type::Logical(_)))
        else {
            return text;
        };
        let mut bytes = bytes.to_vec();
        bytes.resize(layout::element_size(&self.program, ty, 0) as usize, b' ');
        Expr::scalar(ExprKind::Constant(fold::from_bytes(&self.program, ty, &bytes)), ty, text.span)
    }

    /// Whether the standard's intrinsic assignment takes these types (F2018 table 10.8).
    pub fn is_assignable(&self, target: Type, value: Type) -> bool {
        match (target, value) {
            (Type::Logical(_), Type::Logical(_)) | (Type::Character(_), Type::Character(_)) => true,
            (Type::Unsigned(_), Type::Unsigned(_)) => true,
            _ => target.is_numeric() && value.is_numeric() || self.is_compatible(target, value),
        }
    }

    pub fn convert_for_assignment(&mut self, value: Expr, ty: Type) -> Checked<Expr> {
        if let ExprKind::Boz(bits) = value.kind {
            let diagnostic = Diagnostic::error(value.span, "a BOZ constant has no type, so it cannot be used here");
            let diagnostic = diagnostic.help("convert it with INT or REAL, or use `-fallow-invalid-boz`");
            if !matches!(ty, Type::Integer(_) | Type::Unsigned(_) | Type::Real(_)) {
                return Err(self.report(diagnostic));
            }
            if self.options.standard != Standard::Legacy {
                self.report_unless(
                    self.options.allow_invalid_boz || self.options.standard >= Standard::F2023,
                    &lint::LEGACY_EXTENSION,
                    diagnostic,
                );
            }
            return Ok(Expr::scalar(ExprKind::Constant(fold::boz_as(bits, ty)), ty, value.span));
        }
        match (ty, value.ty) {
            _ if self.is_assignable(ty, value.ty) => {}
            (Type::Integer(_), Type::Logical(_)) | (Type::Logical(_), Type::Integer(_)) => {
                self.legacy_extension(value.span, "conversion between INTEGER and LOGICAL");
            }
            (Type::Integer(_) | Type::Real(_) | Type::Complex(_) | Type::Logical(_), Type::Character(1))
                if (self.options.character_conversions || self.options.standard == Standard::Legacy)
                    && matches!(value.kind, ExprKind::Constant(Value::Character(_))) =>
            {
                return Ok(self.reinterpret_text(value, ty));
            }
            _ => bail!(self, value.span, "{} cannot be converted to {}", self.describe(value.ty), self.describe(ty)),
        }
        if ty.kind().is_some() { self.convert(value, ty) } else { Ok(value) }
    }
}
