//! The syntax tree: what was written, with no knowledge of symbols.
//!
//! - Names are in lower case.
//! - Constructs are nested, labelled DO loops included. A label on the last statement of a construct or unit is kept
//!   on a [`StmtKind::Continue`] at the place where a branch to it lands: after an IF or SELECT construct, and last
//!   in the body of anything else.
//! - `a(i)` is [`ExprKind::Apply`], whether it is an element, a section, a substring, a call or a constructor.
//! - A statement function is an assignment.
//! - The names on END, ELSE and CASE statements have been checked and are gone.

mod declaration;
mod expression;
mod modules;
pub mod openmp;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use modules::Modules;
pub use statement::*;

use serde::{Deserialize, Serialize};
use source::Span;

/// A lower-case name. It is cheap to clone and dereferences to `str`.
pub type Name = smol_str::SmolStr;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// A statement label, where it is defined or where it is referred to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Label {
    pub value: u32,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub units: Vec<Unit>,
}

/// A program unit, a contained subprogram or an interface body.
#[derive(Clone, Debug)]
pub struct Unit {
    pub kind: UnitKind,
    /// Absent only for an unnamed main program or block data unit.
    pub name: Option<Ident>,
    /// The first statement.
    pub span: Span,
    /// Declarations and executable statements, in source order.
    pub body: Block,
    pub contains: Vec<Unit>,
    /// The END statement.
    pub end: Span,
}

#[derive(Clone, Debug)]
pub enum UnitKind {
    Program,
    Module,
    Submodule {
        ancestor: Ident,
        parent: Option<Ident>,
    },
    BlockData,
    Subroutine(Box<Signature>),
    Function(Box<Signature>),
    /// `MODULE PROCEDURE name`, whose signature is that of its interface.
    ModuleProcedure,
}

/// What a SUBROUTINE, FUNCTION or ENTRY statement says besides the name.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub prefixes: Vec<(Prefix, Span)>,
    /// The type before FUNCTION, with the length in `CHARACTER FUNCTION f*8()` folded in.
    pub result_type: Option<TypeSpec>,
    pub dummies: Vec<Dummy>,
    pub result: Option<Ident>,
    pub bind: Option<Bind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Elemental,
    Impure,
    Module,
    NonRecursive,
    Pure,
    Recursive,
    Simple,
}

#[derive(Clone, Debug)]
pub enum Dummy {
    Name(Ident),
    /// `*`.
    AlternateReturn,
}

/// `BIND(C [, NAME=name])`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bind {
    pub name: Option<Expr>,
    pub span: Span,
}
