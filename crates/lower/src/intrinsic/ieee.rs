//! The elemental functions of `ieee_arithmetic` (F2018 17.11). Those that classify work on the bits, so that they
//! signal nothing and hold under `-ffast-math`.

use fold::{Real, model};
use hir::Ieee;
use ir::{Binary, Conversion, Expr, Math, Place, Relation, Ty};

use super::Arguments;
use super::math::call;
use super::numeric::abs;
use crate::Lowerer;
use crate::emit::{INT, int};
use crate::real::{self, real};
use crate::view::{Operand, register_ty};

/// The values of IEEE_CLASS_TYPE. Each positive class is as far above the middle as its negative one is below.
const SIGNALING_NAN: i128 = 1;
const QUIET_NAN: i128 = 2;
const NEGATIVE_INFINITY: i128 = 3;
const POSITIVE_ZERO: i128 = 7;
const POSITIVE_SUBNORMAL: i128 = 8;
const POSITIVE_NORMAL: i128 = 9;
const POSITIVE_INFINITY: i128 = 10;

/// The values of IEEE_ROUND_TYPE, with the function that rounds in each way.
const ROUNDINGS: [(i128, Math); 5] =
    [(1, Math::Floor), (2, Math::RoundEven), (3, Math::Trunc), (4, Math::Ceil), (5, Math::Round)];

/// A real as its sign and the rest of its bits, which order as the magnitudes do.
struct Encoding {
    is_negative: Expr,
    magnitude: Expr,
    kind: u8,
    ty: Ty,
}

impl Encoding {
    fn bits(&self, constant: Real) -> Expr {
        Expr::Int(constant.bits as i128, self.ty)
    }

    fn is_below(&self, constant: Real) -> Expr {
        self.magnitude.clone().less(self.bits(constant))
    }

    fn is_zero(&self) -> Expr {
        self.magnitude.clone().equals(Expr::Int(0, self.ty))
    }

    fn is_finite(&self) -> Expr {
        self.is_below(Real::infinity(self.kind))
    }

    fn is_nan(&self) -> Expr {
        self.bits(Real::infinity(self.kind)).less(self.magnitude.clone())
    }

    fn class(&self) -> Expr {
        let finite = self.is_below(Real::tiny(self.kind)).select(int(POSITIVE_SUBNORMAL), int(POSITIVE_NORMAL));
        let positive =
            self.is_finite().select(self.is_zero().select(int(POSITIVE_ZERO), finite), int(POSITIVE_INFINITY));
        let number =
            self.is_negative.clone().select(int(NEGATIVE_INFINITY + POSITIVE_INFINITY) - positive.clone(), positive);
        self.is_nan().select(self.is_below(Real::nan(self.kind)).select(int(SIGNALING_NAN), int(QUIET_NAN)), number)
    }
}

impl<'a> Lowerer<'a> {
    fn encoding(&mut self, x: &Expr) -> Encoding {
        let Ty::Real(kind) = self.type_of(x) else { unreachable!("the argument is real") };
        let ty = Ty::Int(Ty::Real(kind).scalar_size() as u8);
        let (bits, sign) = (self.hold(self.convert_by(Conversion::Bits, ty, x.clone())), model::bit_size(kind) - 1);
        let sign_bit = bits.clone().binary(Binary::ShiftRightLogical, Expr::Int(sign.into(), ty)).and(Expr::Int(1, ty));
        let magnitude = self.hold(bits.and(Expr::Int(((1_u128 << sign) - 1) as i128, ty)));
        Encoding { is_negative: self.hold(sign_bit.differs(Expr::Int(0, ty))), magnitude, kind, ty }
    }

    /// An integer that orders as `x` does, unless that is a NaN.
    fn ordering(&mut self, x: &Expr) -> Expr {
        let Encoding { is_negative, magnitude, .. } = self.encoding(x);
        is_negative.select(magnitude.clone().unary(ir::Unary::Negate), magnitude)
    }

    /// The number in a class or a rounding mode.
    fn ieee_code(&mut self, argument: &'a hir::Expr) -> Expr {
        let place = self.view(argument).place;
        self.hold(Place { ty: INT, ..place }.load())
    }

    pub(super) fn ieee(&mut self, expr: &'a hir::Expr, function: Ieee, arguments: Arguments<'a>) -> Operand<'a> {
        use Ieee::*;
        let kind = arguments.at(0).ty.kind().expect("the argument is real");
        if function == Value {
            let class = self.ieee_code(arguments.at(1));
            return Operand::Scalar(value_of_class(class, kind));
        }
        let x = self.held(arguments.at(0));
        let operand = |this: &mut Self, index, ty| {
            let value = this.scalar(arguments.at(index));
            this.hold(this.convert(ty, value))
        };
        let ty = Ty::Real(kind);
        Operand::Scalar(match function {
            Class => {
                let (class, result) = (self.encoding(&x).class(), self.scalar_temporary(self.plain_element(expr.ty)));
                self.store(Place { ty: INT, ..result.place.clone() }, class);
                return result.into();
            }
            IsFinite => self.encoding(&x).is_finite(),
            IsNan => self.encoding(&x).is_nan(),
            Signbit => self.encoding(&x).is_negative,
            IsNegative => {
                let encoding = self.encoding(&x);
                (!encoding.is_nan()).and(encoding.is_negative)
            }
            IsNormal => {
                let encoding = self.encoding(&x);
                encoding.is_zero().or(encoding.is_finite().and(!encoding.is_below(Real::tiny(kind))))
            }
            Signaling(relation) => {
                let y = self.held(arguments.at(1));
                let is_unordered = self.encoding(&x).is_nan().or(self.encoding(&y).is_nan());
                self.runtime(abi::entry::SIGNAL_INVALID, [is_unordered]);
                x.compare(crate::expr::relation(relation), y)
            }
            Quiet(relation) => {
                let y = self.held(arguments.at(1));
                let is_unordered = self.encoding(&x).is_nan().or(self.encoding(&y).is_nan());
                // Equality is the comparison that signals for a signaling NaN alone. The others go by the bits.
                match crate::expr::relation(relation) {
                    relation @ (Relation::Equal | Relation::NotEqual) => x.compare(relation, y),
                    relation => {
                        let is_signaling =
                            |encoding: Encoding| encoding.is_nan().and(encoding.is_below(Real::nan(kind)));
                        let signals = is_signaling(self.encoding(&x)).or(is_signaling(self.encoding(&y)));
                        self.when(signals, |this| drop(this.runtime(abi::entry::SIGNAL_INVALID, [Expr::bool(true)])));
                        (!is_unordered).and(self.ordering(&x).compare(relation, self.ordering(&y)))
                    }
                }
            }
            Unordered => {
                let y = self.held(arguments.at(1));
                self.encoding(&x).is_nan().or(self.encoding(&y).is_nan())
            }
            CopySign => {
                let y = self.held(arguments.at(1));
                call(Math::CopySign, [x, self.encoding(&y).is_negative.select(real(-1.0, kind), real(1.0, kind))])
            }
            Fma => call(Math::Fma, [x, operand(self, 1, ty), operand(self, 2, ty)]),
            Logb => call(Math::Logb, [x]),
            Rem => {
                let wide = register_ty(expr.ty);
                call(Math::Remainder, [self.convert(wide, x), operand(self, 1, wide)])
            }
            Rint => {
                let current = call(Math::Rint, [x.clone()]);
                let Some(mode) = arguments.get(1) else { return Operand::Scalar(current) };
                let mode = self.choose(self.is_present(mode), INT, |this| this.ieee_code(mode), |_| int(0));
                ROUNDINGS.into_iter().fold(current, |other, (code, rounding)| {
                    mode.clone().equals(int(code)).select(call(rounding, [x.clone()]), other)
                })
            }
            NextAfter => {
                let y = self.held(arguments.at(1));
                let widest = Ty::Real(kind.max(arguments.at(1).ty.kind().expect("the argument is real")));
                let (from, to) = (self.convert(widest, x.clone()), self.convert(widest, y.clone()));
                let down = to.clone().less(from.clone()).select(real(f64::NEG_INFINITY, kind), x.clone());
                let toward = from.less(to).select(real(f64::INFINITY, kind), down);
                call(Math::NextAfter, [x, self.encoding(&y).is_nan().select(real(f64::NAN, kind), toward)])
            }
            NextUp => call(Math::NextAfter, [x, real(f64::INFINITY, kind)]),
            NextDown => call(Math::NextAfter, [x, real(f64::NEG_INFINITY, kind)]),
            Max | Min | MaxMag | MinMag | MaxNum | MinNum | MaxNumMag | MinNumMag => {
                let y = operand(self, 1, ty);
                let (first, second) = (self.encoding(&x), self.encoding(&y));
                let is_greater =
                    y.clone().less(x.clone()).or(x.clone().equals(y.clone()).and(second.is_negative.clone()));
                let is_greater = match function {
                    MaxMag | MinMag | MaxNumMag | MinNumMag => {
                        abs(&x).equals(abs(&y)).select(is_greater, abs(&x).compare(Relation::Greater, abs(&y)))
                    }
                    _ => is_greater,
                };
                let takes_x =
                    if matches!(function, Max | MaxMag | MaxNum | MaxNumMag) { is_greater } else { !is_greater };
                let (forces_x, forces_y) = match function {
                    Max | Min | MaxMag | MinMag => (first.is_nan(), second.is_nan()),
                    _ => (second.is_nan(), first.is_nan()),
                };
                forces_x.or(takes_x.and(!forces_y)).select(x, y)
            }
            Value => unreachable!("handled above"),
        })
    }
}

fn value_of_class(class: Expr, kind: u8) -> Expr {
    let subnormal = Real::tiny(kind).scale(-1);
    let positives = [Real::from_integer(0, kind), subnormal, Real::from_integer(42, kind), Real::infinity(kind)];
    let negatives = positives.into_iter().rev().map(|value| -value);
    let values = [Real::signaling_nan(kind), Real::nan(kind)].into_iter().chain(negatives).chain(positives);
    (SIGNALING_NAN..)
        .zip(values.map(real::constant))
        .fold(real(0.0, kind), |other, (code, value)| class.clone().equals(int(code)).select(value, other))
}
