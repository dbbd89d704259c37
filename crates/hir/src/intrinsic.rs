//! The intrinsic procedures that can be left to do at run time.
//!
//! Arguments come in the order of the standard's (or else GNU's) dummy list, `None` where absent, and with no KIND
//! argument: the type of the expression tells it. Where an intrinsic has forms with and without DIM, DIM keeps its
//! place. A specific name is its generic. REAL, INT, DBLE, LOGICAL and one-argument CMPLX are
//! [`ExprKind::Convert`](crate::ExprKind::Convert), and LGE and its kin are comparisons. Inquiries about a kind, such
//! as HUGE, always fold. Arguments that must agree in kind have been converted to do so, but for an
//! optional one that may turn out to be absent.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intrinsic {
    Math(Math),
    Numeric(Numeric),
    Bits(Bits),
    Text(Text),
    /// ARRAY (or MASK), DIM, MASK.
    Reduce(Reduction),
    Array(ArrayFunction),
    Inquiry(Inquiry),
    Ieee(Ieee),
    Subroutine(Subroutine),
    /// Implemented wholly in the runtime, under this name: see `abi::library`.
    Library(String),
}

/// Elemental functions of reals, and of complex numbers where the standard allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Math {
    Sqrt, Exp, Log, Log10, Hypot,
    Sin, Cos, Tan, Cotan, Asin, Acos, Atan, Atan2,
    Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    SinD, CosD, TanD, CotanD, AsinD, AcosD, AtanD, Atan2D,
    SinPi, CosPi, TanPi, AsinPi, AcosPi, AtanPi, Atan2Pi,
    Erf, Erfc, ErfcScaled, Gamma, LogGamma,
    BesselJ0, BesselJ1, BesselJn, BesselY0, BesselY1, BesselYn,
}

/// Elemental. `Max`, `Min` and `Merge` also take characters, and `Merge` any type. `Cmplx` has two real arguments of
/// the result's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Numeric {
    Abs, Aimag, Conjg, Cmplx, Aint, Anint, Nint, Ceiling, Floor,
    Dim, Mod, Modulo, Sign, Max, Min, Merge,
    Exponent, Fraction, Nearest, RrSpacing, Scale, SetExponent, Spacing, OutOfRange,
}

/// Elemental. `Ishft` shifts either way; `ShiftA` is arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Bits {
    Iand, Ior, Ieor, Not, Btest, Ibclr, Ibset, Ibits, MergeBits,
    Ishft, Ishftc, ShiftL, ShiftR, ShiftA, DshiftL, DshiftR, MaskL, MaskR,
    Leadz, Trailz, Popcnt, Poppar, Bge, Bgt, Ble, Blt,
}

/// `Char` and `Ichar` stand for ACHAR and IACHAR too. All but `Trim` and `Repeat` are elemental.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Text {
    Char, Ichar, AdjustL, AdjustR, Index, Scan, Verify, LenTrim, Trim, Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Reduction {
    Sum, Product, MaxVal, MinVal, Iall, Iany, Iparity, Norm2, All, Any, Count, Parity,
}

/// `MaxLoc` and `MinLoc` take ARRAY, DIM, MASK, BACK; `FindLoc` has VALUE second, of the array's type and kind.
/// `Reduce` takes ARRAY, OPERATION, DIM, MASK, IDENTITY, ORDERED. Both arguments of `DotProduct` and `Matmul` have
/// the result's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum ArrayFunction {
    MaxLoc, MinLoc, FindLoc, DotProduct, Matmul, Reduce,
    Cshift, Eoshift, Pack, Unpack, Reshape, Spread, Transpose, Transfer,
}

/// `Address` is LOC, C_LOC and C_FUNLOC; `SizeOf` is SIZEOF and C_SIZEOF. `ThisImage` is the form with a coarray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Inquiry {
    Len, Size, Shape, Lbound, Ubound, Rank, IsContiguous, StorageSize, SizeOf,
    Allocated, Associated, Present, SameTypeAs, ExtendsTypeOf, Address, CAssociated,
    Lcobound, Ucobound, Coshape, ThisImage, ImageIndex,
}

/// Elemental functions of `ieee_arithmetic`. Classes and rounding modes are passed, and `Class` returned, as values of
/// derived types with one integer(4) component, numbered as gfortran numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Ieee {
    Class, Value, IsFinite, IsNan, IsNegative, IsNormal, Signbit, Unordered,
    CopySign, Fma, Logb, Rem, Rint, NextAfter, NextUp, NextDown,
    Max, Min, MaxMag, MinMag, MaxNum, MinNum, MaxNumMag, MinNumMag,
    /// A comparison that raises IEEE_INVALID for any NaN.
    Signaling(crate::Relation),
    /// One that raises nothing for a quiet NaN.
    Quiet(crate::Relation),
}

/// `AtomicUpdate` takes ATOM, VALUE, OLD, STAT, where VALUE has the atom's kind and OLD is absent unless it fetches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Subroutine {
    MoveAlloc, Mvbits, CFPointer, CFProcPointer, CFStrPointer, RandomNumber,
    AtomicDefine, AtomicRef, AtomicCas, AtomicUpdate(Bits), AtomicAdd, EventQuery,
}
