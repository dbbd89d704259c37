//! GNU's UNSIGNED, whose arithmetic wraps. A value is held as the integer of the same kind with the same bits.

use hir::{Kind, Operator, Type, Value};
use rustc_apfloat::Round;

use crate::constant::Scalar;
use crate::{Fold, Real, fail, model};

pub(crate) fn magnitude(x: Scalar) -> u128 {
    x.integer().cast_unsigned() & model::low_bits(model::bit_size(x.kind()))
}

fn wrapped(bits: u128, kind: Kind) -> Value {
    Value::Integer(model::wrap(bits.cast_signed(), kind))
}

pub(crate) fn arithmetic(operator: Operator, left: Scalar, right: Scalar) -> Fold<Value> {
    let (x, y) = (magnitude(left), magnitude(right));
    let bits = match operator {
        Operator::Add => x.wrapping_add(y),
        Operator::Subtract => x.wrapping_sub(y),
        Operator::Multiply => x.wrapping_mul(y),
        Operator::Divide if y == 0 => return fail("division by zero"),
        Operator::Divide => x / y,
        _ => power(x, y),
    };
    Ok(wrapped(bits, left.kind()))
}

fn power(base: u128, exponent: u128) -> u128 {
    let step = |product: u128, bit: u32| {
        product.wrapping_mul(product).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
    };
    (0..u128::BITS).rev().fold(1, step)
}

pub(crate) fn remainder(x: Scalar, divisor: Scalar) -> Fold<Value> {
    magnitude(x)
        .checked_rem(magnitude(divisor))
        .map_or_else(|| fail("division by zero"), |rest| Ok(wrapped(rest, x.kind())))
}

/// The whole number that a real rounds to, if it is not negative and fits 128 bits.
fn whole(x: Real, round: Round) -> Option<u128> {
    let half = Real::from_unsigned(1 << 127, x.kind);
    match x.to_integer(round) {
        Some(value) => value.try_into().ok(),
        None => Some(u128::try_from((x - half).to_integer(round)?).ok()? | 1 << 127),
    }
}

/// A conversion to or from UNSIGNED.
pub(crate) fn convert(x: Scalar, ty: Type) -> Fold<Value> {
    let kind = ty.kind().expect("it is a number");
    Ok(match (x.ty, ty) {
        (Type::Unsigned(_), Type::Real(_)) => Real::from_unsigned(magnitude(x), kind).into(),
        (Type::Unsigned(_), Type::Complex(_)) => Value::Complex(Real::from_unsigned(magnitude(x), kind).bits, 0),
        (Type::Unsigned(_), _) => wrapped(magnitude(x), kind),
        (Type::Integer(_), _) => wrapped(x.integer().cast_unsigned(), kind),
        _ if is_out_of_range(x, ty, Round::TowardZero) => return fail(format!("this does not fit UNSIGNED({kind})")),
        _ => wrapped(whole(x.real(), Round::TowardZero).unwrap_or(0), kind),
    })
}

pub(crate) fn is_out_of_range(x: Scalar, mold: Type, round: Round) -> bool {
    let value = match x.ty {
        Type::Unsigned(_) => Some(magnitude(x)),
        Type::Integer(_) => x.integer().try_into().ok(),
        _ => whole(x.real(), round),
    };
    match mold {
        Type::Unsigned(kind) => value.is_none_or(|value| value.unbounded_shr(model::bit_size(kind)) != 0),
        Type::Integer(kind) => value.is_none_or(|value| value >> (model::bit_size(kind) - 1) != 0),
        Type::Real(kind) => value.is_some_and(|value| !Real::from_unsigned(value, kind).is_finite()),
        _ => false,
    }
}
