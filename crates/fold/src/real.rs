//! IEEE 754 arithmetic in the format of each real kind.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use hir::{Kind, Value};
use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::model;

/// Evaluates `$body` with `$F` as the format of a kind.
macro_rules! in_format {
    ($kind:expr, $F:ident => $body:expr) => {
        match $kind {
            4 => {
                type $F = rustc_apfloat::ieee::Single;
                $body
            }
            8 => {
                type $F = rustc_apfloat::ieee::Double;
                $body
            }
            10 => {
                type $F = rustc_apfloat::ieee::X87DoubleExtended;
                $body
            }
            _ => {
                type $F = rustc_apfloat::ieee::Quad;
                $body
            }
        }
    };
}

/// The real of kind `$kind` that `$body` computes in format `$F`.
macro_rules! compute {
    ($kind:expr, $F:ident => $body:expr) => {
        Real { kind: $kind, bits: in_format!($kind, $F => $body.to_bits()) }
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Real {
    pub kind: Kind,
    pub bits: u128,
}

impl Real {
    pub fn from_integer(value: i128, kind: Kind) -> Real {
        compute!(kind, F => F::from_i128(value).value)
    }

    pub(crate) fn from_unsigned(value: u128, kind: Kind) -> Real {
        compute!(kind, F => F::from_u128(value).value)
    }

    pub fn parse(text: &str, kind: Kind) -> Option<Real> {
        // The standard library rounds correctly too, and is many times faster.
        Some(match kind {
            4 => Real { kind, bits: text.parse::<f32>().ok()?.to_bits().into() },
            8 => Real { kind, bits: text.parse::<f64>().ok()?.to_bits().into() },
            _ => compute!(kind, F => text.parse::<F>().ok()?),
        })
    }

    /// Reads `0x1.8p3`, `inf` or `nan`.
    pub fn from_hexadecimal(text: &str, kind: Kind) -> Option<Real> {
        Some(compute!(kind, F => text.parse::<F>().ok()?))
    }

    pub fn from_f64(value: f64, kind: Kind) -> Real {
        let value = Double::from_bits(value.to_bits().into());
        compute!(kind, F => FloatConvert::<F>::convert(value, &mut false).value)
    }

    pub fn huge(kind: Kind) -> Real {
        compute!(kind, F => F::largest())
    }

    pub fn tiny(kind: Kind) -> Real {
        compute!(kind, F => F::smallest_normalized())
    }

    pub fn epsilon(kind: Kind) -> Real {
        Real::from_integer(1, kind).scale((1 - model::real(kind).digits).into())
    }

    pub fn infinity(kind: Kind) -> Real {
        compute!(kind, F => F::INFINITY)
    }

    pub fn nan(kind: Kind) -> Real {
        compute!(kind, F => F::NAN)
    }

    pub fn signaling_nan(kind: Kind) -> Real {
        compute!(kind, F => F::snan(None))
    }

    /// Every kind fits in the widest.
    fn widen(self) -> Quad {
        in_format!(self.kind, F => F::from_bits(self.bits).convert(&mut false).value)
    }

    pub fn convert(self, kind: Kind) -> Real {
        if kind == self.kind {
            self
        } else {
            compute!(kind, F => FloatConvert::<F>::convert(self.widen(), &mut false).value)
        }
    }

    pub(crate) fn to_integer(self, round: Round) -> Option<i128> {
        let result = self.widen().to_i128_r(128, round, &mut false);
        (!result.status.contains(Status::INVALID_OP)).then_some(result.value)
    }

    pub(crate) fn round(self, round: Round) -> Real {
        compute!(self.kind, F => F::from_bits(self.bits).round_to_integral(round).value)
    }

    pub(crate) fn is_finite(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_finite())
    }

    pub(crate) fn is_nan(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_nan())
    }

    pub fn is_zero(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_zero())
    }

    /// Whether the sign bit is set.
    pub(crate) fn is_negative(self) -> bool {
        in_format!(self.kind, F => F::from_bits(self.bits).is_negative())
    }

    pub(crate) fn compare(self, other: Real) -> Option<Ordering> {
        in_format!(self.kind, F => F::from_bits(self.bits).partial_cmp(&F::from_bits(other.bits)))
    }

    pub(crate) fn abs(self) -> Real {
        self.with_sign(false)
    }

    pub(crate) fn with_sign(self, is_negative: bool) -> Real {
        if self.is_negative() == is_negative { self } else { -self }
    }

    /// The remainder with the sign of `self`. It is exact.
    pub(crate) fn remainder(self, divisor: Real) -> Real {
        compute!(self.kind, F => F::from_bits(self.bits).c_fmod(F::from_bits(divisor.bits)).value)
    }

    /// Multiplies by a power of two.
    pub fn scale(self, power: i128) -> Real {
        compute!(self.kind, F => F::from_bits(self.bits).scalbn(power.clamp(-(1 << 20), 1 << 20) as i32))
    }

    /// The exponent of a finite number in the model, whose fractions lie in [0.5, 1).
    pub(crate) fn exponent(self) -> i32 {
        if self.is_zero() { 0 } else { in_format!(self.kind, F => F::from_bits(self.bits).ilogb()) + 1 }
    }

    pub(crate) fn next_up(self) -> Real {
        compute!(self.kind, F => F::from_bits(self.bits).next_up().value)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Real {
            type Output = Real;

            fn $method(self, other: Real) -> Real {
                compute!(self.kind, F => F::from_bits(self.bits).$method(F::from_bits(other.bits)).value)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        Real { kind: self.kind, bits: self.bits ^ 1 << (model::bit_size(self.kind) - 1) }
    }
}

impl From<Real> for Value {
    fn from(real: Real) -> Value {
        Value::Real(real.bits)
    }
}
