//! List-directed input and output (F2023 13.10), which namelists share.

mod read;
pub mod write;

pub use self::read::Reader;
pub use self::write::Writer;
