//! Real values of every kind, and their correctly rounded conversion to and from decimal.
//!
//! It is all integer arithmetic, so it neither reads the rounding mode nor raises an exception flag.

mod from_decimal;
mod powers;
#[cfg(test)]
mod tests;
mod to_decimal;

use abi::format::Round;

pub use self::from_decimal::DecimalBuilder;
pub use self::to_decimal::{Decimal, Precision, write_digits};
use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Finite,
    Infinite,
    NotANumber,
}

/// If finite, `mantissa * 2^exponent`. The lowest bit may stand for further bits that are not all zero, provided that
/// it is at least two places below the precision of the kind that the value is stored as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    pub class: Class,
    pub negative: bool,
    pub mantissa: u128,
    pub exponent: i32,
}

/// What rounding discards, against half a unit in the last place kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tail {
    Zero,
    BelowHalf,
    Half,
    AboveHalf,
}

impl Tail {
    /// From the first digit discarded, the digit that stands for a half, and whether any later one is not zero.
    pub fn new(first: u8, half: u8, more: bool) -> Tail {
        match (first, more) {
            (0, false) => Tail::Zero,
            _ if first < half => Tail::BelowHalf,
            (_, false) if first == half => Tail::Half,
            _ => Tail::AboveHalf,
        }
    }

    /// Splits off the low `count` bits, of which there is at least one.
    #[inline(always)]
    pub fn split(value: u128, count: u32) -> (u128, Tail) {
        if count > 128 {
            return (0, Tail::new(0, 1, value != 0));
        }
        let discarded = value << (128 - count);
        (value >> (count - 1) >> 1, Tail::new((discarded >> 127) as u8, 1, discarded << 1 != 0))
    }

    /// Whether the magnitude goes up (F2018 13.7.2.3.8).
    pub fn rounds_up(self, round: Round, negative: bool, odd: bool) -> bool {
        match round {
            Round::Processor | Round::Nearest => (self == Tail::AboveHalf) | (self == Tail::Half) & odd,
            Round::Compatible => matches!(self, Tail::Half | Tail::AboveHalf),
            Round::Up => self != Tail::Zero && !negative,
            Round::Down => self != Tail::Zero && negative,
            Round::Zero => false,
        }
    }
}

fn is_to_nearest(round: Round) -> bool {
    matches!(round, Round::Processor | Round::Nearest | Round::Compatible)
}

#[derive(Clone, Copy)]
struct Layout {
    precision: u32,
    /// Bits stored of the mantissa. Only the x87 format stores the leading one.
    stored: u32,
    exponent_bits: u32,
}

impl Layout {
    #[inline(always)]
    fn of(kind: u8) -> Layout {
        let (precision, stored, exponent_bits) = match kind {
            4 => (24, 23, 8),
            8 => (53, 52, 11),
            10 => (64, 64, 15),
            _ => (113, 112, 15),
        };
        Layout { precision, stored, exponent_bits }
    }

    /// The exponent field of infinities and NaNs.
    fn special(self) -> i32 {
        (1 << self.exponent_bits) - 1
    }

    /// The exponent of the least subnormal value.
    fn least_exponent(self) -> i32 {
        2 - self.special() / 2 - self.precision as i32
    }

    fn leading_bit(self) -> u128 {
        1 << (self.precision - 1)
    }
}

impl Real {
    pub fn finite(negative: bool, mantissa: u128, exponent: i32) -> Real {
        Real { class: Class::Finite, negative, mantissa, exponent }
    }

    pub fn special(class: Class, negative: bool) -> Real {
        Real { class, negative, mantissa: 0, exponent: 0 }
    }

    /// DIGITS of a kind.
    pub fn precision(kind: u8) -> u32 {
        Layout::of(kind).precision
    }

    #[inline(always)]
    pub fn decode(bits: u128, kind: u8) -> Real {
        let layout = Layout::of(kind);
        let negative = bits >> (layout.stored + layout.exponent_bits) & 1 != 0;
        let field = (bits >> layout.stored) as i32 & layout.special();
        let fraction = bits & (layout.leading_bit() - 1);
        match field {
            0 => Real::finite(negative, fraction, layout.least_exponent()),
            _ if field == layout.special() => {
                Real::special(if fraction == 0 { Class::Infinite } else { Class::NotANumber }, negative)
            }
            _ => Real::finite(negative, fraction | layout.leading_bit(), layout.least_exponent() + field - 1),
        }
    }

    #[inline(always)]
    pub fn encode(self, kind: u8, round: Round) -> u128 {
        let layout = Layout::of(kind);
        let (field, mantissa) = match self.class {
            Class::Infinite => (layout.special(), layout.leading_bit()),
            Class::NotANumber => (layout.special(), layout.leading_bit() | layout.leading_bit() >> 1),
            Class::Finite if self.mantissa == 0 => (0, 0),
            Class::Finite => self.round_to(layout, round),
        };
        let head = u128::from(self.negative) << layout.exponent_bits | field as u128;
        head << layout.stored | mantissa & ((1 << layout.stored) - 1)
    }

    /// The exponent field and the mantissa, of a value that is not zero.
    #[inline(always)]
    fn round_to(self, layout: Layout, round: Round) -> (i32, u128) {
        let zeros = self.mantissa.leading_zeros();
        let normalized = self.exponent - zeros as i32;
        let mut exponent = (normalized + (128 - layout.precision) as i32).max(layout.least_exponent());
        // The first count is a constant for each kind.
        let (mut mantissa, tail) = if exponent > layout.least_exponent() {
            Tail::split(self.mantissa << zeros, 128 - layout.precision)
        } else {
            Tail::split(self.mantissa << zeros, (exponent - normalized) as u32)
        };
        mantissa += u128::from(tail.rounds_up(round, self.negative, mantissa & 1 != 0));
        if mantissa >> layout.precision != 0 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
        let field = if mantissa < layout.leading_bit() { 0 } else { exponent - layout.least_exponent() + 1 };
        if field < layout.special() {
            (field, mantissa)
        } else if Tail::AboveHalf.rounds_up(round, self.negative, true) {
            (layout.special(), layout.leading_bit())
        } else {
            (layout.special() - 1, 2 * layout.leading_bit() - 1)
        }
    }

    pub fn load(variable: Scalar) -> Real {
        match variable.ty.kind {
            4 => Real::decode(variable.integer() as u128, 4),
            8 => Real::decode(variable.integer() as u128, 8),
            kind => Real::decode(variable.integer() as u128, kind),
        }
    }

    #[inline]
    pub fn store(self, variable: Scalar, round: Round) {
        variable.set_integer(match variable.ty.kind {
            4 => self.encode(4, round),
            8 => self.encode(8, round),
            kind => self.encode(kind, round),
        } as i128);
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.encode(8, Round::Nearest) as u64)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Real {
        Real::decode(value.to_bits().into(), 8)
    }
}
