//! Real and complex numbers with so many bits that a formula's own rounding cannot be seen in any kind.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use astro_float::{BigFloat, Consts, Radix, RoundingMode, Sign};
use hir::Kind;
use rustc_apfloat::Round;

use crate::{Real, model};

pub(crate) const PRECISION: usize = 256;
const ROUNDING: RoundingMode = RoundingMode::None;

thread_local! {
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("there is memory for a few constants"));
}

#[derive(Clone, PartialEq, PartialOrd)]
pub(crate) struct Precise(BigFloat);

pub(crate) fn number(value: i128) -> Precise {
    Precise(BigFloat::from_i128(value, PRECISION))
}

macro_rules! functions {
    ($($name:ident),*) => {$(
        pub fn $name(&self) -> Precise {
            Precise(CONSTANTS.with_borrow_mut(|constants| self.0.$name(PRECISION, ROUNDING, constants)))
        }
    )*};
}

impl Precise {
    functions!(exp, ln, sin, cos, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh);

    pub fn pi() -> Precise {
        Precise(CONSTANTS.with_borrow_mut(|constants| constants.pi(PRECISION, ROUNDING)))
    }

    pub fn parse(digits: &str) -> Precise {
        Precise(
            CONSTANTS.with_borrow_mut(|constants| BigFloat::parse(digits, Radix::Dec, PRECISION, ROUNDING, constants)),
        )
    }

    /// `None` for an infinity or a NaN.
    pub fn of(real: Real) -> Option<Precise> {
        let shift = real.is_finite().then(|| model::real(real.kind).digits - real.exponent())?;
        let mut value = number(real.scale(shift.into()).to_integer(Round::TowardZero)?);
        if let Some(exponent) = value.0.exponent().filter(|_| !real.is_zero()) {
            value.0.set_exponent(exponent - shift);
        }
        Some(value)
    }

    pub fn round(&self, kind: Kind) -> Real {
        let (lower, high, sign, exponent) = match self.0.as_raw_parts() {
            _ if self.is_zero() => return Real::from_integer(0, kind),
            Some(([lower @ .., second, first], _, sign, exponent, _)) => {
                (lower, u128::from(*first) << 64 | u128::from(*second), sign, exponent)
            }
            Some(([first], _, sign, exponent, _)) => (&[][..], u128::from(*first) << 64, sign, exponent),
            _ if self.0.is_inf() => return Real::infinity(kind).with_sign(self.0.is_inf_neg()),
            _ => return Real::nan(kind),
        };
        // The last bit stands for all those dropped, so that a value just above a tie is not taken for one.
        let sticky = u128::from(high & 0xff != 0 || lower.iter().any(|&word| word != 0));
        Real::from_unsigned(high >> 8 | sticky, kind).scale(i128::from(exponent) - 120).with_sign(sign == Sign::Neg)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.0.is_negative() && !self.is_zero()
    }

    pub fn is_integer(&self) -> bool {
        self.0.fract().is_zero()
    }

    /// Whether adding `self` to `sum` would change nothing.
    pub fn is_negligible_beside(&self, sum: &Precise) -> bool {
        let exponents = self.0.exponent().zip(sum.0.exponent());
        self.is_zero()
            || exponents
                .is_none_or(|(own, other)| !sum.is_zero() && i64::from(other) - i64::from(own) > PRECISION as i64)
    }

    pub fn abs(&self) -> Precise {
        Precise(self.0.abs())
    }

    pub fn sqrt(&self) -> Precise {
        if self.is_zero() { number(0) } else { Precise(self.0.sqrt(PRECISION, ROUNDING)) }
    }

    pub fn square(&self) -> Precise {
        self.clone() * self
    }

    pub fn hypot(&self, other: &Precise) -> Precise {
        (self.square() + other.square()).sqrt()
    }

    /// The angle of the point (`x`, `self`), in (-π, π].
    pub fn atan2(&self, x: &Precise) -> Precise {
        let half_turn = if self.is_negative() { -Precise::pi() } else { Precise::pi() };
        if x.is_zero() {
            return half_turn / number(2);
        }
        let angle = (self.clone() / x).atan();
        if x.is_negative() { angle + half_turn } else { angle }
    }

    /// sin(π `self`), which is exactly zero at the integers.
    pub fn sin_pi(&self) -> Precise {
        if self.is_integer() { number(0) } else { (Precise::pi() * self).sin() }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<&Precise> for Precise {
            type Output = Precise;

            fn $method(self, other: &Precise) -> Precise {
                Precise(BigFloat::$method(&self.0, &other.0, PRECISION, RoundingMode::ToEven))
            }
        }

        impl $trait for Precise {
            type Output = Precise;

            fn $method(self, other: Precise) -> Precise {
                self.$method(&other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Precise {
    type Output = Precise;

    fn neg(self) -> Precise {
        Precise(BigFloat::neg(&self.0))
    }
}

#[derive(Clone)]
pub(crate) struct Complex {
    pub re: Precise,
    pub im: Precise,
}

impl From<Precise> for Complex {
    fn from(re: Precise) -> Complex {
        Complex { re, im: number(0) }
    }
}

impl Complex {
    pub fn of((re, im): (Real, Real)) -> Option<Complex> {
        Some(Complex { re: Precise::of(re)?, im: Precise::of(im)? })
    }

    pub fn round(&self, kind: Kind) -> (Real, Real) {
        (self.re.round(kind), self.im.round(kind))
    }

    pub fn is_zero(&self) -> bool {
        self.re.is_zero() && self.im.is_zero()
    }

    pub fn times(&self, other: &Complex) -> Complex {
        let (a, b) = (&self.re, &self.im);
        Complex { re: a.clone() * &other.re - b.clone() * &other.im, im: a.clone() * &other.im + b.clone() * &other.re }
    }

    pub fn over(&self, other: &Complex) -> Complex {
        let norm = other.re.square() + other.im.square();
        let product = self.times(&Complex { re: other.re.clone(), im: -other.im.clone() });
        Complex { re: product.re / &norm, im: product.im / &norm }
    }

    pub fn power(&self, exponent: i128) -> Complex {
        let one = Complex::from(number(1));
        let magnitude = exponent.unsigned_abs();
        let result = (0..128 - magnitude.leading_zeros()).rev().fold(one.clone(), |result, bit| {
            let square = result.times(&result);
            if magnitude >> bit & 1 == 1 { square.times(self) } else { square }
        });
        if exponent < 0 { one.over(&result) } else { result }
    }

    pub fn exp(&self) -> Complex {
        let modulus = self.re.exp();
        Complex { re: self.im.cos() * &modulus, im: self.im.sin() * &modulus }
    }

    pub fn ln(&self) -> Complex {
        Complex { re: (self.re.square() + self.im.square()).ln() / number(2), im: self.im.atan2(&self.re) }
    }

    /// The root with a real part that is not negative. On the cut, `below` chooses the side.
    pub fn sqrt(&self, below: bool) -> Complex {
        if self.is_zero() {
            return self.clone();
        }
        let larger = ((self.re.hypot(&self.im) + self.re.abs()) / number(2)).sqrt();
        let smaller = self.im.abs() / number(2) / &larger;
        let (re, im) = if self.re.is_negative() { (smaller, larger) } else { (larger, smaller) };
        Complex { re, im: if below { -im } else { im } }
    }
}
