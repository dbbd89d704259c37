//! Variables, procedures and the storage that they name.

use serde::{Deserialize, Serialize};
use source::Span;

use crate::{Block, BlockId, Expr, LabelId, Object, ProcedureId, VariableId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    #[serde(skip)]
    pub span: Span,
    pub object: Object,
    pub storage: Storage,
    /// From an initialiser or from DATA, in source order: a later piece overwrites an earlier one.
    /// Default initialisation is not listed. Only static storage has any.
    #[serde(skip)]
    pub initial: Vec<Initializer>,
}

/// `value`, stored `repeat` times end to end from `offset` bytes into the variable.
#[derive(Clone, Debug)]
pub struct Initializer {
    pub offset: u64,
    pub repeat: u64,
    /// A scalar or array constant, already of the type, kind and length of what it initialises.
    pub value: Expr,
    /// Set when a pointer is initialised: `value` is then NULL() or the initial target.
    pub pointer: Option<Box<Object>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    /// Lives as long as its procedure or BLOCK runs, and is listed in that scope's `locals`.
    /// A main program's variables are local unless they are initialised or explicitly saved.
    Local,
    Dummy,
    Result,
    /// A saved local.
    Saved,
    /// A module's variable. `link_name` is the whole symbol.
    Module {
        link_name: String,
        is_imported: bool,
    },
    /// A member of a COMMON block or of an equivalence group.
    Block {
        block: BlockId,
        offset: u64,
    },
    /// Given its meaning by the construct that introduces it: an associate name, the index of a FORALL, a DO
    /// CONCURRENT or an array constructor, or a name bound by [`ExprKind::Let`](crate::ExprKind::Let).
    Construct,
    /// A Cray pointee, at the address that this integer variable holds. Its bounds are evaluated at each use.
    Pointee(VariableId),
}

/// A COMMON block as one scope declares it, or an equivalence group.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StorageBlock {
    pub kind: BlockKind,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BlockKind {
    /// Blocks with one `link_name` are the same storage.
    Common {
        link_name: String,
    },
    Module {
        link_name: String,
        is_imported: bool,
    },
    Saved,
    /// Its members are listed in the scope's `locals`.
    Local,
}

/// A procedure with a fixed address, or an interface that dummy procedures and procedure pointers refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Procedure {
    pub name: String,
    #[serde(skip)]
    pub span: Span,
    /// The whole symbol; unique in the file for an internal procedure. Several procedures may share one, when scopes
    /// declare the same external.
    pub link_name: String,
    pub kind: ProcedureKind,
    /// `None` for an implicit interface.
    pub dummies: Option<Vec<Dummy>>,
    /// The result variable of a function. With an implicit interface it gives the type and length.
    pub result: Option<VariableId>,
    pub is_pure: bool,
    pub is_elemental: bool,
    /// Is expected to be active twice at once, or on several threads, so that none of its locals is static.
    pub is_recursive: bool,
    /// Under `-fopenmp`, a static variable that every call writes with no guard, as a warning would describe it.
    pub unguarded_write: Option<String>,
    pub is_bind_c: bool,
    pub convention: Convention,
}

/// Whose descriptors a direct call passes, unless the procedure has BIND(C).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Convention {
    /// Also for a procedure of gfortran's that takes no descriptor.
    #[default]
    Own,
    Gfortran,
    /// gfortran compiled it, and it cannot be called, as this message says.
    Unshareable(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProcedureKind {
    Main,
    #[default]
    External,
    Module,
    /// Holds the procedure of the host's first entry.
    Internal(ProcedureId),
    /// Made by the compiler, as the wrapper of a specific intrinsic is. Private to the file, and has no host.
    Local,
    /// An interface alone.
    Abstract,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dummy {
    /// A data object or a dummy procedure. The specification expressions of the other dummies and of the result refer
    /// to it, and a caller evaluates them with the actual argument in its place.
    Variable(VariableId),
    AlternateReturn,
}

/// A main program or subprogram. Its internal procedures have bodies of their own, which name its variables directly.
#[derive(Debug)]
pub struct Body {
    /// The procedure itself, then its ENTRY statements.
    pub entries: Vec<Entry>,
    /// Every variable of the scope that is a dummy, a result or local, or in a local block. Each comes after those
    /// that its bounds and lengths depend on. The results of all entries share their storage.
    pub locals: Vec<VariableId>,
    pub block: Block,
    /// The scope can see an IEEE module.
    pub uses_ieee: bool,
    /// To enter it while it is active is a fault, which `-fcheck=recursion` looks for.
    pub forbids_recursion: bool,
    /// The END statement.
    pub end: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub procedure: ProcedureId,
    /// Where an ENTRY statement stands; `None` for the first entry.
    pub label: Option<LabelId>,
}
