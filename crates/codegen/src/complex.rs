//! Complex arithmetic, on the parts.

use ir::{Binary, Math, Relation, Ty, Unary};

use crate::function::Writer;
use crate::operand::Value;

fn parts(kind: u8, value: Value<'_>) -> [Value<'_>; 2] {
    [value.first, value.second].map(|part| Value::new(Ty::Real(kind), part))
}

impl<'a> Writer<'a, '_> {
    pub fn complex_unary(&mut self, operator: Unary, kind: u8, operand: Value<'a>) -> Value<'a> {
        let [real, imaginary] = parts(kind, operand);
        match operator {
            Unary::RealPart => real,
            Unary::ImaginaryPart => imaginary,
            Unary::Abs => self.math(Math::Hypot, &[real, imaginary]),
            Unary::Negate => Value::complex(kind, value!(self, "fneg {real}"), value!(self, "fneg {imaginary}")),
            _ => unreachable!("{operator:?} of a complex number"),
        }
    }

    pub fn complex_binary(&mut self, operator: Binary, kind: u8, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let ([a, b], [c, d]) = (parts(kind, left), parts(kind, right));
        let (real, imaginary) = match operator {
            Binary::Add | Binary::AddInAnyOrder | Binary::Subtract => {
                (self.binary(operator, a, c), self.binary(operator, b, d))
            }
            Binary::Multiply | Binary::MultiplyInAnyOrder => {
                let [ac, bd, ad, bc] =
                    [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| self.binary(Binary::Multiply, x, y));
                (self.binary(Binary::Subtract, ac, bd), self.binary(Binary::Add, ad, bc))
            }
            Binary::Divide => self.quotient([a, b], [c, d]),
            _ => unreachable!("{operator:?} of complex numbers"),
        };
        Value::complex(kind, real.first, imaginary.first)
    }

    /// Smith's method, which scales by the larger part of the divisor. Its two cases differ only in which part plays
    /// which role, so they need no branch.
    fn quotient(&mut self, [a, b]: [Value<'a>; 2], [c, d]: [Value<'a>; 2]) -> (Value<'a>, Value<'a>) {
        let [c_size, d_size] = [c, d].map(|part| Value::new(part.ty, self.intrinsic("fabs", "", &[part])));
        let swaps = self.compare(Relation::Less, c_size, d_size);
        let [large, small, first, second] = [(d, c), (c, d), (b, a), (a, b)].map(|(x, y)| self.select(swaps, x, y));
        let ratio = self.binary(Binary::Divide, small, large);
        let [small_scaled, first_scaled, second_scaled] =
            [small, first, second].map(|part| self.binary(Binary::Multiply, part, ratio));
        let divisor = self.binary(Binary::Add, large, small_scaled);
        let real = self.binary(Binary::Add, first, second_scaled);
        let (minuend, subtrahend) =
            (self.select(swaps, first_scaled, second), self.select(swaps, second, first_scaled));
        let imaginary = self.binary(Binary::Subtract, minuend, subtrahend);
        (self.binary(Binary::Divide, real, divisor), self.binary(Binary::Divide, imaginary, divisor))
    }
}
