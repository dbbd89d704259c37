//! The constant table that stands for a dynamic type. Two types are the same when their tables have one address.

use core::mem::offset_of;

use crate::descriptor::Descriptor;

/// Followed by the addresses of the type's bindings, the parent's first. A routine with nothing to do is null.
#[repr(C)]
pub struct TypeTable {
    /// Bytes in one element; for a character type, in one character.
    pub size: usize,
    /// Null for a type that extends none.
    pub parent: *const TypeTable,
    /// As in a descriptor.
    pub type_code: i64,
    /// A hash of the type's name, which a debugger tells it by. It is positive, fits in 32 bits, and is not
    /// [`VERSION`](crate::descriptor::VERSION).
    pub identity: i64,
    /// Gives one element its default value.
    pub initialize: Option<unsafe extern "C" fn(*mut u8)>,
    /// Completes a bytewise copy of one element, by giving it allocations of its own.
    pub clone: Option<unsafe extern "C" fn(*mut u8)>,
    /// Frees the allocations of one element, and calls no final procedure.
    pub release: Option<unsafe extern "C" fn(*mut u8)>,
    /// Finalizes a whole object of any rank, and frees its allocations.
    pub destroy: Option<unsafe extern "C" fn(*const Descriptor)>,
}

pub const SIZE: u64 = offset_of!(TypeTable, size) as u64;
pub const PARENT: u64 = offset_of!(TypeTable, parent) as u64;
pub const TYPE_CODE: u64 = offset_of!(TypeTable, type_code) as u64;
pub const IDENTITY: u64 = offset_of!(TypeTable, identity) as u64;
pub const INITIALIZE: u64 = offset_of!(TypeTable, initialize) as u64;
pub const CLONE: u64 = offset_of!(TypeTable, clone) as u64;
pub const RELEASE: u64 = offset_of!(TypeTable, release) as u64;
pub const DESTROY: u64 = offset_of!(TypeTable, destroy) as u64;

/// The offset of the binding in `slot`.
pub const fn binding(slot: usize) -> u64 {
    (size_of::<TypeTable>() + slot * size_of::<usize>()) as u64
}
