//! Storage for arrays and temporaries.

use std::cell::{RefCell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::program;

/// Storage from `malloc`, for generated code to free.
pub fn allocate(bytes: usize) -> *mut u8 {
    let block = unsafe { libc::malloc(bytes.max(1)) };
    if block.is_null() {
        unsafe { program::out_of_memory(ptr::null(), 0, bytes as i64) }
    }
    block.cast()
}

/// Stops glibc from handing big blocks back to the kernel, only to fault them in again on the next ALLOCATE.
pub fn keep_freed_pages() {
    const LARGEST_MMAP_THRESHOLD: i32 = 32 << 20;
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_MMAP_THRESHOLD);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 * LARGEST_MMAP_THRESHOLD);
    }
}

const ALIGNMENT: usize = 64;
/// A smaller array stays in the first cache, where alignment matters little.
const LEAST_ALIGNED: usize = 32 << 10;
/// `malloc` serves smaller blocks well enough.
const LEAST_CACHED: usize = 64 << 10;
const MOST_BLOCKS_CACHED: usize = 8;
const MOST_BYTES_CACHED: usize = 1 << 30;

/// The least array that is worth huge pages, each of which is filled at its first use.
const LEAST_HUGE: usize = 4 << 20;
const PAGE: usize = 4096;

/// Asks for huge pages, where the system gives them on request. They save page faults and misses of the TLB.
fn advise(block: *mut u8, bytes: usize) {
    if bytes >= LEAST_HUGE && !block.is_null() {
        let skipped = block.align_offset(PAGE);
        unsafe { libc::madvise(block.add(skipped).cast(), (bytes - skipped) / PAGE * PAGE, libc::MADV_HUGEPAGE) };
    }
}

/// `malloc` comes first because it finds an aligned block that has been freed, which `aligned_alloc` does not. Sizes
/// are rounded up by at most a sixteenth, so that such a block also serves an array that has grown a little.
#[inline(never)]
unsafe fn allocate_aligned(bytes: usize) -> *mut u8 {
    let bytes = bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 4)).unwrap_or(bytes);
    let mut block = libc::malloc(bytes);
    if !block.addr().is_multiple_of(ALIGNMENT) {
        libc::free(block);
        block = libc::aligned_alloc(ALIGNMENT, bytes);
    }
    advise(block.cast(), bytes);
    block.cast()
}

const SCRATCH_BYTES: usize = 448;

/// A thread's own room for a short temporary, such as most strings. A task may give it back from another thread.
#[repr(C, align(64))]
struct Scratch {
    is_taken: AtomicBool,
    padding: [u8; ALIGNMENT - 1 - size_of::<Header>()],
    /// Zeros in place of a [`Header`].
    header: [u8; size_of::<Header>()],
    bytes: UnsafeCell<MaybeUninit<[u8; SCRATCH_BYTES]>>,
}

#[inline(always)]
fn take_scratch() -> Option<*mut u8> {
    SCRATCH.with(|scratch| {
        let free = scratch.iter().find(|it| !it.is_taken.load(Ordering::Acquire))?;
        free.is_taken.store(true, Ordering::Relaxed);
        Some(ptr::from_ref(free).cast::<u8>().cast_mut().wrapping_add(ALIGNMENT))
    })
}

#[inline(never)]
unsafe fn take_from_heap(capacity: usize) -> *mut u8 {
    let header = take_cached(capacity).unwrap_or_else(|| {
        let block = allocate(capacity + ALIGNMENT + size_of::<Header>());
        advise(block, capacity);
        Header { block, capacity }
    });
    let temporary = header.block.map_addr(|address| (address + size_of::<Header>()).next_multiple_of(ALIGNMENT));
    temporary.cast::<Header>().sub(1).write(header);
    temporary
}

/// Lies just before a temporary. Dropping it frees the block.
struct Header {
    block: *mut u8,
    capacity: usize,
}

impl Drop for Header {
    fn drop(&mut self) {
        unsafe { libc::free(self.block.cast()) }
    }
}

thread_local! {
    // SAFETY: zeros are valid in every field.
    static SCRATCH: [Scratch; 4] = const { unsafe { std::mem::zeroed() } };
    /// Oldest first.
    static CACHE: RefCell<Vec<Header>> = const { RefCell::new(Vec::new()) };
}

fn take_cached(bytes: usize) -> Option<Header> {
    let take = |cache: &RefCell<Vec<Header>>| {
        let mut cache = cache.borrow_mut();
        let index = cache.iter().rposition(|header| header.capacity >= bytes && header.capacity / 2 <= bytes)?;
        Some(cache.remove(index))
    };
    if bytes < LEAST_CACHED { None } else { CACHE.try_with(take).ok()? }
}

#[inline(never)]
fn release(header: Header) {
    if header.capacity < LEAST_CACHED {
        return;
    }
    // A thread that is ending has no cache, and the block is just freed.
    let _ = CACHE.try_with(|cache| {
        let mut cache = cache.borrow_mut();
        cache.push(header);
        while cache.len() > MOST_BLOCKS_CACHED
            || cache.iter().map(|header| header.capacity).sum::<usize>() > MOST_BYTES_CACHED
        {
            cache.remove(0);
        }
    });
}

entries! {
    fn array_allocate(bytes: i64) -> *mut u8 {
        if (bytes as usize) < LEAST_ALIGNED { libc::malloc(bytes as usize).cast() } else { allocate_aligned(bytes as usize) }
    }

    fn temporary_allocate(bytes: i64) -> *mut u8 {
        let capacity = bytes.max(0) as usize;
        (capacity <= SCRATCH_BYTES).then(take_scratch).flatten().unwrap_or_else(|| take_from_heap(capacity))
    }

    fn temporary_free(temporary: *mut u8) {
        if temporary.is_null() {
            return;
        }
        let header = temporary.cast::<Header>().sub(1);
        if (*header).block.is_null() {
            (*temporary.sub(ALIGNMENT).cast::<Scratch>()).is_taken.store(false, Ordering::Release);
        } else {
            release(header.read());
        }
    }
}
