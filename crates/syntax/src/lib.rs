//! From the bytes of a source file to its syntax tree.
//!
//! Input: a file, [`Options`], and a [`FileReader`] for what the file includes. Output: an [`ast::File`] and
//! diagnostics. The preprocessor runs first if asked; then both source forms are normalised to one text of
//! statements, which is parsed by recursive descent.
//!
//! Invariants: there is always a tree, in which a bad statement is an error node. This crate knows nothing of
//! symbols and does no I/O.

pub mod ast;
mod options;

use std::path::{Path, PathBuf};

pub use options::{FileReader, Form, MacroOption, Options, PreprocessMode};
use source::{Diagnostic, SourceMap, Span};

pub struct Parsed {
    pub file: ast::File,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file read for `#include` or INCLUDE, once each.
    pub included: Vec<PathBuf>,
}

pub struct Preprocessed {
    pub text: Vec<u8>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file read for `#include`, once each.
    pub included: Vec<PathBuf>,
}

/// Parses the file at `path`, whose contents are `bytes`.
pub fn parse(
    _path: &Path,
    _bytes: Vec<u8>,
    _options: &Options,
    _reader: &dyn FileReader,
    _sources: &mut SourceMap,
) -> Parsed {
    let diagnostics = vec![Diagnostic::error(Span::default(), "parsing is not implemented")];
    Parsed { file: ast::File::default(), diagnostics, included: Vec::new() }
}

/// Runs only the preprocessor.
pub fn preprocess(
    _path: &Path,
    _bytes: Vec<u8>,
    _mode: PreprocessMode,
    _options: &Options,
    _reader: &dyn FileReader,
    _sources: &mut SourceMap,
) -> Preprocessed {
    let diagnostics = vec![Diagnostic::error(Span::default(), "preprocessing is not implemented")];
    Preprocessed { text: Vec::new(), diagnostics, included: Vec::new() }
}
