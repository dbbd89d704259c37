//! What the compiler has to say about a program, before any decision on how, or whether, to show it.

use crate::{Lint, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// Tells apart the errors that a tool acts on, whatever their wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// No directory has the file that an INCLUDE line or an `#include` names.
    MissingInclude,
    /// No directory has the file of a module that is used.
    MissingModule,
}

/// One message. Stages report every warning; the command drops or promotes them by their lint.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub lint: Option<&'static Lint>,
    pub code: Option<Code>,
    pub span: Span,
    pub message: String,
    /// Shown beneath `span`.
    pub label: Option<String>,
    /// The other side of the story: a declaration, an interface, an earlier use.
    pub secondary: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic {
            severity: Severity::Error,
            lint: None,
            code: None,
            span,
            message,
            label: None,
            secondary: vec![],
            help: None,
        }
    }

    pub fn warning(lint: &'static Lint, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(span, message).into_warning(lint)
    }

    pub fn into_warning(self, lint: &'static Lint) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, lint: Some(lint), ..self }
    }

    pub fn code(self, code: Code) -> Diagnostic {
        Diagnostic { code: Some(code), ..self }
    }

    pub fn label(mut self, text: impl Into<String>) -> Diagnostic {
        self.label = Some(text.into());
        self
    }

    pub fn secondary(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.secondary.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Diagnostic {
        self.help = Some(text.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
