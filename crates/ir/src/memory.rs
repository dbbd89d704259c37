//! Places in memory, and the objects that tell which of them can overlap.

use crate::*;

/// The address `base + Σ index·stride + offset`, holding a `ty`.
///
/// Two places in one object, with the same base and strides, are in the same element exactly when their indices are
/// equal, dimension by dimension. Where the object is allocatable, different bases are equal or lead to disjoint
/// storage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub object: ObjectId,
    pub base: Expr,
    /// One for each dimension of each array on the way from `base`, the outer arrays' first.
    pub indices: Vec<Index>,
    /// Bytes within the element: a component, a substring, a complex part, a field of a descriptor.
    pub offset: Expr,
    pub ty: Ty,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    /// The subscript less the lower bound.
    pub index: Expr,
    /// In bytes.
    pub stride: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// A value of the place's type, at its natural alignment. Through a pointer it overlaps only that type; complex
    /// goes with real.
    Data,
    /// A field of a descriptor, or the address that a pointer or allocatable holds. It never overlaps `Data`, unless
    /// that is a record.
    Descriptor,
    /// A field of a descriptor that holds an extent, and so is not negative.
    Extent,
    /// The start of storage of any type, length and alignment: a string, a derived type, a TRANSFER.
    Bytes,
    Volatile,
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
pub struct Object {
    /// As the user would write it; empty for what the compiler made.
    pub name: String,
    pub origin: Origin,
    /// A pointer may lead to it. Parts and allocations inherit this.
    pub is_target: bool,
}

/// Objects with different roots do not overlap, unless one is a `Pointee` and the other a target, or one is `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A call reaches it only when it is passed, or through a pointer.
    Local,
    /// Like a local, from the view of this procedure. A TARGET dummy is a `Pointee`.
    Dummy,
    /// A local, dummy or host variable that an internal procedure can reach, so that any call might.
    Captured,
    Static(GlobalId),
    /// These bytes of each element of another object: a component, or a member of a storage block.
    Part {
        whole: ObjectId,
        offset: u64,
        size: u64,
    },
    /// The allocation that an allocatable variable or component holds.
    Allocation(ObjectId),
    /// Whatever some pointer leads to.
    Pointee,
    Unknown,
}
