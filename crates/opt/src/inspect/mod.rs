//! Questions that several passes ask of some code, answered from its text alone.

mod affine;
mod control;
mod cost;
mod places;
mod values;

pub use affine::*;
pub use control::*;
pub use cost::*;
pub use places::*;
pub use values::*;
