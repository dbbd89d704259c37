//! The levels of the language, and what each says to a feature that is newer, deleted or an extension.

use crate::{Diagnostic, Span, lint};

/// A level of the language: what `-std=` selects, and what a feature needs.
///
/// A feature is available when its level is at most the selected one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standard {
    F77,
    F90,
    F95,
    F2003,
    F2008,
    F2018,
    F2023,
    /// The latest standard with GNU's extensions.
    #[default]
    Gnu,
    /// As `Gnu`, and silent about deleted features and old extensions.
    Legacy,
}

impl Standard {
    /// Whether a feature of level `feature` may be used under this `-std=`.
    pub fn allows(self, feature: Standard) -> bool {
        feature <= self
    }

    /// The error for a feature that came with level `since`, if that is newer than this one.
    pub fn judge_new(self, since: Standard, span: Span, feature: &str) -> Option<Diagnostic> {
        (!self.allows(since)).then(|| {
            let origin = if since >= Standard::Gnu { "an extension".to_owned() } else { format!("new in {since}") };
            Diagnostic::error(span, format!("{feature} is {origin}, and -std= selects {self}"))
        })
    }

    /// What to say of a feature that level `since` deleted.
    pub fn judge_deleted(self, since: Standard, span: Span, feature: &str) -> Option<Diagnostic> {
        let error = || Diagnostic::error(span, format!("{feature} was deleted in {since}"));
        match self {
            Standard::Legacy => None,
            Standard::Gnu => Some(error().into_warning(&lint::DELETED_FEATURE)),
            _ => (self >= since).then(error),
        }
    }

    /// What to say of an old extension, which only `-std=legacy` accepts in silence.
    pub fn judge_legacy(self, span: Span, feature: &str) -> Option<Diagnostic> {
        let warning = || Diagnostic::warning(&lint::LEGACY_EXTENSION, span, format!("{feature} is an extension"));
        (self == Standard::Gnu).then(warning).or_else(|| self.judge_new(Standard::Gnu, span, feature))
    }
}

impl std::fmt::Display for Standard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Standard::F77 => "Fortran 77",
            Standard::F90 => "Fortran 90",
            Standard::F95 => "Fortran 95",
            Standard::F2003 => "Fortran 2003",
            Standard::F2008 => "Fortran 2008",
            Standard::F2018 => "Fortran 2018",
            Standard::F2023 => "Fortran 2023",
            Standard::Gnu => "GNU Fortran",
            Standard::Legacy => "legacy Fortran",
        })
    }
}
