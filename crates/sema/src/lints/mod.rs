//! Warnings about valid programs. None of this runs unless [`Options::lints`](crate::Options::lints) is set.

mod usage;
mod values;

pub use usage::Usage;
