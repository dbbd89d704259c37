//! Diagnostics as text for a terminal.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::map::SourceLine;
use crate::{Diagnostic, Severity, SourceMap};

/// A source line as valid UTF-8, and the ranges to mark in it.
struct Excerpt<'a> {
    file: &'a str,
    line: u32,
    text: String,
    marks: Vec<Annotation<'a>>,
}

/// Renders a diagnostic with its `file:line:column` and source lines. The text ends with a newline.
pub fn render(diagnostic: &Diagnostic, sources: &SourceMap, color: bool) -> String {
    let primary = (diagnostic.span, AnnotationKind::Primary, diagnostic.label.as_deref());
    let secondary = diagnostic.secondary.iter().map(|(span, text)| (*span, AnnotationKind::Context, Some(&**text)));
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for (span, kind, label) in std::iter::once(primary).chain(secondary) {
        let Some(SourceLine { location, text, range }) = sources.source_line(span) else { continue };
        let text = printable(text);
        let mark = kind.span(text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)).label(label);
        match excerpts.iter_mut().find(|excerpt| (excerpt.file, excerpt.line) == (location.file, location.line)) {
            Some(excerpt) => excerpt.marks.push(mark),
            None => excerpts.push(Excerpt { file: location.file, line: location.line, text, marks: vec![mark] }),
        }
    }

    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = match diagnostic.lint {
        Some(lint) => format!("{} [-W{}]", diagnostic.message, lint.name),
        None => diagnostic.message.clone(),
    };
    let snippets = excerpts.into_iter().map(|Excerpt { file, line, text, marks }| {
        Snippet::source(text).path(file).line_start(line as usize).annotations(marks)
    });
    let group = Group::with_title(level.primary_title(title))
        .elements(snippets)
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}

/// Replaces each byte that is not UTF-8 by one `?`, so that offsets hold.
fn printable(bytes: &[u8]) -> String {
    bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '?'))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Span;

    #[test]
    fn shows_position_line_and_help_even_for_latin_1() {
        let mut sources = SourceMap::new();
        let (base, _) = sources.add_file("a.f90".into(), b"\nx = '\xe9' + y\n".to_vec());
        let diagnostic = Diagnostic::error(Span::new(base + 11, base + 12), "no type").label("here").help("declare it");
        let text = render(&diagnostic, &sources, false);
        for part in ["error: no type", "a.f90:2:11", "x = '?' + y", "^ here", "help: declare it"] {
            assert!(text.contains(part), "{text}");
        }
    }
}
