//! Source text, positions in it, and diagnostics as data.
//!
//! Input: the bytes of files, and texts derived from them. Output: a [`SourceMap`] that turns any [`Span`] into a
//! file, line and column, and the rendering of a [`Diagnostic`].
//!
//! Invariants: this crate knows nothing of Fortran's grammar and does no I/O. Source is bytes, and need not be UTF-8.

pub mod activity;
mod diagnostic;
pub mod lint;
mod map;
mod render;

pub use diagnostic::{Diagnostic, Severity};
pub use lint::{Lint, LintGroup};
pub use map::{DerivedText, Location, SourceMap, Span};
pub use render::render;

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
