//! The one descriptor layout: `CFI_cdesc_t` in gfortran's field order, then `rank` [`Dimension`]s, then an addendum.
//!
//! The addendum is a pointer to a [`TypeTable`](crate::type_table::TypeTable), followed by one `i64` for each length
//! parameter. Only descriptors of derived-type and polymorphic objects have one. All zero bytes are a valid
//! unallocated or disassociated descriptor.

use core::mem::offset_of;

pub const MAX_RANK: usize = 15;
pub const VERSION: i32 = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// The first element; null only if unallocated or disassociated.
    pub base: *mut u8,
    /// Bytes in one element.
    pub element_size: usize,
    /// [`VERSION`]. Code that describes its variables to a debugger has the identity of the dynamic type here, for a
    /// polymorphic object, which C never sees.
    pub version: i32,
    pub rank: i8,
    pub attribute: i8,
    /// See [`type_code`].
    pub type_code: i16,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Dimension {
    pub lower: i64,
    /// Never negative, but for -1 in the last dimension of an assumed-size array.
    pub extent: i64,
    /// In bytes. It may be negative, and need not be a multiple of the element size.
    pub stride: i64,
}

#[repr(i8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Pointer = 0,
    Allocatable = 1,
    Other = 2,
}

/// The low byte of a type code.
#[repr(i16)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Integer = 1,
    Logical = 2,
    Real = 3,
    Complex = 4,
    Character = 5,
    Struct = 6,
    CPointer = 7,
    CFunctionPointer = 8,
    Unsigned = 9,
    Other = -1,
}

/// `kind` is 0 for the categories that have none.
pub const fn type_code(category: Category, kind: u8) -> i16 {
    category as i16 + ((kind as i16) << 8)
}

pub const BASE: u64 = offset_of!(Descriptor, base) as u64;
pub const ELEMENT_SIZE: u64 = offset_of!(Descriptor, element_size) as u64;
pub const VERSION_FIELD: u64 = offset_of!(Descriptor, version) as u64;
pub const RANK: u64 = offset_of!(Descriptor, rank) as u64;
pub const ATTRIBUTE: u64 = offset_of!(Descriptor, attribute) as u64;
pub const TYPE_CODE: u64 = offset_of!(Descriptor, type_code) as u64;
pub const LOWER: u64 = offset_of!(Dimension, lower) as u64;
pub const EXTENT: u64 = offset_of!(Dimension, extent) as u64;
pub const STRIDE: u64 = offset_of!(Dimension, stride) as u64;
pub const DIMENSION_SIZE: u64 = size_of::<Dimension>() as u64;

/// The offset of a dimension, counted from 0.
pub const fn dimension(index: usize) -> u64 {
    size_of::<Descriptor>() as u64 + index as u64 * DIMENSION_SIZE
}

/// The offset of the type table pointer.
pub const fn addendum(rank: usize) -> u64 {
    dimension(rank)
}
