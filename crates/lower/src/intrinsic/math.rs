//! The mathematical functions.

use abi::entry;
use hir::{Math as Function, Type};
use ir::{Expr, Math, Relation, Ty, Unary};

use super::Arguments;
use crate::Lowerer;
use crate::emit::INT;
use crate::real::{degrees_per_radian, number, pi, radians_per_degree, real};

pub fn call(function: Math, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::Math(function, operands.into())
}

fn library_function(function: Function) -> Math {
    use Function::*;
    match function {
        Sqrt => Math::Sqrt,
        Exp => Math::Exp,
        Log => Math::Log,
        Log10 => Math::Log10,
        Hypot => Math::Hypot,
        Sin => Math::Sin,
        Cos => Math::Cos,
        Tan | Cotan => Math::Tan,
        Asin | AsinD | AsinPi => Math::Asin,
        Acos | AcosD | AcosPi => Math::Acos,
        Atan | AtanD | AtanPi => Math::Atan,
        Atan2 | Atan2D | Atan2Pi => Math::Atan2,
        Sinh => Math::Sinh,
        Cosh => Math::Cosh,
        Tanh => Math::Tanh,
        Asinh => Math::Asinh,
        Acosh => Math::Acosh,
        Atanh => Math::Atanh,
        Erf => Math::Erf,
        Erfc => Math::Erfc,
        Gamma => Math::Tgamma,
        LogGamma => Math::Lgamma,
        BesselJ0 => Math::J0,
        BesselJ1 => Math::J1,
        BesselJn => Math::Jn,
        BesselY0 => Math::Y0,
        BesselY1 => Math::Y1,
        BesselYn => Math::Yn,
        SinD | CosD | TanD | CotanD | SinPi | CosPi | TanPi | ErfcScaled => {
            unreachable!("the C library has no {function:?}")
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn math(&mut self, function: Function, arguments: Arguments<'a>) -> Expr {
        use Function::*;
        let ty = arguments.given().last().expect("a function has an argument").ty;
        let kind = ty.kind().expect("it is real or complex");
        let mut operands: Vec<_> = arguments.given().map(|argument| self.scalar(argument)).collect();
        match function {
            SinD | CosD | TanD | CotanD | SinPi | CosPi | TanPi => {
                let is_degrees = matches!(function, SinD | CosD | TanD | CotanD);
                let (sine, cosine) = self.sine_and_cosine(operands.remove(0), is_degrees, kind);
                match function {
                    SinD | SinPi => sine,
                    CosD | CosPi => cosine,
                    CotanD => cosine.divide(sine),
                    _ => sine.divide(cosine),
                }
            }
            ErfcScaled => self.erfc_scaled(operands.remove(0), kind),
            Cotan => number(1, self.type_of(&operands[0])).divide(call(Math::Tan, operands)),
            AsinD | AcosD | AtanD | Atan2D => call(library_function(function), operands) * degrees_per_radian(kind),
            AsinPi | AcosPi | AtanPi | Atan2Pi => call(library_function(function), operands).divide(pi(kind)),
            BesselJn | BesselYn => {
                call(library_function(function), [self.convert(INT, operands.remove(0)), operands.remove(0)])
            }
            _ => call(library_function(function), operands),
        }
    }

    /// Of an angle in degrees or in half turns. The angle is reduced exactly, so right angles give exact results.
    fn sine_and_cosine(&mut self, angle: Expr, is_degrees: bool, kind: u8) -> (Expr, Expr) {
        let (quarter, to_radians) = if is_degrees { (90.0, radians_per_degree(kind)) } else { (0.5, pi(kind)) };
        let constant = |value| real(value, kind);
        let angle = self.hold(call(Math::Fmod, [angle, constant(4.0 * quarter)]));
        let quarters = self.hold(call(Math::Round, [angle.clone().divide(constant(quarter))]));
        let rest = self.hold(angle.clone() - quarters.clone() * constant(quarter));
        let radians = self.hold(rest.clone() * to_radians);
        let (mut sine, mut cosine) = (call(Math::Sin, [radians.clone()]), call(Math::Cos, [radians]));
        let is_at = |size| rest.clone().unary(Unary::Abs).equals(constant(size));
        let signed = |magnitude| call(Math::CopySign, [magnitude, rest.clone()]);
        if is_degrees {
            sine = is_at(30.0).select(signed(constant(0.5)), sine);
        }
        let root_half = call(Math::Sqrt, [constant(0.5)]);
        sine = self.hold(is_at(quarter / 2.0).select(signed(root_half.clone()), sine));
        cosine = self.hold(is_at(quarter / 2.0).select(root_half, cosine));
        let quarters = self.hold(call(Math::Fmod, [quarters + constant(4.0), constant(4.0)]));
        // Subtracting from zero keeps an exact zero positive.
        let negated = |value: &Expr| constant(0.0) - value.clone();
        let by_quadrant = |values: [Expr; 4]| {
            let [first, others @ ..] = values;
            (1..).zip(others).fold(first, |other, (quadrant, value)| {
                quarters.clone().equals(constant(quadrant.into())).select(value, other)
            })
        };
        let rotated_sine = self.hold(by_quadrant([sine.clone(), cosine.clone(), negated(&sine), negated(&cosine)]));
        let is_zero = rotated_sine.clone().compare(Relation::Equal, constant(0.0));
        let rotated_sine = is_zero.select(call(Math::CopySign, [constant(0.0), angle]), rotated_sine);
        (rotated_sine, by_quadrant([cosine.clone(), negated(&sine), negated(&cosine), sine + constant(0.0)]))
    }

    fn erfc_scaled(&mut self, x: Expr, kind: u8) -> Expr {
        match kind {
            4 => self.runtime(entry::ERFC_SCALED_4, [x]),
            8 => self.runtime(entry::ERFC_SCALED_8, [x]),
            _ => {
                let (argument, result) =
                    (self.cell(x), self.scalar_temporary(self.plain_element(Type::Real(kind))).place);
                let entry = if kind == 10 { entry::ERFC_SCALED_10 } else { entry::ERFC_SCALED_16 };
                self.runtime(entry, [result.clone().address(), argument.address()]);
                debug_assert_eq!(result.ty, Ty::Real(kind));
                result.load()
            }
        }
    }
}
