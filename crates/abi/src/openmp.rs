//! What OpenMP constructs need that is the same under libgomp and libomp.
//!
//! An atomic location has 1, 2, 4 or 8 bytes, and its bits travel in the low end of an integer. Every access is
//! sequentially consistent.

use crate::entry::entries;

/// The bytes that [`ENVIRONMENT_OPEN`] fills.
pub const ENVIRONMENT_SIZE: u64 = crate::entry::FLOATING_STATUS_SIZE as u64 + 8;

entries! {
    ATOMIC_LOAD = Anything atomic_load(location: Ptr, size: I64) -> I64;
    ATOMIC_STORE = Anything atomic_store(location: Ptr, size: I64, bits: I64);
    /// Stores `new` if the location holds `old`, and returns whether it did.
    ATOMIC_EXCHANGE_IF = Anything atomic_exchange_if(location: Ptr, size: I64, old: I64, new: I64) -> I32;
    FENCE = Anything fence();
    /// Says that a task which reduces into the storage at `copy` is to combine its part with that at `original`.
    JOIN_REDUCTION = Anything join_reduction(copy: Ptr, original: Ptr);
    /// Undoes the last join of this copy.
    LEAVE_REDUCTION = Anything leave_reduction(copy: Ptr);
    /// The original that `item` was last joined to, or else `item`.
    REDUCTION_ORIGINAL = Anything reduction_original(item: Ptr) -> Ptr;
    /// Notes this thread's floating-point environment, for the threads that are to do parts of one of its loops.
    ENVIRONMENT_OPEN = Anything environment_open(environment: Ptr);
    /// Calls `kernel(context, start, end, thread)` in that environment, and notes the exceptions that it raises.
    ENVIRONMENT_RUN = Anything environment_run(environment: Ptr, kernel: Ptr, context: Ptr, start: I64, end: I64, thread: I64);
    /// Sets the flags of those exceptions on this thread.
    ENVIRONMENT_CLOSE = Anything environment_close(environment: Ptr);
}
