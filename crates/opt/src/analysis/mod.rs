//! The one dependence analysis.
//!
//! A [`Survey`] walks some code and lists its [`Access`]es, with subscripts as [`Linear`] forms in the indices of the
//! loops around them. [`dependence`] then tells, for two accesses, in which iterations they can meet.

mod access;
mod dependence;
mod linear;
mod symbols;
#[cfg(test)]
mod tests;
mod writes;

pub use access::{Access, Element, Reached, Survey, Touch, all_touches, stored_by, touches};
pub use dependence::{Dependence, Directions, dependence};
pub use linear::{Atom, Linear};
pub use symbols::Symbols;
pub use writes::Writes;
