//! Input/output (F2023 clauses 12 and 13).
//!
//! From the bottom: a [`stream`] buffers a file; a [`unit`] connects one, or an [`internal`] file, and [`record`] and
//! [`unformatted`] find its records; [`edit`] converts one field; [`formatted`], [`list`] and [`namelist`] match fields
//! with items; [`transfer`] and the modules of the other statements serve a [`statement`], which holds its unit's lock
//! in the [`table`] from start to end.

mod defined;
mod edit;
mod environment;
mod error;
mod excerpt;
mod formatted;
mod inquire;
mod internal;
mod list;
mod modes;
mod namelist;
mod open;
mod position;
mod record;
mod specifiers;
mod statement;
mod stream;
mod table;
mod transfer;
mod unformatted;
mod unit;

pub use self::defined::Procedure;
pub use self::environment::environment;
use self::error::Result;
use self::stream::Stream;
pub use self::table::{flush_all, flush_before_exit};

pub const STANDARD_INPUT: i32 = abi::io::DEFAULT_INPUT as i32;
pub const STANDARD_OUTPUT: i32 = abi::io::DEFAULT_OUTPUT as i32;

/// For the intrinsics that treat a unit as bytes. `None` if it is not connected, or on any error.
pub fn with_stream<T>(number: i32, action: impl FnOnce(&mut Stream) -> Result<T>) -> Option<T> {
    let mut lock = table::lock(number);
    let unit = lock.connection().as_mut()?;
    unit.leave_record().ok()?;
    unit.after_endfile = false;
    action(unit.stream()).ok()
}

pub fn get_byte(number: i32) -> Option<u8> {
    let mut byte = [0];
    with_stream(number, |stream| stream.read(&mut byte)).filter(|&count| count == 1).map(|_| byte[0])
}

pub fn put_byte(number: i32, byte: u8) -> bool {
    with_stream(number, |stream| stream.write(&[byte]).and_then(|()| stream.end_statement())).is_some()
}

pub fn flush_unit(number: i32) {
    if let Some(unit) = table::lock(number).connection() {
        unit.flush_or_fail();
    }
}
