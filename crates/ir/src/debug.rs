//! Variables and their types, as a debugger is to see them.

use source::Span;

use crate::{DebugTypeId, SlotId};

#[derive(Clone, Debug)]
pub struct DebugVariable {
    pub name: String,
    pub span: Span,
    pub ty: DebugTypeId,
    /// Holds the address of the variable, or of its descriptor.
    pub slot: SlotId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Signed,
    Unsigned,
    Float,
    Complex,
    Boolean,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DebugType {
    Basic {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    /// With no size, it is reached through a descriptor that has one.
    String {
        kind: u8,
        size: Option<u64>,
    },
    /// In place, with a lower bound and an extent for each dimension.
    Array {
        element: DebugTypeId,
        bounds: Vec<(i64, i64)>,
    },
    /// Reached through a descriptor.
    Described {
        element: DebugTypeId,
        rank: usize,
        is_pointer: bool,
    },
    Pointer(DebugTypeId),
    /// Each member has a name and an offset.
    Structure {
        name: String,
        size: u64,
        members: Vec<(String, u64, DebugTypeId)>,
    },
}
