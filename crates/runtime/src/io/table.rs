//! The external units by number, each behind its own lock.
//!
//! A number's slot is made on first use and never freed, so finding one takes no lock.

use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard, Once};

use super::environment;
use super::modes::Action;
use super::stream::{Identity, Stream};
use super::unit::{Medium, Properties, Unit};
use crate::program;

struct Slot {
    number: i32,
    next: *const Slot,
    mutex: Mutex<()>,
    /// The thread that holds the mutex, or 0.
    owner: AtomicUsize,
    unit: UnsafeCell<Option<Unit>>,
}

static BUCKETS: [AtomicPtr<Slot>; 128] = [const { AtomicPtr::new(ptr::null_mut()) }; 128];

/// The files that are connected, apart from the slots so that a search waits for no transfer.
static FILES: Mutex<Vec<(Identity, i32)>> = Mutex::new(Vec::new());

/// Set when output could not be written as the program ended.
static LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

const FIRST_NEW_UNIT: i32 = -10;

fn chain(head: *const Slot) -> impl Iterator<Item = &'static Slot> {
    std::iter::successors(unsafe { head.as_ref() }, |slot| unsafe { slot.next.as_ref() })
}

fn slots() -> impl Iterator<Item = &'static Slot> {
    BUCKETS.iter().flat_map(|bucket| chain(bucket.load(Acquire)))
}

fn bucket(number: i32) -> &'static AtomicPtr<Slot> {
    &BUCKETS[number as usize % BUCKETS.len()]
}

#[inline]
fn find(number: i32) -> Option<&'static Slot> {
    chain(bucket(number).load(Acquire)).find(|slot| slot.number == number)
}

#[cold]
fn insert(number: i32) -> &'static Slot {
    static EXIT_HANDLER: Once = Once::new();
    EXIT_HANDLER.call_once(|| _ = unsafe { libc::atexit(close_all) });
    loop {
        let next = bucket(number).load(Acquire);
        if let Some(slot) = chain(next).find(|slot| slot.number == number) {
            return slot;
        }
        let unit = preconnected(number).into();
        let slot = Box::into_raw(Box::new(Slot { number, next, mutex: Mutex::new(()), owner: 0.into(), unit }));
        if bucket(number).compare_exchange(next, slot, AcqRel, Acquire).is_err() {
            drop(unsafe { Box::from_raw(slot) });
        }
    }
}

fn preconnected(number: i32) -> Option<Unit> {
    let environment = environment();
    let index = environment.preconnected.iter().position(|&unit| unit == number && unit >= 0)?;
    let (name, action) = [("stdin", Action::Read), ("stdout", Action::Write), ("stderr", Action::Write)][index];
    let mut stream = Stream::new(index as i32, environment.formatted_buffer_size);
    stream.prompt |= environment.unbuffered_preconnected || index as i32 == libc::STDERR_FILENO;
    let properties = Properties { name: Some(name.into()), action, ..Properties::default() };
    Some(Unit::new(number, Medium::File(stream), properties))
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

/// The right to use a unit. A thread that has it may take it again.
pub struct Lock {
    slot: &'static Slot,
    guard: Option<MutexGuard<'static, ()>>,
}

impl Slot {
    fn acquire(
        &'static self,
        take: impl FnOnce(&'static Mutex<()>) -> Option<MutexGuard<'static, ()>>,
    ) -> Option<Lock> {
        let thread = this_thread();
        let guard = if self.owner.load(Relaxed) == thread { None } else { Some(take(&self.mutex)?) };
        self.owner.store(thread, Relaxed);
        Some(Lock { slot: self, guard })
    }

    /// Gives up on a unit that another thread keeps, perhaps waiting for input.
    fn lock_patiently(&'static self) -> Option<Lock> {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(1));
        self.acquire(|mutex| (0..500).find_map(|_| mutex.try_lock().inspect_err(|_| pause()).ok()))
    }
}

#[inline]
pub fn lock(number: i32) -> Lock {
    let slot = find(number).unwrap_or_else(|| insert(number));
    slot.acquire(|mutex| Some(program::lock(mutex))).expect("waiting for a lock gets it")
}

/// A unit for NEWUNIT=: negative, and not connected.
pub fn lock_unused() -> Lock {
    let unused = |number| {
        let mut lock = find(number).unwrap_or_else(|| insert(number)).acquire(|mutex| mutex.try_lock().ok())?;
        (!lock.is_nested() && lock.connection().is_none()).then_some(lock)
    };
    (i32::MIN..=FIRST_NEW_UNIT).rev().find_map(unused).expect("there are fewer open files than unit numbers")
}

/// The unit that a file is connected to.
pub fn find_file(identity: Identity) -> Option<i32> {
    program::lock(&FILES).iter().find(|(file, _)| *file == identity).map(|&(_, number)| number)
}

impl Lock {
    pub fn number(&self) -> i32 {
        self.slot.number
    }

    /// Whether another statement of this thread is using the unit.
    pub fn is_nested(&self) -> bool {
        self.guard.is_none()
    }

    pub fn connection(&mut self) -> &mut Option<Unit> {
        unsafe { &mut *self.slot.unit.get() }
    }

    pub fn connect(&mut self, mut unit: Unit) -> &mut Unit {
        program::lock(&FILES).push((unit.stream().identity, unit.number));
        self.connection().insert(unit)
    }

    pub fn disconnect(&mut self) -> Option<Unit> {
        program::lock(&FILES).retain(|&(_, number)| number != self.slot.number);
        self.connection().take()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.guard.is_some() {
            self.slot.owner.store(0, Relaxed);
        }
    }
}

fn for_each_unit(mut action: impl FnMut(&mut Unit)) {
    for mut lock in slots().filter_map(Slot::lock_patiently) {
        lock.connection().iter_mut().for_each(&mut action);
    }
}

pub fn flush_all() {
    for_each_unit(Unit::flush_or_fail);
}

fn report_lost_output(unit: &Unit, message: &str) {
    program::report(format!("Fortran runtime error: {message}{}\n", unit.describe()).as_bytes());
    LOST_OUTPUT.store(true, Relaxed);
}

/// Writes everything, even the record of a statement that will never end, ahead of a message on standard error.
pub fn flush_before_exit() {
    for_each_unit(|unit| {
        if let Err(error) = unit.emit_pending_output().and_then(|()| unit.stream().flush()) {
            report_lost_output(unit, &error.message);
        }
    });
}

extern "C" fn close_all() {
    for mut lock in slots().filter_map(Slot::lock_patiently) {
        let Some(mut unit) = lock.disconnect() else { continue };
        if let Err(error) = unit.close() {
            report_lost_output(&unit, &error.message);
        }
        // A later exit handler may still print, and nothing would flush after it.
        if unit.stream().is_standard() {
            unit.stream().prompt = true;
            *lock.connection() = Some(unit);
        }
    }
    if LOST_OUTPUT.load(Relaxed) {
        unsafe {
            libc::fflush(ptr::null_mut());
            libc::_exit(program::EXIT_RUNTIME_ERROR);
        }
    }
}
