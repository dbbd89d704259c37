//! Operands, types and names as LLVM spells them.

use std::fmt::{Display, Formatter, Result};

use ir::Ty;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand<'a> {
    /// The result of an instruction.
    Register(u32),
    /// A parameter, stack storage, or a value that is used before the text defines it.
    Named(u32),
    Int(i128),
    Real(u128, u8),
    Null,
    Symbol(&'a str),
    /// Stands for a value of code that cannot be reached.
    Poison,
}

impl Display for Operand<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self {
            Operand::Register(number) => write!(out, "%{number}"),
            Operand::Named(number) => write!(out, "%n{number}"),
            Operand::Int(value) => value.fmt(out),
            Operand::Real(bits, 4) => write!(out, "0x{:016X}", widened(bits as u32)),
            Operand::Real(bits, 8) => write!(out, "0x{bits:016X}"),
            Operand::Real(bits, 10) => write!(out, "0xK{:020X}", bits & ((1 << 80) - 1)),
            Operand::Real(bits, _) => write!(out, "0xL{:016X}{:016X}", bits as u64, (bits >> 64) as u64),
            Operand::Null => out.write_str("null"),
            Operand::Symbol(name) if is_plain(name) => write!(out, "@{name}"),
            Operand::Symbol(name) => write!(out, "@{}", Quoted(name)),
            Operand::Poison => out.write_str("poison"),
        }
    }
}

/// A `float` is written as the `double` of the same value, or with the same payload.
fn widened(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    let bits = u64::from(bits);
    if value.is_nan() {
        (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.')
}

pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "\"{}\"", self.0.replace('\\', "\\5C").replace('"', "\\22"))
    }
}

/// A value of the IR. A complex number has both operands. A record is the address of a copy that never changes.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub ty: Ty,
    pub first: Operand<'a>,
    pub second: Operand<'a>,
}

impl<'a> Value<'a> {
    pub fn new(ty: Ty, operand: Operand<'a>) -> Value<'a> {
        Value { ty, first: operand, second: Operand::Poison }
    }

    pub fn complex(kind: u8, real: Operand<'a>, imaginary: Operand<'a>) -> Value<'a> {
        Value { ty: Ty::Complex(kind), first: real, second: imaginary }
    }
}

/// Its type and first operand.
impl Display for Value<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(type_name(self.ty))?;
        out.write_str(" ")?;
        self.first.fmt(out)
    }
}

/// The type of the operands of a [`Value`].
pub fn type_name(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "i1",
        Ty::Int(1) => "i8",
        Ty::Int(2) => "i16",
        Ty::Int(4) => "i32",
        Ty::Int(8) => "i64",
        Ty::Int(_) => "i128",
        Ty::Real(4) | Ty::Complex(4) => "float",
        Ty::Real(8) | Ty::Complex(8) => "double",
        Ty::Real(10) | Ty::Complex(10) => "x86_fp80",
        Ty::Real(_) | Ty::Complex(_) => "fp128",
        Ty::Ptr | Ty::Record(_) => "ptr",
    }
}

/// The number 1 in a numeric type.
pub fn one(ty: Ty) -> Value<'static> {
    let real = |kind| {
        let bits = match kind {
            4 => 1f32.to_bits().into(),
            8 => 1f64.to_bits().into(),
            10 => 0x3FFF << 64 | 1 << 63,
            _ => 0x3FFF << 112,
        };
        Operand::Real(bits, kind)
    };
    match ty {
        Ty::Real(kind) => Value::new(ty, real(kind)),
        Ty::Complex(kind) => Value::complex(kind, real(kind), Operand::Real(0, kind)),
        _ => Value::new(ty, Operand::Int(1)),
    }
}
