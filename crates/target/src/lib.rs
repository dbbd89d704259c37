//! What differs between machines: how C passes arguments, and what a processor can do.
//!
//! Input: a whole signature, in terms of sizes and scalars. Output: how each argument and the result travel.
//!
//! Invariants: one classification serves definitions, direct calls and calls through pointers. This crate depends on
//! no other part of the compiler.

mod x86_64;

/// A machine and its calling convention.
pub struct Target {
    pub triple: &'static str,
    /// The processor that code is made for when the user names none.
    pub baseline: &'static str,
    pub classify: fn(arguments: &[Type], result: Option<&Type>) -> Convention,
    /// The instruction set extensions that choose among vector routines, or `None` for an unknown processor.
    pub features_of: fn(processor: &str) -> Option<&'static [&'static str]>,
    /// The extensions that `-mNAME` and `-mno-NAME` can switch.
    pub switches: &'static [&'static str],
    pub vector_libraries: &'static [VectorLibrary],
}

pub use x86_64::LINUX as X86_64_LINUX;

/// The routines of glibc's libmvec for one width of vector.
pub struct VectorLibrary {
    /// Its letter in the vector function ABI's names.
    pub letter: char,
    pub bytes: u8,
    /// Any of these extensions makes it usable; it always is if there are none.
    pub enabled_by: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// Of this many bytes.
    Int(u8),
    /// Of this Fortran kind.
    Real(u8),
    Pointer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    /// With parts of this Fortran kind.
    Complex(u8),
    /// `scalars` have their offsets, and may be left out of a record too large for any registers.
    Record {
        size: u64,
        scalars: Vec<(u64, Scalar)>,
    },
}

/// What a register carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Scalar(Scalar),
    TwoFloats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    None,
    Sign,
    Zero,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar, as itself.
    Direct(Extension),
    /// The bytes at each offset, in a register. The last may reach past the end of the value.
    Registers(Vec<(u64, Register)>),
    /// An argument is copied to the stack (`byval`). A result is built at an address that comes first (`sret`).
    Memory,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Convention {
    pub arguments: Vec<Passing>,
    pub result: Option<Passing>,
}
