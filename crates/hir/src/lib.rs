//! The typed tree: what checking makes of one source file, and what lowering reads.
//!
//! Invariants:
//! - Names are resolved. Generics, defined operators and defined assignments are calls of specific procedures.
//! - Conversions are explicit: the operands of an operator, and the sides of an assignment, have one type and kind.
//! - Constant expressions are folded, and named constants have been replaced by their values.
//! - The program is valid. Nothing after this point finds a user's error.
//!
//! Knows nothing of syntax, of how code is laid out, or of LLVM.

mod constant;
mod entity;
mod expr;
pub mod image;
mod intrinsic;
mod io;
pub mod layout;
pub mod openmp;
mod stmt;
mod types;
pub mod visit;

pub use constant::*;
use cranelift_entity::{PrimaryMap, entity_impl};
pub use entity::*;
pub use expr::*;
pub use intrinsic::*;
pub use io::*;
pub use stmt::*;
pub use types::*;

macro_rules! ids {
    ($($name:ident $prefix:literal),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}
ids!(VariableId "v", ProcedureId "p", TypeId "t", BlockId "b", LabelId "l");

/// Everything that one source file defines, and what it uses from modules.
#[derive(Debug, Default)]
pub struct Program {
    pub variables: PrimaryMap<VariableId, Variable>,
    pub procedures: PrimaryMap<ProcedureId, Procedure>,
    pub types: PrimaryMap<TypeId, DerivedType>,
    pub blocks: PrimaryMap<BlockId, StorageBlock>,
    /// The main program and every subprogram with a body in this file, internal ones included.
    pub bodies: Vec<Body>,
}
