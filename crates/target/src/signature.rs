//! The terms in which a calling convention is described, and the rules that several conventions share.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// Of this many bytes.
    Int(u8),
    /// Of this Fortran kind.
    Real(u8),
    Pointer,
}

impl Scalar {
    /// Also its alignment.
    pub fn size(self) -> u64 {
        match self {
            Scalar::Bool => 1,
            Scalar::Real(10) => 16,
            Scalar::Int(bytes) | Scalar::Real(bytes) => bytes.into(),
            Scalar::Pointer => 8,
        }
    }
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

impl Type {
    pub(crate) fn size(&self) -> u64 {
        match *self {
            Type::Scalar(scalar) => scalar.size(),
            Type::Complex(kind) => 2 * Scalar::Real(kind).size(),
            Type::Record { size, .. } => size,
        }
    }

    pub(crate) fn scalars(&self) -> Cow<'_, [(u64, Scalar)]> {
        match self {
            Type::Scalar(scalar) => vec![(0, *scalar)].into(),
            Type::Complex(kind) => vec![(0, Scalar::Real(*kind)), (self.size() / 2, Scalar::Real(*kind))].into(),
            Type::Record { scalars, .. } => scalars.into(),
        }
    }

    /// One register for each scalar.
    pub(crate) fn separately(&self) -> Passing {
        Passing::Registers(self.scalars().iter().map(|&(offset, scalar)| (offset, Register::Scalar(scalar))).collect())
    }

    /// As an array, if it is at most `limit` reals of one kind: a homogeneous floating-point aggregate.
    pub(crate) fn homogeneous(&self, limit: u64) -> Option<Passing> {
        let scalars = self.scalars();
        let &(_, element @ Scalar::Real(_)) = scalars.first()? else { return None };
        let count = self.size() / element.size();
        let is_homogeneous = count <= limit && scalars.iter().all(|&(_, scalar)| scalar == element);
        is_homogeneous.then(|| Passing::whole(Register::Array(element, count)))
    }

    /// As its bytes lie in memory, in integer registers. They pair up if the type is aligned to 16.
    pub(crate) fn in_integer_registers(&self) -> Passing {
        let word = if self.scalars().iter().any(|(_, scalar)| scalar.size() == 16) { 16 } else { 8 };
        match self.size().div_ceil(word.into()) {
            0 => Passing::Registers(Vec::new()),
            1 => Passing::whole(Register::Scalar(Scalar::Int(word))),
            count => Passing::whole(Register::Array(Scalar::Int(word), count)),
        }
    }
}

/// What a register carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Scalar(Scalar),
    /// This many, side by side.
    Vector(Scalar, u64),
    /// This many consecutive registers. LLVM knows what the target does when they run out.
    Array(Scalar, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    None,
    Sign,
    Zero,
}

impl Extension {
    /// Where the sender widens a logical, and each integer of at most `bytes`.
    pub(crate) fn up_to(bytes: u8, scalar: Scalar) -> Extension {
        match scalar {
            Scalar::Bool => Extension::Zero,
            Scalar::Int(size) if size <= bytes => Extension::Sign,
            Scalar::Int(_) | Scalar::Real(_) | Scalar::Pointer => Extension::None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar, as itself.
    Direct(Extension),
    /// The bytes at each offset, in a register. The last may reach past the end of the value.
    Registers(Vec<(u64, Register)>),
    /// An argument is copied to the stack (`byval`). A result is built at an address that comes first (`sret`).
    Memory,
    /// Only for an argument: the address of a copy that the caller makes.
    Indirect,
}

impl Passing {
    pub(crate) fn whole(register: Register) -> Passing {
        Passing::Registers(vec![(0, register)])
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Convention {
    pub arguments: Vec<Passing>,
    pub result: Option<Passing>,
}

impl Convention {
    /// For a target where an argument's passing depends on no other. What `in_registers` rejects is indirect.
    pub(crate) fn each_alone(
        arguments: &[Type],
        result: Option<&Type>,
        in_registers: fn(&Type) -> Option<Passing>,
    ) -> Convention {
        Convention {
            arguments: arguments.iter().map(|ty| in_registers(ty).unwrap_or(Passing::Indirect)).collect(),
            result: result.map(|ty| in_registers(ty).unwrap_or(Passing::Memory)),
        }
    }
}
