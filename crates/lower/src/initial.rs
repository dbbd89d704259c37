//! The values that `-finit-integer=` and its kin give to variables that the program does not initialise.

use fold::{Real, model};
use hir::layout::{self, Holding};
use hir::{ExprKind, Type, Value};

use crate::{InitialReal, Lowerer};

impl<'a> Lowerer<'a> {
    /// A scalar for each element of `object`. A string whose length is not constant gets one character.
    pub fn initial_value(&self, object: &hir::Object) -> Option<&'a hir::Expr> {
        self.initial_constant(object).map(|constant| &*self.exprs.alloc(constant))
    }

    fn initial_constant(&self, object: &hir::Object) -> Option<hir::Expr> {
        let values = self.options.initial;
        let length = object.ty.is_character().then(|| object.constant_length().unwrap_or(1));
        let value = match object.ty {
            _ if layout::holding(object) != Holding::Data => return None,
            Type::Integer(kind) => Value::Integer(model::wrap(values.integer?.into(), kind)),
            Type::Logical(_) => Value::Logical(values.logical?.into()),
            Type::Real(kind) => Value::Real(bits(values.real?, kind)),
            Type::Complex(kind) => Value::Complex(bits(values.real?, kind), bits(values.real?, kind)),
            Type::Character(kind) => {
                let character = u32::from(values.character?).to_le_bytes();
                Value::Character(character[..kind.into()].repeat(length? as usize).into())
            }
            Type::Derived(id) if values.components => {
                let value = |it: &hir::Component| it.default.clone().or_else(|| self.initial_constant(&it.object));
                Value::Structure(self.program.types[id].components.iter().map(value).collect())
            }
            _ => return None,
        };
        Some(hir::Expr { length, ..hir::Expr::scalar(ExprKind::Constant(value), object.ty, self.span) })
    }
}

fn bits(value: InitialReal, kind: u8) -> u128 {
    let value = match value {
        InitialReal::Zero => Real::from_integer(0, kind),
        InitialReal::Infinity => Real::infinity(kind),
        InitialReal::NegativeInfinity => -Real::infinity(kind),
        InitialReal::Nan => Real::nan(kind),
        InitialReal::SignalingNan => Real::signaling_nan(kind),
    };
    value.bits
}
