//! What compiler and runtime share for `-fcheck=undefined`.
//!
//! Storage that has no value yet is filled with [`PATTERN`], and the runtime keeps a *mark* for each of its bytes. A
//! read is reported only if it finds both. The pattern makes the usual case a comparison, and lets code that was built
//! without the check set a variable. The marks let a program compute the pattern as a value like any other.

use crate::entry::entries;

/// No UTF-8 text has this byte, and repeated it is a real of a huge magnitude.
pub const PATTERN: u8 = 0xf7;

entries! {
    /// Fills and marks the bytes.
    UNSET = Arguments unset(address: Ptr, bytes: I64);
    /// Removes the marks of the bytes.
    MARK_SET = Arguments mark_set(address: Ptr, bytes: I64);
    /// Gives the target the marks of the source. They may overlap.
    COPY_MARKS = Arguments copy_marks(target: Ptr, source: Ptr, bytes: I64);
    /// Whether any of these values, of `size` bytes each, has never been set.
    HAS_UNSET = Arguments has_unset(address: Ptr, size: I64, count: I64) -> I32;
    /// On entry to a procedure that was built with the check.
    ENTER_CHECKED = Arguments enter_checked(procedure: Ptr);
    /// After a call: if the procedure was built without the check, takes it that it has set the bytes. If `runs_on`,
    /// they are the start of a sequence whose end is not known.
    AFTER_CALL = Arguments after_call(procedure: Ptr, address: Ptr, bytes: I64, runs_on: I32);
}
