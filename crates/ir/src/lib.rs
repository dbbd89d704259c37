//! The mid-level IR: typed and structured, with labels and jumps beside the structure.
//!
//! It has two forms. In *array form*, which lowering makes, an array value is a shape and a rule for its element, and
//! an assignment has Fortran's meaning: as if everything were read before anything is stored. In *loop form*, which
//! code generation reads, everything in [`array`] is gone. Subscripts stay multi-dimensional in both.
//!
//! Invariants:
//! - Expressions have no side effects, and read memory when the statement that holds them runs.
//! - A value is defined once, and its definition dominates its uses. What varies lives in a slot.
//! - Indices count from 0 and, like sizes, extents and strides, are 64-bit integers. An extent is never negative.
//!
//! Knows nothing of syntax or of LLVM.

mod alias;
pub mod array;
mod build;
mod debug;
mod expr;
mod memory;
mod module;
mod print;
mod rename;
mod stmt;
mod verify;
mod visit;

pub use alias::{AliasClass, Holds};
use cranelift_entity::entity_impl;
pub use debug::*;
pub use expr::*;
pub use memory::*;
pub use module::*;
pub use rename::Renamer;
pub use stmt::*;
pub use verify::{Form, verify};
pub use visit::*;

macro_rules! ids {
    ($($name:ident $prefix:literal),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}
ids!(
    FunctionId "f", GlobalId "g", RecordId "r", DebugTypeId "d",
    ValueId "v", SlotId "s", LabelId "l", ObjectId "o", ArrayId "a"
);
