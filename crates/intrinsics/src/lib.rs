//! The intrinsic procedures: one table, and the code that reads it.
//!
//! Input: a row and the typed actual arguments of a reference. Output: a typed, shaped and folded expression, or
//! a statement, in the forms that [`hir::Intrinsic`] describes; or the reason why the reference is wrong.
//!
//! Invariants: a row is all that is known about an intrinsic before folding and lowering. An intrinsic with several
//! forms has a row for each, side by side, and the first that fits is taken. This crate knows nothing of syntax or
//! of scopes.

mod call;
mod check;
mod custom;
mod row;
mod shape;
mod table;

use call::Call;
use hir::{Expr, Kind, Program, StmtKind, TypeId};
pub use row::Row;
use source::{Diagnostic, Span};
pub use table::{all, lookup, of_module};

/// The default kinds, which flags can change.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    pub integer: Kind,
    pub real: Kind,
    pub double: Kind,
    pub logical: Kind,
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub defaults: Defaults,
    pub fold: &'a fold::Options,
    /// Finds a type of an intrinsic module, such as `c_ptr`.
    pub module_type: &'a dyn Fn(&str) -> Option<TypeId>,
    /// The result of COMPILER_OPTIONS.
    pub options_text: &'a str,
    /// The integer(8) variables that hold the current team and its parent, for the intrinsics that [`Row::reads_teams`].
    /// A team is held, there and in a TEAM_TYPE, as one more than its number, so that the initial team is 0.
    pub teams: Option<[Expr; 2]>,
}

#[derive(Clone, Debug)]
pub struct Actual {
    pub keyword: Option<String>,
    pub value: Expr,
}

type Checked<T> = Result<T, Diagnostic>;

/// A reference to the function of this name.
pub fn function(context: &Context, row: &Row, arguments: Vec<Actual>, span: Span) -> Result<Expr, Diagnostic> {
    Call::resolve(context, row, false, arguments, span)?.function()
}

/// A call of the subroutine of this name.
pub fn subroutine(context: &Context, row: &Row, arguments: Vec<Actual>, span: Span) -> Result<StmtKind, Diagnostic> {
    Call::resolve(context, row, true, arguments, span)?.subroutine()
}
