//! What the command line says about reading source.

use std::path::{Path, PathBuf};

use source::Standard;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Free,
    Fixed,
}

/// A `-D` or a `-U`.
#[derive(Clone, Debug)]
pub enum MacroOption {
    /// `NAME`, `NAME=text` or `NAME(a,b)=text`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub form: Form,
    pub standard: Standard,
    /// Whether [`parse`](crate::parse) runs the preprocessor. Line markers are followed either way.
    pub preprocess: bool,
    /// Applied in order. The predefined macros belong here too: only `__FILE__` and `__LINE__` are built in.
    pub macros: Vec<MacroOption>,
    pub include_directories: Vec<PathBuf>,
    /// `-ffixed-line-length-N`, with 0 for `none`. The default is 72.
    pub fixed_line_length: Option<usize>,
    /// `-ffree-line-length-N`, with 0 for `none`. The default depends on the standard.
    pub free_line_length: Option<usize>,
    /// `Some(true)` for `-fd-lines-as-code`, `Some(false)` for `-fd-lines-as-comments`.
    pub d_lines_as_code: Option<bool>,
    /// `-fno-pad-source`: a continued literal takes no blanks from the end of a short fixed-form line.
    pub unpadded: bool,
    pub backslash: bool,
    pub dollar_ok: bool,
    /// `-fpre-include=`: a file that is read before the source.
    pub pre_include: Option<String>,
    /// `-funsigned`.
    pub unsigned: bool,
    pub cray_pointers: bool,
    /// `-fdec`: STRUCTURE, UNION, RECORD, AUTOMATIC, STATIC, and `.` between components.
    pub dec: bool,
    /// `-fopenmp`: `!$` lines are code, and `!$omp` lines are directives.
    pub openmp: bool,
    /// `-fopenmp-simd`: the `simd` directives count even without `-fopenmp`.
    pub openmp_simd: bool,
}

/// What [`preprocess`](crate::preprocess) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreprocessMode {
    /// `-E`.
    WithLineMarkers,
    /// `-E -P`.
    Plain,
    /// `-E -dM`.
    Macros,
}

/// Where included files come from: the disk, or an editor's buffers.
pub trait FileReader {
    /// The contents of a file, or `None` if it cannot be read.
    fn read(&self, path: &Path) -> Option<Vec<u8>>;
}

impl<F: Fn(&Path) -> Option<Vec<u8>>> FileReader for F {
    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self(path)
    }
}
