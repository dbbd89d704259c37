//! The operations on GNU's UNSIGNED that differ from those on an integer with the same bits.

use fold::model;
use hir::Type;
use ir::{Binary, Expr, Relation, Ty};

use crate::Lowerer;
use crate::real::power_of_two;

const WIDEST: Ty = Ty::Int(16);

fn widest(value: i128) -> Expr {
    Expr::Int(value, WIDEST)
}

fn is_negative(bits: &Expr) -> Expr {
    bits.clone().less(widest(0))
}

impl Lowerer<'_> {
    /// The value in 128 bits, which are negative as an integer only for the upper half of the widest kind.
    fn zero_extended(&mut self, value: Expr, kind: u8) -> Expr {
        let mask = model::low_bits(model::bit_size(kind)).cast_signed();
        self.hold(self.convert(WIDEST, value).binary(Binary::And, widest(mask)))
    }

    /// A conversion to or from UNSIGNED. Between integers it keeps the low bits.
    pub fn convert_unsigned(&mut self, value: Expr, from: Type, to: Type) -> Expr {
        match (from, to) {
            (Type::Unsigned(own), Type::Real(kind) | Type::Complex(kind)) => {
                let bits = self.zero_extended(value, own);
                // The lowest bit is kept, so that halving does not change how the value rounds.
                let odd = bits.clone().binary(Binary::And, widest(1));
                let half = bits.clone().binary(Binary::ShiftRightLogical, widest(1)).binary(Binary::Or, odd);
                let doubled = self.convert(Ty::Real(kind), half) * power_of_two(1, kind);
                let real = is_negative(&bits).select(doubled, self.convert(Ty::Real(kind), bits));
                self.convert_number(real, to)
            }
            (Type::Unsigned(own), _) if to.kind() > Some(own) => {
                let bits = self.zero_extended(value, own);
                self.convert_number(bits, to)
            }
            (Type::Real(own) | Type::Complex(own), _) => {
                let real = self.convert_number(value, Type::Real(own));
                let (real, half) = (self.hold(real), power_of_two(127, own));
                let upper = self.convert(WIDEST, real.clone() - half.clone()).binary(Binary::Xor, widest(i128::MIN));
                let bits = real.clone().less(half).select(self.convert(WIDEST, real), upper);
                self.convert_number(bits, to)
            }
            _ => self.convert_number(value, to),
        }
    }

    pub fn divide_unsigned(&mut self, dividend: Expr, divisor: Expr, kind: u8) -> Expr {
        let (dividend, divisor) = (self.zero_extended(dividend, kind), self.zero_extended(divisor, kind));
        if kind < 16 {
            return self.convert(Ty::Int(kind), dividend.divide(divisor));
        }
        // Half the dividend is positive, and twice its quotient falls short by at most one.
        let half = dividend.clone().binary(Binary::ShiftRightLogical, widest(1));
        let estimate = half.divide(divisor.clone()).binary(Binary::ShiftLeft, widest(1));
        let estimate = self.hold(is_negative(&divisor).select(widest(0), estimate));
        let rest = dividend - estimate.clone() * divisor.clone();
        let [rest, divisor] = [rest, divisor].map(|bits| bits.binary(Binary::Xor, widest(i128::MIN)));
        estimate + self.convert(WIDEST, divisor.compare(Relation::LessEqual, rest))
    }

    /// A positive exponent that gives the same powers, which repeat every 2**126 in the widest kind.
    pub fn unsigned_exponent(&mut self, exponent: Expr, kind: u8) -> Expr {
        let bits = self.zero_extended(exponent, kind);
        let reduced = bits.clone().binary(Binary::And, widest(i128::MAX)).binary(Binary::Or, widest(1 << 126));
        is_negative(&bits).select(reduced, bits)
    }

    /// OUT_OF_RANGE, when either type is UNSIGNED. A real `value` has been rounded to a whole number.
    pub fn is_beyond_unsigned(&mut self, value: Expr, from: Type, to: Type) -> Expr {
        let (value, own) = (self.hold(value), from.kind().expect("it is a number"));
        let bits = 8 * to.kind().expect("it is a number") - u8::from(matches!(to, Type::Integer(_)));
        match (from, to) {
            (Type::Real(_), _) => {
                let is_negative = value.clone().less(crate::real::real(0.0, own));
                is_negative.or(!value.less(power_of_two(bits.into(), own)))
            }
            (_, Type::Real(kind)) => {
                !self.convert_unsigned(value, from, to).less(crate::real::real(f64::INFINITY, kind))
            }
            _ => {
                let is_signed = matches!(from, Type::Integer(_));
                let wide =
                    if is_signed { self.hold(self.convert(WIDEST, value)) } else { self.zero_extended(value, own) };
                let excess = widest(u128::MAX.unbounded_shl(bits.into()).cast_signed());
                is_negative(&wide).and(Expr::bool(is_signed)).or(wide.binary(Binary::And, excess).differs(widest(0)))
            }
        }
    }
}
