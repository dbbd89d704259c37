//! Diagnostics for tools: gcc's JSON, and SARIF 2.1.0. One document covers the whole command.

use serde_json::{Value, json};
use source::{Diagnostic, Location, SourceMap, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Sarif,
}

impl Format {
    pub fn suffix(self) -> &'static str {
        match self {
            Format::Json => "gcc.json",
            Format::Sarif => "sarif",
        }
    }

    pub fn entry(self, diagnostic: &Diagnostic, sources: &SourceMap) -> Value {
        let level = if diagnostic.is_error() { "error" } else { "warning" };
        let option = diagnostic.lint.map(|lint| format!("-W{}", lint.name));
        let place =
            |span: Span, label: Option<&str>| span.is_known().then(|| self.place(sources.location(span), label));
        let primary = place(diagnostic.span, diagnostic.label.as_deref());
        let others = diagnostic.secondary.iter().filter_map(|(span, text)| place(*span, Some(text)));
        match self {
            Format::Json => json!({
                "kind": level,
                "message": diagnostic.message,
                "option": option,
                "locations": primary.into_iter().chain(others).collect::<Vec<_>>(),
                "children": Vec::from_iter(diagnostic.help.iter().map(|help| json!({"kind": "note", "message": help}))),
            }),
            Format::Sarif => json!({
                "ruleId": option.as_deref().unwrap_or(level),
                "level": level,
                "message": {"text": diagnostic.help.iter().fold(diagnostic.message.clone(), |text, help| text + "; " + help)},
                "locations": Vec::from_iter(primary),
                "relatedLocations": others.collect::<Vec<_>>(),
            }),
        }
    }

    fn place(self, Location { file, line, column }: Location, label: Option<&str>) -> Value {
        match self {
            Format::Json => json!({"caret": {"file": file, "line": line, "column": column}, "label": label}),
            Format::Sarif => json!({
                "physicalLocation": {"artifactLocation": {"uri": file}, "region": {"startLine": line, "startColumn": column}},
                "message": {"text": label.unwrap_or("here")},
            }),
        }
    }

    pub fn document(self, entries: Vec<Value>) -> String {
        let tool = json!({"driver": {"name": "oxfort", "version": env!("CARGO_PKG_VERSION")}});
        match self {
            Format::Json => Value::Array(entries),
            Format::Sarif => json!({"version": "2.1.0", "runs": [{"tool": tool, "results": entries}]}),
        }
        .to_string()
    }
}
