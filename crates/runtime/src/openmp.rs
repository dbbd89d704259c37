//! Atomic accesses, and the originals of task reductions.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{self, AtomicI8, AtomicI16, AtomicI32, AtomicI64};

use crate::program;

/// For the address of each copy, its originals from the outermost scope in.
static ORIGINALS: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());

/// Evaluates `$body` with `$cell` as the atomic integer of this size at the location.
macro_rules! with_cell {
    ($location:ident, $size:ident, |$cell:ident| $body:expr) => {
        with_cell!($location, $size, $cell, $body, 1 AtomicI8, 2 AtomicI16, 4 AtomicI32, _ AtomicI64)
    };
    ($location:ident, $size:ident, $cell:ident, $body:expr, $($bytes:tt $atomic:ident),*) => {
        match $size {
            $($bytes => {
                let $cell = $atomic::from_ptr($location.cast());
                $body
            })*
        }
    };
}

entries! {
    fn atomic_load(location: *mut u8, size: i64) -> i64 {
        with_cell!(location, size, |cell| cell.load(SeqCst) as _)
    }

    fn atomic_store(location: *mut u8, size: i64, bits: i64) {
        with_cell!(location, size, |cell| cell.store(bits as _, SeqCst))
    }

    fn atomic_exchange_if(location: *mut u8, size: i64, old: i64, new: i64) -> i32 {
        with_cell!(location, size, |cell| cell.compare_exchange(old as _, new as _, SeqCst, SeqCst).is_ok().into())
    }

    fn fence() {
        atomic::fence(SeqCst);
    }

    fn join_reduction(copy: *const u8, original: *const u8) {
        program::lock(&ORIGINALS).entry(copy as usize).or_default().push(original as usize);
    }

    fn leave_reduction(copy: *const u8) {
        let mut all = program::lock(&ORIGINALS);
        if all.get_mut(&(copy as usize)).is_some_and(|originals| originals.pop().is_some() && originals.is_empty()) {
            all.remove(&(copy as usize));
        }
    }

    fn reduction_original(item: *const u8) -> *const u8 {
        let all = program::lock(&ORIGINALS);
        all.get(&(item as usize)).and_then(|originals| originals.last()).map_or(item, |&original| original as *const u8)
    }
}
