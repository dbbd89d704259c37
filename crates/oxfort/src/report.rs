//! Which diagnostics are shown, and as what.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use source::{Diagnostic, Lint, LintGroup, Severity, SourceMap, lint};

use crate::structured::Format;
use crate::{Failure, Result, files};

#[derive(Default)]
pub struct Reporting {
    pub is_quiet: bool,
    pub all: bool,
    pub extra: bool,
    pub all_are_errors: bool,
    /// Lints switched on or off by name, in order.
    pub lints: Vec<(String, bool)>,
    /// Lints made errors, or kept warnings, by name.
    pub errors: Vec<(String, bool)>,
    /// No limit if 0.
    pub most_errors: usize,
    pub color: Option<bool>,
    pub explains: bool,
    /// `-fdiagnostics-format=`, and whether the document goes to a file.
    pub structured: Option<(Format, bool)>,
    entries: Mutex<Vec<serde_json::Value>>,
    /// The files so far, and the external procedures that they define and call.
    files: Mutex<(Vec<SourceMap>, sema::AcrossFiles)>,
}

fn last_setting(settings: &[(String, bool)], lint: &Lint) -> Option<bool> {
    settings.iter().rfind(|setting| setting.0 == lint.name).map(|setting| setting.1)
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().expect("a panic ends the command")
}

impl Reporting {
    pub fn severity(&self, diagnostic: &Diagnostic) -> Option<Severity> {
        let (Severity::Warning, Some(lint)) = (diagnostic.severity, diagnostic.lint) else {
            return Some(diagnostic.severity);
        };
        let by_group = match lint.group {
            LintGroup::Default => true,
            LintGroup::All => self.all,
            LintGroup::Extra => self.extra,
            LintGroup::Named => false,
        };
        let is_error = last_setting(&self.errors, lint).unwrap_or(self.all_are_errors);
        let is_shown = !self.is_quiet && last_setting(&self.lints, lint).unwrap_or(by_group);
        is_shown.then_some(if is_error { Severity::Error } else { Severity::Warning })
    }

    /// Fails if any is an error, or has been made one.
    pub fn show(&self, diagnostics: impl IntoIterator<Item = Diagnostic>, sources: &SourceMap) -> Result<()> {
        let mut errors = 0;
        for diagnostic in diagnostics {
            let Some(severity) = self.severity(&diagnostic) else { continue };
            let color = self.color.unwrap_or_else(|| std::io::stderr().is_terminal());
            let diagnostic = Diagnostic { severity, ..diagnostic };
            match self.structured {
                Some((format, _)) => locked(&self.entries).push(format.entry(&diagnostic, sources)),
                None => eprintln!("{}", source::render(&diagnostic, sources, color)),
            }
            errors += usize::from(severity == Severity::Error);
            if errors > 0 && errors == self.most_errors {
                break;
            }
        }
        if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
    }

    /// Compares the calls and the external procedures of a file with those of the files before it.
    pub fn show_mismatches(&self, program: &hir::Program, sources: &SourceMap) -> Result<()> {
        if self.severity(&Diagnostic::warning(&lint::ARGUMENT_MISMATCH, source::Span::default(), "")).is_none() {
            return Ok(());
        }
        let (files, externals) = &mut *locked(&self.files);
        files.push(sources.clone());
        let show = |sema::Mismatch { file, diagnostic, definition: (home, span) }| {
            let at = files[home].location(span);
            self.show(
                [diagnostic.help(format!("it is defined at {}:{}:{}", at.file, at.line, at.column))],
                &files[file],
            )
        };
        externals.add(files.len() - 1, program).into_iter().map(show).fold(Ok(()), Result::and)
    }

    /// Writes the document of structured diagnostics, if one was asked for. A file is named after `source`.
    pub fn finish(&self, source: &Path) -> Result<()> {
        let Some((format, is_for_file)) = self.structured else { return Ok(()) };
        let document = format.document(std::mem::take(&mut locked(&self.entries))) + "\n";
        if !is_for_file {
            eprint!("{document}");
            return Ok(());
        }
        let name = Path::new(source.file_name().unwrap_or_default());
        files::write(&name.with_added_extension(format.suffix()), document.as_bytes())
    }

    pub fn show_remarks(&self, mut remarks: Vec<opt::Remark>, sources: &SourceMap) -> Result<()> {
        remarks.retain(|remark| remark.span.is_known());
        for opt::Remark { span, kind, message } in remarks.iter().filter(|_| self.explains) {
            let at = sources.location(*span);
            eprintln!("{}:{}:{}: remark: {message} [{}]", at.file, at.line, at.column, kind.name());
        }
        let temporaries = remarks.into_iter().filter(|remark| remark.kind.is_temporary());
        self.show(temporaries.map(|it| Diagnostic::warning(&lint::ARRAY_TEMPORARIES, it.span, it.message)), sources)
    }
}
