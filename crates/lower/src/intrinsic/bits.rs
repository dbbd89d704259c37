//! Bit manipulation (F2018 16.3).

use hir::Bits;
use ir::{Binary, Conversion, Expr, Relation, Ty, Unary};

use super::Arguments;
use crate::Lowerer;

/// Shifts of an integer type that are defined for every count from 0 to its width. Each count can be repeated.
#[derive(Clone, Copy)]
pub struct Word(pub Ty);

impl Word {
    fn constant(self, value: i128) -> Expr {
        Expr::Int(value, self.0)
    }

    /// One less than the width, which an integer of any kind can hold.
    fn top(self) -> Expr {
        self.constant(8 * i128::from(self.0.scalar_size()) - 1)
    }

    fn width(self) -> Expr {
        self.constant(8 * i128::from(self.0.scalar_size()))
    }

    fn shift(self, operator: Binary, value: Expr, count: Expr) -> Expr {
        let is_within = match count.as_int() {
            Some(count) => Expr::bool((0..8 * i128::from(self.0.scalar_size())).contains(&count)),
            None => count.clone().compare(Relation::UnsignedLessEqual, self.top()),
        };
        is_within.select(value.binary(operator, count), self.constant(0))
    }

    pub fn left(self, value: Expr, count: Expr) -> Expr {
        self.shift(Binary::ShiftLeft, value, count)
    }

    pub fn right(self, value: Expr, count: Expr) -> Expr {
        self.shift(Binary::ShiftRightLogical, value, count)
    }

    /// The lowest `count` bits.
    pub fn mask(self, count: Expr) -> Expr {
        !self.left(self.constant(-1), count)
    }

    pub fn field(self, value: Expr, position: Expr, length: Expr) -> Expr {
        self.right(value, position).and(self.mask(length))
    }
}

/// The bits of `yes` where the mask has a one, and of `no` elsewhere. The mask can be repeated.
pub fn merge_bits(yes: Expr, no: Expr, mask: Expr) -> Expr {
    yes.and(mask.clone()).or(no.and(!mask))
}

impl<'a> Lowerer<'a> {
    /// `result` is the type of the function's result.
    pub(super) fn bits(&mut self, function: Bits, arguments: Arguments<'a>, result: Ty) -> Expr {
        use Bits::*;
        let i = self.held(arguments.at(0));
        let word = Word(if matches!(function, MaskL | MaskR) { result } else { self.type_of(&i) });
        let width = 8 * word.0.scalar_size() as i64;
        let counts: &[_] = match function {
            Btest | Ibclr | Ibset => &[(1, "POS", 0, width - 1)],

            Ishft | Ishftc => &[(1, "SHIFT", -width, width)],
            ShiftL | ShiftR | ShiftA => &[(1, "SHIFT", 0, width)],
            DshiftL | DshiftR => &[(2, "SHIFT", 0, width)],
            _ => &[],
        };
        let operand = |this: &mut Self, index| {
            let value = this.held(arguments.at(index));
            for &(_, name, least, greatest) in counts.iter().filter(|(position, ..)| *position == index) {
                this.check_bit_count(function, name, &value, [least, greatest]);
            }
            this.hold(this.convert(word.0, value))
        };
        let (zero, one) = (word.constant(0), word.constant(1));
        match function {
            Not => !i,
            Iand | Ior | Ieor => i.binary(bitwise_operator(function), operand(self, 1)),
            Btest => word.right(i, operand(self, 1)).and(one).differs(zero),
            Ibclr => i.and(!word.left(one, operand(self, 1))),
            Ibset => i.or(word.left(one, operand(self, 1))),
            Ibits => {
                let [position, length] = [1, 2].map(|index| self.held(arguments.at(index)));
                self.check_bit_field(function, "POS", [&position, &length], width);
                let [position, length] = [position, length].map(|value| self.hold(self.convert(word.0, value)));
                word.field(i, position, length)
            }
            MergeBits => merge_bits(i, operand(self, 1), operand(self, 2)),
            Ishft => {
                let count = operand(self, 1);
                let back = self.hold(count.clone().unary(Unary::Negate));
                count.clone().less(zero).select(word.right(i.clone(), back), word.left(i, count))
            }
            Ishftc => {
                let (count, size) = (operand(self, 1), self.optional(arguments.get(2), word.0, word.width()));
                if arguments.get(2).is_some() {
                    self.check_bit_count(function, "SIZE", &size, [1, width]);
                }
                let left = self.hold(count.clone().less(zero).select(count.clone() + size.clone(), count));
                let (right, mask) = (self.hold(size.clone() - left.clone()), self.hold(word.mask(size)));
                let field = self.hold(i.clone().and(mask.clone()));
                merge_bits(word.left(field.clone(), left).or(word.right(field, right)), i, mask)
            }
            ShiftL => word.left(i, operand(self, 1)),
            ShiftR => word.right(i, operand(self, 1)),
            ShiftA => i.binary(Binary::ShiftRightArithmetic, operand(self, 1).min(word.top())),
            DshiftL | DshiftR => {
                let (j, count) = (operand(self, 1), operand(self, 2));
                let rest = self.hold(word.width() - count.clone());
                let (left, right) = if function == DshiftL { (count, rest) } else { (rest, count) };
                word.left(i, left).or(word.right(j, right))
            }
            MaskL => !word.right(word.constant(-1), self.hold(self.convert(word.0, i))),
            MaskR => word.mask(self.hold(self.convert(word.0, i))),
            Leadz => i.unary(Unary::LeadingZeros),
            Trailz => i.unary(Unary::TrailingZeros),
            Popcnt => i.unary(Unary::CountOnes),
            Poppar => i.unary(Unary::CountOnes).and(one),
            Bge | Bgt | Ble | Blt => {
                let j = self.scalar(arguments.at(1));
                let wider = [word.0, self.type_of(&j)].into_iter().max_by_key(|ty| ty.scalar_size()).unwrap_or(word.0);
                let [i, j] = [i, j].map(|value| self.convert_by(Conversion::Unsigned, wider, value));
                let (low, high) = if matches!(function, Ble | Blt) { (i, j) } else { (j, i) };
                low.compare(
                    if matches!(function, Bge | Ble) { Relation::UnsignedLessEqual } else { Relation::UnsignedLess },
                    high,
                )
            }
        }
    }
}

pub fn bitwise_operator(function: Bits) -> Binary {
    match function {
        Bits::Iand => Binary::And,
        Bits::Ior => Binary::Or,
        Bits::Ieor => Binary::Xor,
        _ => unreachable!("{function:?} is no operator"),
    }
}
