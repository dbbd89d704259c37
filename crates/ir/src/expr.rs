//! Scalar expressions.

use crate::*;

/// Integers, reals and complex numbers hold their Fortran kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A condition: one byte in memory. A LOGICAL is an `Int` in memory and a `Bool` in expressions.
    Bool,
    Int(u8),
    Real(u8),
    Complex(u8),
    Ptr,
    Record(RecordId),
}

/// The type of indices and sizes.
pub const INDEX: Ty = Ty::Int(8);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// An `Int`, a `Bool`, or the null `Ptr`.
    Int(i128, Ty),
    /// The bits of a real of this kind.
    Real(u128, u8),
    Value(ValueId),
    /// Addresses.
    Slot(SlotId),
    Global(GlobalId),
    Function(FunctionId),
    /// The address of an array's elements, contiguous and in array element order. Array form only.
    Storage(ArrayId),
    Load(Box<Place>),
    Address(Box<Place>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// Reals compare as in IEEE: only `NotEqual` holds for a NaN. Complex numbers and pointers compare for equality.
    Compare(Relation, Box<[Expr; 2]>),
    Convert(Conversion, Ty, Box<Expr>),
    /// Condition, then the two choices. Both may be evaluated.
    Select(Box<[Expr; 3]>),
    Math(Math, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    /// Of a `Bool`, or of every bit.
    Not,
    /// Of a complex number it is real.
    Abs,
    RealPart,
    ImaginaryPart,
    /// Its operand, which no reassociation may reach into.
    Parentheses,
    CountOnes,
    /// Of zero, both are the width.
    LeadingZeros,
    TrailingZeros,
}

/// Both operands have one type, but where it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Integer overflow does not happen, unless the options say that it wraps.
    Add,
    Subtract,
    Multiply,
    /// A step of a reduction: such steps may be regrouped among themselves.
    AddInAnyOrder,
    MultiplyInAnyOrder,
    /// Rounds an integer toward zero. A complex quotient avoids needless overflow.
    Divide,
    /// Of integers; it has the sign of the dividend.
    Remainder,
    /// An integer, real or complex base, with an integer exponent of any kind.
    IntegerPower,
    /// Of reals, unspecified for a NaN.
    Max,
    Min,
    /// Of reals: a NaN only if both are.
    MaxNumber,
    MinNumber,
    And,
    Or,
    Xor,
    /// A count that is not below the width gives a value that may be discarded by a `Select`, and not otherwise used.
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,
    /// Makes a complex number of two reals.
    Complex,
    /// A pointer plus a number of bytes.
    Offset,
    /// `x` modulo `n`, given that `0 <= x < 2n`: the index map of CSHIFT.
    Wrap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    UnsignedLess,
    UnsignedLessEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// Among signed integers and reals, between complex kinds, and from `Bool` to 0 or 1.
    Numeric,
    /// To a narrower integer that is known to hold the value.
    Exact,
    /// Between integers, taking the operand as unsigned.
    Unsigned,
    /// Keeps the bits: between a pointer or real and an integer of its size, which is `Int(16)` for real(10).
    Bits,
}

/// A function of the C library, for the type of its last operand, real or complex. The result has that type too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Math {
    Sqrt, Exp, Log, Log10, Pow, Hypot,
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Erf, Erfc, Tgamma, Lgamma, J0, J1, Y0, Y1,
    Trunc, Round, RoundEven, Rint, Floor, Ceil, Fmod, Remainder, CopySign, NextAfter, Logb, Fma,
    /// The first operand of these is an `Int(4)`: the order, or the power of two.
    Jn, Yn, Scalbn,
}
