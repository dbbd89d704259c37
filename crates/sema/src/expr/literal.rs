//! Literal constants (F2018 7.4).

use hir::{Expr, ExprKind, Intrinsic, Numeric, Type, Value};
use source::{Diagnostic, Span};
use syntax::ast::{self, ExponentLetter};

use crate::checker::{Checked, Checker};

fn constant(value: Value, ty: Type, span: Span) -> Expr {
    Expr::scalar(ExprKind::Constant(value), ty, span)
}

impl<'a> Checker<'a> {
    pub fn integer_literal(&mut self, digits: &str, kind: Option<&'a ast::Expr>, span: Span) -> Checked<Expr> {
        self.signed_literal(digits, kind, false, span)
    }

    /// The most negative integer of a kind can be written, though its magnitude is out of range.
    pub fn signed_literal(
        &mut self,
        digits: &str,
        kind: Option<&'a ast::Expr>,
        is_negated: bool,
        span: Span,
    ) -> Checked<Expr> {
        let ty = self.with_written_kind(Type::Integer(self.defaults.integer), kind)?;
        let bits = 8 * u32::from(ty.kind().expect("an integer has a kind"));
        let limit = (1u128 << (bits - 1)) - u128::from(!is_negated);
        match digits.parse::<u128>() {
            Ok(magnitude) if magnitude <= limit || !self.options.range_check => {
                let value = if is_negated { magnitude.wrapping_neg() } else { magnitude } as i128;
                // As in gfortran, a value out of range stays whole, so that a wider variable gets all of it.
                Ok(constant(Value::Integer(value), ty, span))
            }
            _ => {
                let diagnostic = Diagnostic::error(span, format!("{digits} is too large for {}", self.describe(ty)));
                Err(self.report(diagnostic.help("give it a larger kind, or use `-fno-range-check`")))
            }
        }
    }

    pub fn real_literal(
        &mut self,
        text: &str,
        letter: ExponentLetter,
        kind: Option<&'a ast::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let default = match letter {
            ExponentLetter::E => self.defaults.real,
            ExponentLetter::D => self.defaults.double,
            ExponentLetter::Q => 16,
        };
        let ty = self.with_written_kind(Type::Real(default), kind)?;
        let value = fold::real_literal(text, ty.kind().expect("a real has a kind"));
        let value = value.map_err(|message| self.error(span, message))?;
        if value == Value::Real(0)
            && text.bytes().take_while(|&byte| byte != b'e').any(|byte| matches!(byte, b'1'..=b'9'))
        {
            self.warn(
                &source::lint::UNDERFLOW,
                span,
                format!("this is too small for {}, and becomes zero", self.describe(ty)),
            );
        }
        Ok(constant(value, ty, span))
    }

    pub fn complex_literal(&mut self, real: &'a ast::Expr, imaginary: &'a ast::Expr, span: Span) -> Checked<Expr> {
        let parts = self.each([real, imaginary], |this, part| {
            let part = this.constant(part)?;
            this.expect(part, "a scalar INTEGER or REAL", |part| {
                matches!(part.ty, Type::Integer(_) | Type::Real(_)) && part.rank() == 0
            })
        })?;
        let kinds = parts.iter().filter_map(|part| if let Type::Real(kind) = part.ty { Some(kind) } else { None });
        let kind = kinds.max().unwrap_or(self.defaults.real);
        let parts = self.each(parts, |this, part| this.convert(part, Type::Real(kind)).map(Some))?;
        self.fold(Expr::scalar(
            ExprKind::Intrinsic(Intrinsic::Numeric(Numeric::Cmplx), parts),
            Type::Complex(kind),
            span,
        ))
    }

    pub fn logical_literal(&mut self, value: bool, kind: Option<&'a ast::Expr>, span: Span) -> Checked<Expr> {
        let ty = self.with_written_kind(Type::Logical(self.defaults.logical), kind)?;
        Ok(constant(Value::Logical(value.into()), ty, span))
    }

    /// Each byte of the source is one character, whatever the kind.
    pub fn character_literal(
        &mut self,
        bytes: &[u8],
        codes: Option<&[u32]>,
        kind: Option<&'a ast::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let ty = self.with_written_kind(Type::Character(1), kind)?;
        if ty == Type::Character(1) {
            if codes.is_some() {
                bail!(self, span, "an escape here stands for a character that only kind 4 has");
            }
            return Ok(text_constant(bytes, span));
        }
        let codes = codes.map_or_else(|| bytes.iter().map(|&byte| byte.into()).collect(), <[u32]>::to_vec);
        let stored = codes.iter().flat_map(|code| code.to_le_bytes()).collect();
        Ok(Expr { length: Some(codes.len() as i64), ..constant(Value::Character(stored), ty, span) })
    }
}

pub fn text_constant(bytes: &[u8], span: Span) -> Expr {
    Expr { length: Some(bytes.len() as i64), ..constant(Value::Character(bytes.into()), Type::Character(1), span) }
}
