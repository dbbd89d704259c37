//! What the preprocessor and the normaliser share: finding included files, line markers, and diagnostics.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use source::{Code, Diagnostic, SourceMap, Span};

use crate::encoding::plain_text;
use crate::{FileReader, Mark, Options};

const INCLUDE_DEPTH_LIMIT: usize = 200;

/// A file, as read or as preprocessed.
pub(crate) struct Text {
    pub path: PathBuf,
    /// The offset of the first byte in the source map.
    pub base: u32,
    pub bytes: Arc<Vec<u8>>,
}

pub(crate) struct Session<'a> {
    pub options: &'a Options,
    pub sources: &'a mut SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub included: Vec<PathBuf>,
    pub marks: Vec<Mark>,
    reader: &'a dyn FileReader,
    /// The directories of the files whose include lines are being followed, outermost first.
    including: Vec<PathBuf>,
    /// Set once the depth limit is met, so that a file that includes itself twice ends at once.
    too_deep: bool,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, reader: &'a dyn FileReader, sources: &'a mut SourceMap) -> Session<'a> {
        let (diagnostics, included, marks, including) = Default::default();
        Session { options, sources, diagnostics, included, marks, reader, including, too_deep: false }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(span, message));
    }

    /// Adds a file to the source map, as plain text.
    pub fn open(&mut self, path: PathBuf, bytes: Vec<u8>) -> Text {
        let (base, bytes) = self.sources.add_file(path.to_string_lossy().into_owned(), plain_text(bytes));
        Text { path, base, bytes }
    }

    /// Reads a file that `from` includes. After a success the caller owes a call of [`Session::leave_include`].
    pub fn enter_include(&mut self, name: &[u8], from: &Text, span: Span) -> Option<Text> {
        if self.including.len() == INCLUDE_DEPTH_LIMIT && !self.too_deep {
            self.too_deep = true;
            let message = format!("included files are nested more than {INCLUDE_DEPTH_LIMIT} deep");
            self.diagnostics.push(Diagnostic::error(span, message).help("does a file include itself?"));
        }
        if self.too_deep {
            return None;
        }
        let name = Path::new(OsStr::from_bytes(name));
        let beside = from.path.parent().unwrap_or(Path::new("")).to_owned();
        let directories = std::iter::once(&beside).chain(self.including.first());
        let found = directories.chain(&self.options.include_directories).find_map(|directory| {
            let path = directory.join(name);
            self.reader.read(&path).map(|bytes| (path, bytes))
        });
        let Some((path, bytes)) = found else {
            let diagnostic = Diagnostic::error(span, format!("cannot find the included file `{}`", name.display()));
            self.diagnostics.push(diagnostic.code(Code::MissingInclude).help("name its directory with -I"));
            return None;
        };
        if !self.included.contains(&path) {
            self.included.push(path.clone());
        }
        self.marks.push(Mark::Includes(span, path.clone()));
        self.including.push(beside);
        Some(self.open(path, bytes))
    }

    pub fn leave_include(&mut self) {
        self.including.pop();
    }

    /// Follows the `12 "file"` of a line marker at `offset`. Returns false if `text` is not of that form.
    pub fn line_marker(&mut self, text: &[u8], offset: u32) -> bool {
        let text = String::from_utf8_lossy(text);
        let Some(Ok(line)) = text.split_whitespace().next().map(str::parse) else { return false };
        let path = text.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
        let path = path.map(|(path, _)| path.replace("\\\"", "\"").replace("\\\\", "\\"));
        self.sources.add_line_marker(offset, line, path);
        true
    }
}
