//! Checks a source file, and says what it means.
//!
//! Input: a syntax tree, [`Options`], and a [`ModuleSource`] for the modules that the file uses. Output: diagnostics
//! and, if none is an error, a typed tree and the contents of the file's module files.
//!
//! Each program unit takes three steps. *Collecting* notes what every statement says about each name, in the unit and
//! in all that it contains, and evaluates nothing. *Resolving* turns a name's declarations into an entity; it happens
//! on demand, so the order of declarations never matters. Then the executable statements are checked.
//!
//! Invariants: the syntax tree is never changed, and this crate does no I/O. A check that fails has reported why, and
//! whatever depends on it stays silent.

/// Reports an error, and returns from a function that yields a [`Checked`](checker::Checked).
macro_rules! bail {
    ($checker:expr, $span:expr, $($message:tt)+) => {{
        let diagnostic = source::Diagnostic::error($span, format!($($message)+));
        return Err($checker.report(diagnostic));
    }};
}

mod call;
mod checker;
mod declare;
mod expr;
mod limits;
mod lints;
mod modules;
mod openmp;
mod options;
pub mod references;
mod relocate;
mod scope;
mod stmt;
mod symbol;
mod type_info;
mod wording;

use std::path::PathBuf;

pub use call::across_files::{AcrossFiles, Mismatch};
pub use options::Options;
use source::Diagnostic;
use syntax::ast;

/// Where module files come from: the search path, or an editor's cache.
pub trait ModuleSource {
    /// The place and contents of the file with a name such as `geo.mod`.
    fn read(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)>;
}

pub struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there is any error.
    pub program: Option<hir::Program>,
    /// The name and contents of each module file to write. Empty if there is any error.
    pub module_files: Vec<(String, Vec<u8>)>,
    pub modules_read: Vec<PathBuf>,
}

pub fn check(file: &ast::File, options: &Options, modules: &dyn ModuleSource) -> Outcome {
    let definitions = typed_arena::Arena::new();
    let mut checker = checker::Checker::new(options, modules, &definitions);
    checker.check_file(file);
    checker.finish()
}

/// As [`check`], and also says what every name means. Module files are written even if there are errors, and hold what
/// could be understood.
pub fn analyze(
    file: &ast::File,
    options: &Options,
    modules: &dyn ModuleSource,
    interfaces: &dyn references::InterfaceSource,
    sources: &source::SourceMap,
) -> (Outcome, references::References) {
    let definitions = typed_arena::Arena::new();
    let mut checker = checker::Checker::new(options, modules, &definitions);
    checker.recorder = Some(Box::new(references::Recorder::new(interfaces)));
    checker.check_file(file);
    let references = checker.references(sources);
    let module_files = std::mem::take(&mut checker.modules.written);
    (Outcome { module_files, ..checker.finish() }, references)
}
