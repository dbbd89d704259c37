//! What the compiler and the runtime share, defined once. Knows nothing of either.
//!
//! It declares the entry points ([`entry`], [`io`], [`library`], [`openmp`], [`unset`]) and lays out the data that
//! crosses them ([`descriptor`], [`type_table`], [`options`]). The only logic is the parser of a [`format`](mod@format).

pub mod descriptor;
pub mod entry;
pub mod format;
pub mod io;
pub mod library;
pub mod openmp;
pub mod options;
pub mod type_table;
pub mod unset;
