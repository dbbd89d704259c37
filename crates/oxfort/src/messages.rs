//! Shows the diagnostics of one source file.

use std::io::IsTerminal;

use source::{Diagnostic, Severity, SourceMap};

use crate::Failure;
use crate::invocation::Invocation;

/// Without `-fmax-errors`, this many are enough to go on with.
const DEFAULT_MAX_ERRORS: usize = 100;

/// Fails if any is an error, or a warning that the options make one.
pub fn show(invocation: &Invocation, sources: &SourceMap, diagnostics: Vec<Diagnostic>) -> Result<(), Failure> {
    let mut shown: Vec<_> = diagnostics.into_iter().filter_map(|diagnostic| graded(invocation, diagnostic)).collect();
    shown.sort_by_key(|diagnostic| diagnostic.span.start);
    let limit = invocation.warnings.max_errors.unwrap_or(DEFAULT_MAX_ERRORS);
    let mut errors = 0;
    for diagnostic in &shown {
        if errors == limit && limit > 0 {
            eprintln!("oxfort: no more messages are shown: the limit is -fmax-errors={limit}");
            break;
        }
        let color = invocation.color.unwrap_or_else(|| std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none());
        eprintln!("{}", source::render(diagnostic, sources, color));
        errors += usize::from(diagnostic.is_error());
    }
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// `--explain` lists them all on standard output. Those about temporaries are also warnings.
pub fn show_remarks(invocation: &Invocation, sources: &SourceMap, remarks: Vec<opt::Remark>) -> Result<(), Failure> {
    for remark in remarks.iter().filter(|remark| invocation.explains && remark.span.is_known()) {
        let source::Location { file, line, column } = sources.location(remark.span);
        println!("{file}:{line}:{column}: {}: {}", remark.kind.name(), remark.message);
    }
    let temporaries = remarks.into_iter().filter(|remark| remark.kind.is_temporary());
    let warning = |remark: opt::Remark| Diagnostic::warning(&source::lint::ARRAY_TEMPORARIES, remark.span, remark.message);
    show(invocation, sources, temporaries.map(warning).collect())
}

fn graded(invocation: &Invocation, diagnostic: Diagnostic) -> Option<Diagnostic> {
    match (diagnostic.severity, diagnostic.lint) {
        (Severity::Warning, Some(lint)) => Some(Diagnostic { severity: invocation.warnings.severity(lint)?, ..diagnostic }),
        _ => Some(diagnostic),
    }
}
