//! The place that a question is about, with as much of the index brought up to date as the answer needs.

use index::{Analysis, Hit, Index, Text};
use lsp_types::TextDocumentPositionParams;
use source::Span;

use crate::convert;
use crate::server::Server;

/// A position in a file that is up to date.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub index: &'a Index,
    pub analysis: &'a Analysis,
    /// The span of the whole file in the analysis.
    pub file: Span,
    pub text: &'a Text,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn hits(self) -> Vec<Hit<'a>> {
        let is_included = !std::ptr::eq(self.text, self.analysis.text());
        if is_included {
            self.index.at(&self.text.path, self.offset)
        } else {
            self.analysis.hits_at(self.file, self.offset).collect()
        }
    }

    pub fn line(self) -> Span {
        let line = self.text.line_range(self.text.line_of(self.offset));
        Span::new(self.file.start + line.start as u32, self.file.start + line.end as u32)
    }
}

impl Server<'_> {
    /// For a question about one place. `None` for a file that is no part of any analysis.
    pub fn cursor(&mut self, params: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let path = convert::path(&params.text_document.uri);
        match self.documents.get(&path) {
            Some(document) => {
                self.workspace.refresh_around(&path, Some(convert::offset(&document.text, params.position)))
            }
            None => self.workspace.refresh_file(&path),
        }
        let (index, (analysis, file)) = (self.workspace.index(), self.workspace.latest(&path)?);
        let text = analysis.place(file).text;
        Some(Cursor { index, analysis, file, text, offset: convert::offset(text, params.position) })
    }

    /// For a question about the whole file.
    pub fn cursor_in_file(&mut self, params: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        self.workspace.refresh_file(&convert::path(&params.text_document.uri));
        self.cursor(params)
    }

    /// For a question about the whole project.
    pub fn cursor_in_project(&mut self, params: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        self.workspace.refresh();
        self.cursor(params)
    }
}
