//! What the compiler and the runtime share, defined once. Knows nothing of either.

pub mod descriptor;
pub mod entry;
pub mod format;
pub mod io;
pub mod library;
pub mod openmp;
pub mod options;
pub mod type_table;
pub mod unset;
