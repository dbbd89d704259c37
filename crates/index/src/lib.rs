//! Where everything in a project is defined and used.
//!
//! Input: the paths of source files, and a [`Host`] that reads them. Output: an [`Index`], which a [`Workspace`] keeps
//! up to date as files change, and which answers a [`Query`].
//!
//! Each file goes through the compiler's own parser and checker, after the files whose modules it uses. What they
//! found is that file's [`Analysis`]. An entity has a [`Node`] in every analysis that mentions it, and the index only
//! joins those.
//!
//! Invariants: no name is resolved here, and this crate does no I/O. An analysis never changes once it is made.

mod analysis;
mod draft;
mod flow;
mod graph;
mod handles;
pub mod lexer;
mod outline;
mod placing;
mod query;
mod scopes;
mod text;
mod workspace;

use std::path::{Path, PathBuf};

pub use analysis::{Analysis, Identity, Remark};
pub use flow::Writes;
pub use graph::{Index, distinct};
pub use handles::{Hit, Node, Place};
pub use outline::Outline;
pub use query::{Match, Query, Relation};
pub use sema::references::{Entity, Kind, Link, Roles, Traits};
use source::{Diagnostic, Severity, SourceMap};
pub use text::{Text, nearness, normalized};
pub use workspace::{INTRINSIC_MODULES, Interruption, Workspace};

/// The disk and the command line.
pub trait Host: Sync {
    fn read(&self, path: &Path) -> Option<Vec<u8>>;

    /// Whether its name is that of a Fortran source file.
    fn is_source(&self, path: &Path) -> bool;

    fn syntax_options(&self, path: &Path, contents: &[u8]) -> syntax::Options;

    fn sema_options(&self) -> &sema::Options;

    /// A module file for which the project has no source.
    fn module_file(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)>;

    /// `None` for a warning that is turned off.
    fn severity(&self, diagnostic: &Diagnostic) -> Option<Severity>;

    /// What the later stages of the compiler have to say about a file that has no error.
    fn remarks(&self, program: &hir::Program, sources: &SourceMap) -> Vec<Remark>;
}

/// What a user calls an entity of this kind.
pub fn kind_name(entity: &Entity) -> &'static str {
    let head = entity.declaration.as_str();
    match entity.kind {
        Kind::Program => "program",
        Kind::Module => "module",
        Kind::Submodule => "submodule",
        Kind::BlockData => "block data",
        Kind::Procedure if head.contains("subroutine ") => "subroutine",
        Kind::Procedure if head.contains("function ") => "function",
        Kind::Procedure => "procedure",
        Kind::Intrinsic => "intrinsic",
        Kind::Generic => "generic",
        Kind::Type => "type",
        Kind::Component => "component",
        Kind::Binding => "binding",
        Kind::Variable => "variable",
        Kind::Argument => "argument",
        Kind::Constant => "constant",
        Kind::Common => "common block",
        Kind::Namelist => "namelist",
        Kind::Construct => "construct",
        Kind::Label => "label",
        Kind::Alias => "alias",
        Kind::Macro => "macro",
        Kind::Unknown => "unknown",
    }
}
