//! Real constants of any kind.

use fold::in_format;
use ir::Expr;
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, FloatConvert};

pub fn real(value: f64, kind: u8) -> Expr {
    let value = Double::from_bits(value.to_bits().into());
    Expr::Real(in_format!(kind, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits()), kind)
}

fn decimal(text: &str, kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => text.parse::<F>().expect("a decimal constant").to_bits()), kind)
}

pub fn pi(kind: u8) -> Expr {
    decimal("3.14159265358979323846264338327950288420", kind)
}

pub fn radians_per_degree(kind: u8) -> Expr {
    decimal("0.0174532925199432957692369076848861271344", kind)
}

pub fn degrees_per_radian(kind: u8) -> Expr {
    decimal("57.2957795130823208767981548141051703324", kind)
}

pub fn huge(kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => F::largest().to_bits()), kind)
}

pub fn tiny(kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => F::smallest_normalized().to_bits()), kind)
}

/// Half of the least normal number.
pub fn subnormal(kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => F::smallest_normalized().scalbn(-1).to_bits()), kind)
}

pub fn power_of_two(exponent: i32, kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => F::from_i128(1).value.scalbn(exponent).to_bits()), kind)
}

pub fn signaling_nan(kind: u8) -> Expr {
    Expr::Real(in_format!(kind, F => F::snan(None).to_bits()), kind)
}

/// Bits in the significand.
pub fn digits(kind: u8) -> i32 {
    in_format!(kind, F => F::PRECISION as i32)
}

/// The position of the sign bit.
pub fn sign_bit(kind: u8) -> u32 {
    in_format!(kind, F => F::BITS as u32 - 1)
}

pub fn complex(real: Expr, imaginary: Expr) -> Expr {
    real.binary(ir::Binary::Complex, imaginary)
}

/// A small whole number, as a value of a numeric type.
pub fn number(value: i32, ty: ir::Ty) -> Expr {
    match ty {
        ir::Ty::Real(kind) => real(value.into(), kind),
        ir::Ty::Complex(kind) => complex(real(value.into(), kind), real(0.0, kind)),
        _ => Expr::Int(value.into(), ty),
    }
}
