//! The mathematical functions of real and complex arguments.

use hir::{Kind, Math, Type, Value};

use crate::constant::{Scalars, complex};
use crate::precise::{Complex, Precise, number};
use crate::{Fold, Folder, Real, Stop, fail, special};

/// Functions of infinities and NaNs are left to run time.
pub(crate) fn precise(real: Real) -> Fold<Precise> {
    Precise::of(real).ok_or(Stop::NotConstant)
}

pub(crate) fn precise_complex(parts: (Real, Real)) -> Fold<Complex> {
    Complex::of(parts).ok_or(Stop::NotConstant)
}

impl Folder<'_> {
    pub(crate) fn math(&self, function: Math, arguments: Scalars, ty: Type) -> Fold<Value> {
        let first = arguments.at(0);
        let result = match (ty, function) {
            (Type::Complex(kind), _) => complex(complex_function(function, first.complex(), kind)?),
            (_, Math::BesselJn | Math::BesselYn) => {
                bessel(function == Math::BesselJn, first.integer(), arguments.at(1).real())?.into()
            }
            (_, Math::Hypot) => {
                precise(first.real())?.hypot(&precise(arguments.at(1).real())?).round(first.kind()).into()
            }
            (_, Math::Atan2 | Math::Atan2D | Math::Atan2Pi) => {
                angle(function, first.real(), arguments.at(1).real())?.into()
            }
            _ => real_function(function, first.real())?.into(),
        };
        self.checked(result, ty, &[])
    }
}

fn in_unit_of(function: Math, radians: Precise) -> Precise {
    match function {
        Math::AsinD | Math::AcosD | Math::AtanD | Math::Atan2D => radians * number(180) / Precise::pi(),
        Math::AsinPi | Math::AcosPi | Math::AtanPi | Math::Atan2Pi => radians / Precise::pi(),
        _ => radians,
    }
}

fn angle(function: Math, y: Real, x: Real) -> Fold<Real> {
    if x.is_zero() && y.is_zero() {
        return fail("the angle of the point (0, 0) is not defined");
    }
    Ok(in_unit_of(function, precise(y.abs())?.atan2(&precise(x)?)).round(y.kind).with_sign(y.is_negative()))
}

pub(crate) fn bessel(is_first_kind: bool, order: i128, x: Real) -> Fold<Real> {
    let argument = precise(x)?;
    if order < 0 {
        return fail("the order of a Bessel function cannot be negative");
    }
    if !special::is_in_bessel_range(order, &argument) {
        return Err(Stop::NotConstant);
    }
    Ok(match is_first_kind {
        true => special::bessel_j(order, &argument).round(x.kind),
        false if x.is_zero() => -Real::infinity(x.kind),
        false => special::bessel_y(order, &argument).round(x.kind),
    })
}

fn real_function(function: Math, real: Real) -> Fold<Real> {
    use Math::*;
    let kind = real.kind;
    // The commonest case, for which the host's hardware rounds correctly.
    match (function, kind) {
        (Sqrt, 4) if real.is_finite() => {
            return Ok(Real { kind, bits: f32::from_bits(real.bits as u32).sqrt().to_bits().into() });
        }
        (Sqrt, 8) if real.is_finite() => {
            return Ok(Real { kind, bits: f64::from_bits(real.bits as u64).sqrt().to_bits().into() });
        }
        _ => {}
    }
    let x = precise(real)?;
    // The argument in half turns. Reducing it first is exact, so that right angles stay right.
    let half_turns =
        |half_turn: i128| Ok(precise(real.remainder(Real::from_integer(2 * half_turn, kind)))? / number(half_turn));
    let cos_pi = |x: Precise| (x + number(1) / number(2)).sin_pi();
    let result = match function {
        Sqrt => x.sqrt(),
        Exp => x.exp(),
        Log => x.ln(),
        Log10 => x.ln() / number(10).ln(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.sin() / x.cos(),
        Cotan => x.cos() / x.sin(),
        Asin | AsinD | AsinPi => in_unit_of(function, x.asin()),
        Acos | AcosD | AcosPi => in_unit_of(function, x.acos()),
        Atan | AtanD | AtanPi => in_unit_of(function, x.atan()),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => x.asinh(),
        Acosh => x.acosh(),
        Atanh => x.atanh(),
        SinD => half_turns(180)?.sin_pi(),
        CosD => cos_pi(half_turns(180)?),
        TanD => half_turns(180)?.sin_pi() / cos_pi(half_turns(180)?),
        CotanD => cos_pi(half_turns(180)?) / half_turns(180)?.sin_pi(),
        SinPi => half_turns(1)?.sin_pi(),
        CosPi => cos_pi(half_turns(1)?),
        TanPi => half_turns(1)?.sin_pi() / cos_pi(half_turns(1)?),
        Erf => special::erf(&x),
        Erfc => special::erfc(&x),
        ErfcScaled => special::erfc_scaled(&x),
        Gamma | LogGamma if x.is_integer() && x <= number(0) => return Ok(Real::nan(kind)),
        Gamma => special::gamma(&x),
        LogGamma => special::log_gamma(&x),
        BesselJ0 | BesselJ1 | BesselY0 | BesselY1 => {
            return bessel(
                matches!(function, BesselJ0 | BesselJ1),
                matches!(function, BesselJ1 | BesselY1).into(),
                real,
            );
        }
        Hypot | Atan2 | Atan2D | Atan2Pi | BesselJn | BesselYn => unreachable!("{function:?} has two arguments"),
    };
    // A function that takes zero to zero keeps its sign.
    Ok(if real.is_zero() && result.is_zero() { real } else { result.round(kind) })
}

fn complex_function(function: Math, (re, im): (Real, Real), kind: Kind) -> Fold<(Real, Real)> {
    // The circular functions are the hyperbolic ones turned by a right angle: f(z) = -i g(iz).
    let turned = |hyperbolic| complex_function(hyperbolic, (-im, re), kind).map(|(re, im)| (im, -re));
    match function {
        Math::Sin => return turned(Math::Sinh),
        Math::Tan => return turned(Math::Tanh),
        Math::Atan => return turned(Math::Atanh),
        Math::Cos => return complex_function(Math::Cosh, (-im, re), kind),
        Math::Asinh => return turned(Math::Asin),
        // Each function commutes with conjugation, which puts a negative zero on its side of a cut.
        _ if im.is_negative() => return complex_function(function, (re, -im), kind).map(|(re, im)| (re, -im)),
        _ => {}
    }
    Ok(upper_half_plane(function, &precise_complex((re, im))?)?.round(kind))
}

/// The inverse functions follow Kahan, "Branch cuts for complex elementary functions".
fn upper_half_plane(function: Math, z: &Complex) -> Fold<Complex> {
    let Complex { re: x, im: y } = z;
    let sinh = || Complex { re: x.sinh() * y.cos(), im: x.cosh() * y.sin() };
    let cosh = || Complex { re: x.cosh() * y.cos(), im: x.sinh() * y.sin() };
    let one_plus = Complex { re: number(1) + x, im: y.clone() };
    let one_minus = Complex { re: number(1) - x, im: -y.clone() };
    Ok(match function {
        Math::Sqrt => z.sqrt(false),
        Math::Exp => z.exp(),
        Math::Log => z.ln(),
        Math::Sinh => sinh(),
        Math::Cosh => cosh(),
        Math::Tanh => sinh().over(&cosh()),
        Math::Cotan => {
            let sin = Complex { re: x.sin() * y.cosh(), im: x.cos() * y.sinh() };
            Complex { re: x.cos() * y.cosh(), im: -x.sin() * y.sinh() }.over(&sin)
        }
        Math::Asin | Math::Acos | Math::Acosh => {
            let (minus, plus) = (one_minus.sqrt(true), one_plus.sqrt(false));
            let stretch = (minus.re.clone() * &plus.im - minus.im.clone() * &plus.re).asinh();
            let angle = minus.re.atan2(&plus.re) * number(2);
            match function {
                Math::Asin => Complex { re: x.atan2(&minus.times(&plus).re), im: stretch },
                Math::Acos => Complex { re: angle, im: -stretch },
                _ => Complex { re: stretch, im: angle },
            }
        }
        Math::Atanh => {
            let re = (x.clone() * number(2) / (number(1) + x.square() + y.square())).atanh() / number(2);
            Complex { re, im: (y.clone() * number(2)).atan2(&(number(1) - x.square() - y.square())) / number(2) }
        }
        _ => return Err(Stop::NotConstant),
    })
}
