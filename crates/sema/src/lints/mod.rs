//! Warnings about valid programs. None is looked for unless [`Options::lints`](crate::Options::lints) is set.

mod usage;
mod values;

pub use usage::Usage;
