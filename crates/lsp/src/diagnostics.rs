//! The compiler's messages about one file, as an editor takes them.

use index::Analysis;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};
use source::Span;

use crate::convert;

/// An error in an included file is also shown on the line that includes it.
pub fn diagnostics((analysis, file): (&Analysis, Span)) -> Vec<lsp_types::Diagnostic> {
    let is_here = |span: Span| (file.start..=file.end).contains(&span.start);
    let convert = |diagnostic: &source::Diagnostic| {
        let mut related: Vec<(Span, &str)> = diagnostic.secondary.iter().map(|(span, text)| (*span, &**text)).collect();
        let mut span = diagnostic.span;
        if span.is_known() && !is_here(span) {
            let included = &analysis.place(span).text.path;
            let line = analysis.includes.iter().find(|(line, path)| is_here(*line) && path == included);
            related.insert(0, (span, "in this included file"));
            span = line.filter(|_| diagnostic.is_error())?.0;
        }
        let related = related.into_iter().filter(|(span, _)| span.is_known()).map(|(span, text)| {
            DiagnosticRelatedInformation { location: convert::location(&analysis.place(span)), message: text.into() }
        });
        let lines = [&diagnostic.message].into_iter().chain(&diagnostic.label).chain(&diagnostic.help);
        Some(lsp_types::Diagnostic {
            range: convert::range(&analysis.place(span)),
            severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            code: diagnostic.lint.map(|lint| NumberOrString::String(format!("-W{}", lint.name))),
            source: Some("oxfort".into()),
            message: lines.map(String::as_str).collect::<Vec<_>>().join("\n"),
            related_information: Some(related.collect()),
            tags: diagnostic
                .lint
                .filter(|lint| lint.name.starts_with("unused-"))
                .map(|_| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        })
    };
    analysis.diagnostics.iter().filter_map(convert).collect()
}
