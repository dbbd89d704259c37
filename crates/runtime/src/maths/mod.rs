//! Mathematical functions that the C library lacks, or is slow at.

mod quick;

use std::ffi::c_int;
use std::mem::transmute;

use abi::descriptor::Category;
use abi::format::Round;

use crate::array::Array;
use crate::program;
use crate::real::Real;
use crate::scalar::{Scalar, Type};

/// A binary128 value. Stable Rust has no such type, but each of these is passed in the same registers.
#[cfg(target_arch = "x86_64")]
type Quad = std::arch::x86_64::__m128i;
#[cfg(target_arch = "aarch64")]
type Quad = std::arch::aarch64::uint8x16_t;
#[cfg(target_arch = "riscv64")]
type Quad = u128;

/// Nor may a declaration mention a vector, so each function gets its signature where it is called.
macro_rules! quad_functions {
    ($($name:ident = $symbol:ident($($param:ident: $type:ty),*);)*) => {$(
        fn $name($($param: $type),*) -> Quad {
            unsafe extern "C" {
                fn $symbol();
            }
            let function = std::hint::black_box($symbol as unsafe extern "C" fn());
            unsafe { transmute::<unsafe extern "C" fn(), extern "C" fn($($type),*) -> Quad>(function)($($param),*) }
        }
    )*};
}

quad_functions! {
    multiply = __multf3(left: Quad, right: Quad);
    divide = __divtf3(left: Quad, right: Quad);
    multiply_add = fmaf128(left: Quad, right: Quad, addend: Quad);
    exponential = expf128(x: Quad);
    complementary_error = erfcf128(x: Quad);
    first_kind = jnf128(order: c_int, x: Quad);
    second_kind = ynf128(order: c_int, x: Quad);
}

unsafe extern "C" {
    safe fn erfc(x: f64) -> f64;
    safe fn jn(order: c_int, x: f64) -> f64;
    safe fn yn(order: c_int, x: f64) -> f64;
}

unsafe fn extended(address: *mut u8, kind: u8) -> Scalar {
    Scalar::new(address, Type { category: Category::Real, kind, size: 16 })
}

fn to_quad(value: Real) -> Quad {
    unsafe { transmute(value.encode(16, Round::Nearest)) }
}

fn from_quad(value: Quad) -> Real {
    Real::decode(unsafe { transmute::<Quad, u128>(value) }, 16)
}

/// From here on `erfc` would underflow, and the asymptotic series has converged after [`TERMS`] terms.
const ASYMPTOTIC: f64 = 26.0;
const TERMS: i32 = 24;

fn erfc_scaled(x: f64) -> f64 {
    if x >= ASYMPTOTIC {
        let ratio = if x < 1e9 { -0.5 / (x * x) } else { 0.0 };
        let series = (1..TERMS).rev().fold(1.0, |sum, term| 1.0 + sum * ratio * f64::from(2 * term - 1));
        return series * (std::f64::consts::FRAC_2_SQRT_PI / 2.0) / x;
    }
    // The exponential would magnify the rounding error of the square.
    let square = x * x;
    let error = if square.is_finite() { x.mul_add(x, -square) } else { 0.0 };
    square.exp() * (1.0 + error) * erfc(x)
}

fn erfc_scaled_extended(result: Scalar, x: Scalar) {
    const RECIPROCAL_SQRT_PI: u128 = 0x906e_ba82_14db_688d_71d4_8a7f_6bfe_c344;
    let constant = |value: f64| to_quad(value.into());
    let (estimate, x, one) = (Real::load(x).to_f64(), to_quad(Real::load(x)), constant(1.0));
    let square = multiply(x, x);
    let value = if estimate >= ASYMPTOTIC {
        let ratio = divide(constant(-0.5), square);
        let step = |sum, term: i32| multiply_add(multiply(sum, ratio), constant((2 * term - 1).into()), one);
        let series = (1..TERMS).rev().fold(one, step);
        divide(multiply(series, to_quad(Real::finite(false, RECIPROCAL_SQRT_PI, -128))), x)
    } else {
        let error = if estimate.is_finite() { multiply_add(x, x, multiply(square, constant(-1.0))) } else { one };
        multiply(multiply(exponential(square), multiply_add(error, one, one)), complementary_error(x))
    };
    from_quad(value).store(result, Round::Nearest);
}

/// The values of a Bessel function for a range of orders.
fn bessel(
    first: Array,
    last: Array,
    x: Array,
    double: extern "C" fn(c_int, f64) -> f64,
    quad: fn(c_int, Quad) -> Quad,
) -> Vec<Real> {
    let orders = first.scalar().integer() as c_int..=last.scalar().integer() as c_int;
    if *orders.start() < 0 {
        program::fail("The order of a Bessel function is negative");
    }
    let (kind, x) = (x.ty().kind, Real::load(x.scalar()));
    orders
        .map(|order| if kind <= 8 { double(order, x.to_f64()).into() } else { from_quad(quad(order, to_quad(x))) })
        .collect()
}

entries! {
    fn erfc_scaled_4(x: f32) -> f32 {
        erfc_scaled(x.into()) as f32
    }

    fn erfc_scaled_8(x: f64) -> f64 {
        erfc_scaled(x)
    }

    fn erfc_scaled_10(result: *mut u8, x: *mut u8) {
        erfc_scaled_extended(extended(result, 10), extended(x, 10));
    }

    fn erfc_scaled_16(result: *mut u8, x: *mut u8) {
        erfc_scaled_extended(extended(result, 16), extended(x, 16));
    }
}

functions! {
    fn bessel_jn(first: Array, last: Array, x: Array) {
        bessel(first, last, x, jn, first_kind)
    }

    fn bessel_yn(first: Array, last: Array, x: Array) {
        bessel(first, last, x, yn, second_kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_precisions_of_erfc_scaled_agree() {
        for x in [-5.5, 0.0, 0.3, 9.1, 25.9, 26.1, 1e5] {
            let (mut result, mut quad) = (0u128, Real::from(x).encode(16, Round::Nearest));
            unsafe { erfc_scaled_16((&raw mut result).cast(), (&raw mut quad).cast()) };
            assert!((Real::decode(result, 16).to_f64() / erfc_scaled(x) - 1.0).abs() < 1e-15, "{x}");
        }
    }
}
