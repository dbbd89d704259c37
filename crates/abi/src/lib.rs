//! What the compiler and the runtime share, defined once. Knows nothing of either.

pub mod descriptor;
pub mod type_table;
