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
mod standard;

pub use diagnostic::{Code, Diagnostic, Severity};
pub use lint::{Lint, LintGroup};
pub use map::{DerivedText, Location, SourceMap, Span};
pub use render::render;
pub use standard::Standard;
