//! The kinds that exist, and their numeric models (F2023 16.4).

use hir::{Kind, Type};
use target::Target;

pub const INTEGER_KINDS: &[Kind] = &[1, 2, 4, 8, 16];
pub const CHARACTER_KINDS: &[Kind] = &[1, 4];

/// The kinds of the intrinsic type that `ty` is a kind of.
pub fn kinds_of(target: &Target, ty: Type) -> &'static [Kind] {
    match ty {
        Type::Integer(_) | Type::Unsigned(_) | Type::Logical(_) => INTEGER_KINDS,
        Type::Real(_) | Type::Complex(_) => target.real_kinds,
        Type::Character(_) => CHARACTER_KINDS,
        Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed | Type::Procedure => &[],
    }
}

pub fn bit_size(kind: Kind) -> u32 {
    u32::from(kind) * 8
}

pub fn huge_integer(kind: Kind) -> i128 {
    i128::MAX >> (128 - bit_size(kind))
}

/// A word with only its lowest `count` bits set.
pub fn low_bits(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

/// The decimal exponent range of an integer kind.
pub fn integer_range(kind: Kind) -> i32 {
    huge_integer(kind).ilog10() as i32
}

/// The integer of a kind that has the low bits of `value`.
pub fn wrap(value: i128, kind: Kind) -> i128 {
    let unused = 128 - bit_size(kind);
    value << unused >> unused
}

/// What the inquiry functions of the same names give.
#[derive(Clone, Copy)]
pub struct RealModel {
    pub digits: i32,
    pub min_exponent: i32,
    pub max_exponent: i32,
    pub precision: i32,
    pub range: i32,
}

pub fn real(kind: Kind) -> RealModel {
    let (digits, max_exponent, precision, range) = match kind {
        4 => (24, 128, 6, 37),
        8 => (53, 1024, 15, 307),
        10 => (64, 16384, 18, 4931),
        _ => (113, 16384, 33, 4931),
    };
    RealModel { digits, min_exponent: 3 - max_exponent, max_exponent, precision, range }
}
