//! The numeric functions, and those that take a real apart by the model of F2018 16.4.

use hir::{Numeric, Type};
use ir::{Binary, Expr, Math, Relation, Ty, Unary};

use super::Arguments;
use super::math::call;
use crate::Lowerer;
use crate::emit::{INT, int};
use crate::real::{self, complex, number, real};
use crate::view::{Element, Operand, View, fits_register, register_ty};

pub fn abs(x: &Expr) -> Expr {
    x.clone().unary(Unary::Abs)
}

pub fn is_finite(x: &Expr, kind: u8) -> Expr {
    abs(x).compare(Relation::LessEqual, real::huge(kind))
}

pub fn is_nan(x: &Expr) -> Expr {
    x.clone().differs(x.clone())
}

impl<'a> Lowerer<'a> {
    pub(super) fn numeric(&mut self, expr: &'a hir::Expr, function: Numeric, arguments: Arguments<'a>) -> Operand<'a> {
        use Numeric::*;
        let first = arguments.at(0);
        match function {
            Merge => return self.merge(arguments),
            Max | Min if first.ty.is_character() => return self.extreme_string(function == Max, arguments).into(),
            _ => {}
        }
        let (x, ty, result) = (self.held(first), register_ty(first.ty), register_ty(expr.ty));
        let kind = first.ty.kind().expect("it is numeric");
        let zero = number(0, ty);
        let second = |this: &mut Self| this.held(arguments.at(1));
        Operand::Scalar(match function {
            Abs => abs(&x),
            Aimag => x.unary(Unary::ImaginaryPart),
            Conjg => real::conjugate(x),
            Cmplx => complex(x, self.optional(arguments.get(1), ty, zero)),
            Aint => call(Math::Trunc, [x]),
            Anint | Nint => call(Math::Round, [x]),
            Ceiling | Floor => {
                // Baseline x86-64 has no rounding instruction, and this needs none.
                let truncated = self.hold(self.convert(result, x.clone()));
                let back = self.convert(ty, truncated.clone());
                if function == Floor {
                    truncated - self.convert(result, x.less(back))
                } else {
                    truncated + self.convert(result, back.less(x))
                }
            }
            Dim => {
                let y = second(self);
                x.clone().compare(Relation::LessEqual, y.clone()).select(zero, x - y)
            }
            Mod if matches!(first.ty, Type::Unsigned(_)) => {
                let p = second(self);
                x.clone() - self.divide_unsigned(x, p.clone(), kind) * p
            }
            Mod | Modulo => {
                let p = second(self);
                self.remainder(x, p, function == Modulo)
            }
            Sign => {
                let y = second(self);
                match ty {
                    Ty::Real(_) if self.options.runtime.sign_zero => call(Math::CopySign, [x, self.convert(ty, y)]),
                    _ => y.clone().less(number(0, self.type_of(&y))).select(abs(&x).unary(Unary::Negate), abs(&x)),
                }
            }
            Max | Min => {
                let operator = if function == Max { Binary::Max } else { Binary::Min };
                let first_two = x.clone().binary(operator, second(self));
                let others = arguments.given().skip(2);
                others.fold(first_two, |best, other| best.binary(operator, self.optional(Some(other), ty, x.clone())))
            }
            Exponent => {
                let exponent = self.exponent(&x, kind);
                is_finite(&x, kind).select(exponent, int(i32::MAX.into()))
            }
            Fraction => self.with_exponent(&x, int(0), kind),
            Nearest => {
                let direction = second(self);
                let is_down = direction.clone().less(number(0, self.type_of(&direction)));
                call(Math::NextAfter, [x, is_down.select(real(f64::NEG_INFINITY, kind), real(f64::INFINITY, kind))])
            }
            RrSpacing => abs(&self.with_exponent(&x, int(real::digits(kind).into()), kind)),
            Scale | SetExponent => {
                let power =
                    self.saturated_index(arguments.at(1)).max(Expr::index(-(1 << 20))).min(Expr::index(1 << 20));
                let power = self.convert(INT, power);
                if function == Scale { call(Math::Scalbn, [power, x]) } else { self.with_exponent(&x, power, kind) }
            }
            Spacing => {
                let unit =
                    call(Math::Scalbn, [self.exponent(&x, kind) - int(real::digits(kind).into()), real(1.0, kind)]);
                let spacing = x.clone().equals(zero).select(real::tiny(kind), unit.max(real::tiny(kind)));
                is_finite(&x, kind).select(spacing, real(f64::NAN, kind))
            }
            OutOfRange => self.out_of_range(x, arguments),
            Merge => unreachable!("handled above"),
        })
    }

    fn remainder(&mut self, a: Expr, p: Expr, has_sign_of_divisor: bool) -> Expr {
        let ty = self.type_of(&a);
        let zero = number(0, ty);
        let positive = p.as_int().filter(|&p| p > 0 && has_sign_of_divisor);
        if let Some(power) = positive.filter(|p| p.count_ones() == 1) {
            return a.binary(Binary::And, Expr::Int(power - 1, ty));
        }
        let rest =
            if let Ty::Int(_) = ty { a.binary(Binary::Remainder, p.clone()) } else { call(Math::Fmod, [a, p.clone()]) };
        if !has_sign_of_divisor {
            return rest;
        }
        let rest = self.hold(rest);
        if positive.is_some() {
            return rest.clone() + rest.less(zero.clone()).select(p, zero);
        }
        let signs_differ = rest.clone().less(zero.clone()).binary(Binary::Xor, p.clone().less(zero.clone()));
        let exact = if let Ty::Int(_) = ty { zero.clone() } else { call(Math::CopySign, [zero.clone(), p.clone()]) };
        rest.clone().equals(zero).select(exact, signs_differ.select(rest.clone() + p, rest))
    }

    /// 0 for zero and for what is not finite.
    fn exponent(&mut self, x: &Expr, kind: u8) -> Expr {
        let is_ordinary = is_finite(x, kind).and(x.clone().differs(real(0.0, kind)));
        let power = call(Math::Logb, [is_ordinary.select(x.clone(), real(0.5, kind))]);
        self.hold(self.convert(INT, power) + int(1))
    }

    fn with_exponent(&mut self, x: &Expr, exponent: Expr, kind: u8) -> Expr {
        let scaled = call(Math::Scalbn, [exponent - self.exponent(x, kind), x.clone()]);
        is_finite(x, kind).select(scaled, real(f64::NAN, kind))
    }

    fn whole_for_range(&mut self, x: Expr, arguments: Arguments<'a>) -> Expr {
        let rounds = self.optional(arguments.get(2), Ty::Bool, Expr::bool(false));
        self.hold(rounds.select(call(Math::Round, [x.clone()]), call(Math::Trunc, [x])))
    }

    fn out_of_range(&mut self, x: Expr, arguments: Arguments<'a>) -> Expr {
        let (own, mold) = (arguments.at(0).ty, arguments.at(1).ty);
        match (self.type_of(&x), mold) {
            (Ty::Real(_), Type::Unsigned(_)) => {
                let whole = self.whole_for_range(x, arguments);
                self.is_beyond_unsigned(whole, own, mold)
            }
            _ if matches!(own, Type::Unsigned(_)) || matches!(mold, Type::Unsigned(_)) => {
                self.is_beyond_unsigned(x, own, mold)
            }
            (from @ Ty::Int(_), Type::Integer(kind)) => {
                self.convert(from, self.convert(Ty::Int(kind), x.clone())).differs(x)
            }
            (Ty::Real(from), Type::Integer(kind)) => {
                let whole = self.whole_for_range(x, arguments);
                let limit = real::power_of_two(8 * i32::from(kind) - 1, from);
                !limit.clone().unary(Unary::Negate).compare(Relation::LessEqual, whole.clone()).and(whole.less(limit))
            }
            (Ty::Real(from), Type::Real(kind)) => {
                is_finite(&x, from).and(!is_finite(&self.convert(Ty::Real(kind), x), kind))
            }
            _ => Expr::bool(false),
        }
    }

    fn merge(&mut self, arguments: Arguments<'a>) -> Operand<'a> {
        let [yes, no, mask] = [0, 1, 2].map(|index| arguments.at(index));
        if fits_register(yes.ty) {
            // Programs guard an absent or unallocated operand with the mask, and gfortran lets them.
            let is_guarded = |expr: &hir::Expr| self.is_worth_skipping(expr);
            if (is_guarded(yes) || is_guarded(no)) && !self.is_impure(yes) && !self.is_impure(no) {
                let mask = self.scalar(mask);
                return Operand::Scalar(self.choose(
                    mask,
                    register_ty(yes.ty),
                    |this| this.scalar(yes),
                    |this| this.scalar(no),
                ));
            }
            let (yes, no) = (self.scalar(yes), self.scalar(no));
            return Operand::Scalar(self.scalar(mask).select(yes, no));
        }
        let (yes, no, mask) = (self.view(yes), self.view(no), self.held(mask));
        if yes.ty().is_character() {
            self.check_bound(
                yes.length(),
                Relation::Equal,
                no.length(),
                "Unequal character lengths ({}/{}) in MERGE intrinsic",
            );
        }
        self.one_of(&yes.element, mask, |_| yes.clone().into(), |_| no.into())
    }

    fn extreme_string(&mut self, is_max: bool, arguments: Arguments<'a>) -> View<'a> {
        let strings: Vec<_> =
            arguments.given().map(|argument| (self.view(argument), self.is_present(argument))).collect();
        let lengths = strings.iter().map(|(string, presence)| presence.clone().select(string.length(), Expr::ZERO));
        let length = lengths.fold(Expr::ZERO, Expr::max);
        let best = self.scalar_temporary(Element::string(arguments.at(0).ty, length));
        self.store_string(&best, &strings[0].0);
        for (string, presence) in &strings[1..] {
            self.when(presence.clone(), |this| {
                let is_better =
                    this.compare_strings(if is_max { Relation::Greater } else { Relation::Less }, string, &best);
                this.when(is_better, |this| this.store_string(&best, string));
            });
        }
        best
    }
}
