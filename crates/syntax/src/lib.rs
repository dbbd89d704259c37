//! From the bytes of a source file to its syntax tree.
//!
//! Input: a file, [`Options`], and a [`FileReader`] for what the file includes. Output: an [`ast::File`] and
//! diagnostics. The preprocessor runs first if asked; then both source forms are normalised to one text of
//! statements, which is parsed by recursive descent.
//!
//! Invariants: there is always a tree, in which a bad statement is an error node. This crate knows nothing of
//! symbols and does no I/O. Nesting is limited, but a long sum is a tree as deep as the sum is long.

pub mod ast;
mod encoding;
mod marks;
mod normalize;
mod not_ascii;
mod options;
mod parser;
mod preprocessor;
mod session;

use std::path::{Path, PathBuf};

pub use marks::Mark;
pub use options::{FileReader, Form, MacroOption, Options, PreprocessMode};
use session::Session;
use source::{Diagnostic, SourceMap};

pub struct Parsed {
    pub file: ast::File,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file read for `#include` or INCLUDE, once each.
    pub included: Vec<PathBuf>,
    pub marks: Vec<Mark>,
}

pub struct Preprocessed {
    pub text: Vec<u8>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file read for `#include`, once each.
    pub included: Vec<PathBuf>,
}

/// Parses the file at `path`, whose contents are `bytes`.
pub fn parse(
    path: &Path,
    bytes: Vec<u8>,
    options: &Options,
    reader: &dyn FileReader,
    sources: &mut SourceMap,
) -> Parsed {
    let mut session = Session::new(options, reader, sources);
    let mut text = session.open(path.to_owned(), bytes);
    if options.preprocess {
        let expanded = preprocessor::run(&mut session, &text, PreprocessMode::Plain);
        (text.base, text.bytes) = session.sources.add_derived(expanded);
    }
    let statements = normalize::run(&mut session, &text);
    let file = parser::run(&statements, options, &mut session.diagnostics, &mut session.marks);
    Parsed { file, diagnostics: session.diagnostics, included: session.included, marks: session.marks }
}

/// Runs only the preprocessor.
pub fn preprocess(
    path: &Path,
    bytes: Vec<u8>,
    mode: PreprocessMode,
    options: &Options,
    reader: &dyn FileReader,
    sources: &mut SourceMap,
) -> Preprocessed {
    let mut session = Session::new(options, reader, sources);
    let text = session.open(path.to_owned(), bytes);
    let text = preprocessor::run(&mut session, &text, mode).bytes().to_vec();
    Preprocessed { text, diagnostics: session.diagnostics, included: session.included }
}
