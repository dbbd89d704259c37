//! Variables and their types, as a debugger is to see them.

use source::Span;

use crate::{DebugTypeId, GlobalId, SlotId};

#[derive(Clone, Debug)]
pub struct DebugVariable {
    pub name: String,
    pub span: Span,
    /// The statements of the construct that it belongs to, if it does not belong to the whole procedure.
    pub within: Option<Span>,
    /// Of a dummy argument, counted from 1.
    pub position: Option<usize>,
    pub ty: DebugTypeId,
    /// Holds the address of the variable, or of its descriptor.
    pub slot: SlotId,
}

/// A variable of a module that this file defines.
#[derive(Clone, Debug)]
pub struct DebugGlobal {
    pub module: String,
    pub name: String,
    pub span: Span,
    pub ty: DebugTypeId,
    pub global: GlobalId,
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
    /// An array that is reached through a descriptor, which alone may have the rank.
    Described {
        element: DebugTypeId,
        rank: Option<usize>,
        is_pointer: bool,
    },
    Pointer(DebugTypeId),
    /// As a pointer, but shown as what it leads to.
    Reference(DebugTypeId),
    /// Reached through the descriptor of a polymorphic object.
    Polymorphic {
        name: String,
        rank: usize,
        /// What the descriptor leads to, for each identity of a dynamic type that is known here.
        known: Vec<(i32, DebugTypeId)>,
        /// The same, as of the declared type.
        declared: Option<DebugTypeId>,
    },
    /// Each member has a name and an offset.
    Structure {
        name: String,
        size: u64,
        members: Vec<(String, u64, DebugTypeId)>,
    },
}
