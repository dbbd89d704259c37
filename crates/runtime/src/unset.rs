//! The marks of `-fcheck=undefined`: one bit for each byte of the address space. See [`abi::unset`].
//!
//! A procedure that was built with the check is known by a mark on its first instruction.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use abi::unset::PATTERN;

use crate::program;

const ADDRESS_BITS: u32 = 48;
/// The marks of a region are mapped when the first is made.
const REGION_BITS: u32 = 26;
const WORD: usize = u64::BITS as usize;

/// A value of fewer bytes may well equal the pattern by chance.
const TELLING_SIZE: usize = 4;
/// How far to each side of such a value to look for signs that unchecked code has been storing there.
const NEIGHBOURHOOD: usize = 8;

type Regions = [AtomicPtr<Marks>; 1 << (ADDRESS_BITS - REGION_BITS)];
type Marks = [AtomicU64; (1 << REGION_BITS) / WORD];

/// Null in a program that has nothing checked.
static REGIONS: AtomicPtr<Regions> = AtomicPtr::new(ptr::null_mut());

/// The table at `slot`, made of fresh zero pages if there is none and one `is_needed`.
fn table<T>(slot: &AtomicPtr<T>, is_needed: bool) -> Option<&'static T> {
    #[cold]
    unsafe fn install<T>(slot: &AtomicPtr<T>) {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let pages = libc::mmap(ptr::null_mut(), size_of::<T>(), libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        if pages == libc::MAP_FAILED {
            program::fail("There is no memory left for the records of -fcheck=undefined");
        }
        if slot.compare_exchange(ptr::null_mut(), pages.cast(), AcqRel, Acquire).is_err() {
            libc::munmap(pages, size_of::<T>());
        }
    }
    unsafe {
        if is_needed && slot.load(Acquire).is_null() {
            install(slot);
        }
        slot.load(Acquire).as_ref()
    }
}

fn word_of(address: usize, is_needed: bool) -> Option<&'static AtomicU64> {
    let regions = table(&REGIONS, is_needed)?;
    let marks = table(&regions[(address >> REGION_BITS) % regions.len()], is_needed)?;
    Some(&marks[address / WORD % marks.len()])
}

/// The words that hold marks of these addresses, each with the bits that are theirs.
fn words(addresses: Range<usize>, is_needed: bool) -> impl Iterator<Item = (&'static AtomicU64, u64)> {
    (addresses.start / WORD..addresses.end.div_ceil(WORD)).filter_map(move |number| {
        let start = number * WORD;
        let below = |address: usize| !u64::MAX.unbounded_shl(address.saturating_sub(start).min(WORD) as u32);
        Some((word_of(start, is_needed)?, below(addresses.end) & !below(addresses.start)))
    })
}

fn range(address: *const u8, bytes: i64) -> Range<usize> {
    address.addr()..address.addr() + bytes.max(0) as usize
}

fn has_mark(addresses: Range<usize>) -> bool {
    words(addresses, false).any(|(word, bits)| word.load(Relaxed) & bits != 0)
}

fn is_marked(address: usize) -> bool {
    word_of(address, false).is_some_and(|word| word.load(Relaxed) >> (address % WORD) & 1 != 0)
}

fn mark(addresses: Range<usize>) {
    for (word, bits) in words(addresses, true).filter(|(word, bits)| !word.load(Relaxed) & bits != 0) {
        word.fetch_or(bits, Relaxed);
    }
}

fn unmark(addresses: Range<usize>) {
    for (word, bits) in words(addresses, false).filter(|(word, bits)| word.load(Relaxed) & bits != 0) {
        word.fetch_and(!bits, Relaxed);
    }
}

/// For a store that the runtime itself makes. It costs next to nothing where nothing is checked.
#[inline(always)]
pub fn note_set(bytes: &[u8]) {
    if !REGIONS.load(Relaxed).is_null() {
        unmark(range(bytes.as_ptr(), bytes.len() as i64));
    }
}

unsafe fn is_unset(value: *const u8, size: usize) -> bool {
    let has_pattern = |address| value.with_addr(address).read() == PATTERN;
    let own = range(value, size as i64);
    // One word's worth of bytes lie in one page, so all can be read.
    let floor = own.start / WORD * WORD;
    let mut nearby = own.start.saturating_sub(NEIGHBOURHOOD).max(floor)..(own.end + NEIGHBOURHOOD).min(floor + WORD);
    own.into_iter().all(|address| has_pattern(address) && is_marked(address))
        && (size >= TELLING_SIZE || nearby.all(|address| !is_marked(address) || has_pattern(address)))
}

entries! {
    fn unset(address: *mut u8, bytes: i64) {
        address.write_bytes(PATTERN, bytes.max(0) as usize);
        mark(range(address, bytes));
    }

    fn mark_set(address: *const u8, bytes: i64) {
        unmark(range(address, bytes));
    }

    fn copy_marks(target: *const u8, source: *const u8, bytes: i64) {
        let (mut runs, sources) = (Vec::<Range<usize>>::new(), range(source, bytes));
        if has_mark(sources.clone()) {
            for address in sources.filter(|&address| is_marked(address)) {
                let copy = address - source.addr() + target.addr();
                match runs.last_mut() {
                    Some(run) if run.end == copy => run.end += 1,
                    _ => runs.push(copy..copy + 1),
                }
            }
        }
        unmark(range(target, bytes));
        runs.into_iter().for_each(mark);
    }

    fn has_unset(address: *const u8, size: i64, count: i64) -> i32 {
        let is_unset = |index| is_unset(address.offset((index * size) as isize), size as usize);
        (has_mark(range(address, size * count)) && (0..count).any(is_unset)).into()
    }

    fn enter_checked(procedure: *const u8) {
        mark(range(procedure, 1));
    }

    fn after_call(procedure: *const u8, address: *const u8, bytes: i64, runs_on: i32) {
        if !is_marked(procedure.addr()) {
            let mut addresses = range(address, bytes);
            while runs_on != 0 && is_marked(addresses.end) {
                addresses.end += 1;
            }
            unmark(addresses);
        }
    }
}
