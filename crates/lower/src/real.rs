//! Real and complex numbers of any kind, as expressions.

use fold::{Real, model};
use ir::{Expr, Unary};

pub fn constant(value: Real) -> Expr {
    Expr::Real(value.bits, value.kind)
}

pub fn real(value: f64, kind: u8) -> Expr {
    constant(Real::from_f64(value, kind))
}

fn decimal(text: &str, kind: u8) -> Expr {
    constant(Real::parse(text, kind).expect("a decimal constant"))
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
    constant(Real::huge(kind))
}

pub fn tiny(kind: u8) -> Expr {
    constant(Real::tiny(kind))
}

pub fn power_of_two(exponent: i32, kind: u8) -> Expr {
    constant(Real::from_integer(1, kind).scale(exponent.into()))
}

/// Bits in the significand.
pub fn digits(kind: u8) -> i32 {
    model::real(kind).digits
}

pub fn complex(real: Expr, imaginary: Expr) -> Expr {
    real.binary(ir::Binary::Complex, imaginary)
}

/// `z` can be repeated.
pub fn conjugate(z: Expr) -> Expr {
    complex(z.clone().unary(Unary::RealPart), z.unary(Unary::ImaginaryPart).unary(Unary::Negate))
}

/// A small whole number, as a value of a numeric type.
pub fn number(value: i32, ty: ir::Ty) -> Expr {
    match ty {
        ir::Ty::Real(kind) => real(value.into(), kind),
        ir::Ty::Complex(kind) => complex(real(value.into(), kind), real(0.0, kind)),
        _ => Expr::Int(value.into(), ty),
    }
}
