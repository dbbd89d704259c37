//! The floating-point environment, and the IEEE procedures that touch it.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering};

use abi::entry::FLOATING_STATUS_SIZE;
use abi::options::exception;

use crate::array::Array;

#[cfg(target_arch = "x86_64")]
mod machine {
    /// Invalid, overflow, divide by zero, underflow, inexact.
    pub const FLAGS: [i32; 5] = [1, 8, 4, 16, 32];
    /// Down, nearest, to zero, up.
    pub const ROUNDING: [i32; 4] = [0x400, 0, 0xc00, 0x800];
    /// The word of `fenv_t` and the bit in it.
    pub const FLUSH_TO_ZERO: (usize, u32) = (7, 1 << 15);
}

#[cfg(target_arch = "aarch64")]
mod machine {
    pub const FLAGS: [i32; 5] = [1, 4, 2, 8, 16];
    pub const ROUNDING: [i32; 4] = [0x80_0000, 0, 0xc0_0000, 0x40_0000];
    pub const FLUSH_TO_ZERO: (usize, u32) = (0, 1 << 24);
}

#[cfg(target_arch = "riscv64")]
mod machine {
    pub const FLAGS: [i32; 5] = [16, 4, 8, 2, 1];
    pub const ROUNDING: [i32; 4] = [2, 0, 1, 3];
    pub const FLUSH_TO_ZERO: (usize, u32) = (0, 0);
}

use machine::{FLAGS, FLUSH_TO_ZERO, ROUNDING};

const ALL_FLAGS: c_int = FLAGS[0] | FLAGS[1] | FLAGS[2] | FLAGS[3] | FLAGS[4];

/// In the order of [`FLAGS`].
const EXCEPTIONS: [(u8, &str); 5] = [
    (exception::INVALID, "IEEE_INVALID_FLAG"),
    (exception::OVERFLOW, "IEEE_OVERFLOW_FLAG"),
    (exception::ZERO, "IEEE_DIVIDE_BY_ZERO"),
    (exception::UNDERFLOW, "IEEE_UNDERFLOW_FLAG"),
    (exception::INEXACT, "IEEE_INEXACT_FLAG"),
];

/// Holds a `fenv_t`.
type Environment = [u32; FLOATING_STATUS_SIZE / 4];

unsafe extern "C" {
    safe fn fetestexcept(flags: c_int) -> c_int;
    safe fn feraiseexcept(flags: c_int) -> c_int;
    safe fn feclearexcept(flags: c_int) -> c_int;
    safe fn fesetexcept(flags: c_int) -> c_int;
    safe fn feenableexcept(flags: c_int) -> c_int;
    safe fn fedisableexcept(flags: c_int) -> c_int;
    safe fn fegetexcept() -> c_int;
    safe fn fegetround() -> c_int;
    safe fn fesetround(mode: c_int) -> c_int;
    safe fn fegetenv(environment: &mut Environment) -> c_int;
    safe fn fesetenv(environment: &Environment) -> c_int;
}

fn environment() -> Environment {
    let mut environment = Environment::default();
    fegetenv(&mut environment);
    environment
}

fn selected(exceptions: u8) -> impl Iterator<Item = (c_int, &'static str)> {
    let all = FLAGS.into_iter().zip(EXCEPTIONS);
    all.filter(move |(_, (bit, _))| exceptions & bit != 0).map(|(flag, (_, name))| (flag, name))
}

pub fn trap(exceptions: u8) {
    for (flag, _) in selected(exceptions) {
        feenableexcept(flag);
    }
}

/// The names of those `exceptions` that are signalling.
pub fn signalling(exceptions: u8) -> Vec<&'static str> {
    selected(exceptions).filter(|&(flag, _)| fetestexcept(flag) != 0).map(|(_, name)| name).collect()
}

/// Looks up a value of an IEEE type, which counts from 1.
fn decode(table: &[c_int], value: i128) -> Option<c_int> {
    table.get((value as usize).wrapping_sub(1)).copied()
}

fn flags(flag: Array) -> impl Iterator<Item = c_int> {
    flag.elements().map(|flag| decode(&FLAGS, flag.integer()).unwrap_or(0))
}

fn get_each(flag: Array, values: Array, set: c_int) {
    let flags: Vec<_> = flags(flag).collect();
    for (flag, value) in flags.iter().cycle().zip(values.elements()) {
        value.set_integer((set & flag != 0).into());
    }
}

fn set_each(flag: Array, values: Array, on: extern "C" fn(c_int) -> c_int, off: extern "C" fn(c_int) -> c_int) {
    let values: Vec<_> = values.elements().map(|value| value.integer() != 0).collect();
    for (flag, &value) in flags(flag).zip(values.iter().cycle()) {
        (if value { on } else { off })(flag);
    }
}

/// The x87 unit would trap on a flag that is already signalling.
extern "C" fn start_halting(flag: c_int) -> c_int {
    feclearexcept(flag);
    feenableexcept(flag)
}

entries! {
    fn signal_invalid(flag: i32) {
        if flag != 0 {
            selected(exception::INVALID).for_each(|(invalid, _)| _ = feraiseexcept(invalid));
        }
    }

    fn ieee_enter(saved: *mut Environment) {
        saved.write_unaligned(environment());
        feclearexcept(ALL_FLAGS);
    }

    fn ieee_leave(saved: *const Environment) {
        let raised = fetestexcept(ALL_FLAGS);
        fesetenv(&saved.read_unaligned());
        fesetexcept(raised);
    }
}

subroutines! {
    fn ieee_get_flag(flag: Array, value: Array) {
        get_each(flag, value, fetestexcept(ALL_FLAGS));
    }

    fn ieee_set_flag(flag: Array, value: Array) {
        set_each(flag, value, fesetexcept, feclearexcept);
    }

    fn ieee_get_halting_mode(flag: Array, halting: Array) {
        get_each(flag, halting, fegetexcept());
    }

    fn ieee_set_halting_mode(flag: Array, halting: Array) {
        set_each(flag, halting, start_halting, fedisableexcept);
    }

    fn ieee_get_rounding_mode(value: Array, _radix: Option<Array>) {
        let index = ROUNDING.iter().position(|&mode| mode == fegetround());
        value.scalar().set_integer(index.map_or(0, |index| index as i128 + 1));
    }

    fn ieee_set_rounding_mode(value: Array, radix: Option<Array>) {
        if let Some(mode) = decode(&ROUNDING, value.scalar().integer())
            && radix.is_none_or(|radix| radix.scalar().integer() == 2)
        {
            fesetround(mode);
        }
    }

    fn ieee_get_underflow_mode(gradual: Array) {
        gradual.scalar().set_integer((environment()[FLUSH_TO_ZERO.0] & FLUSH_TO_ZERO.1 == 0).into());
    }

    fn ieee_set_underflow_mode(gradual: Array) {
        let (mut environment, (word, bit)) = (environment(), FLUSH_TO_ZERO);
        environment[word] = environment[word] & !bit | if gradual.scalar().integer() == 0 { bit } else { 0 };
        fesetenv(&environment);
    }

    fn ieee_get_status(status: Array) {
        status.base().cast::<Environment>().write_unaligned(environment());
    }

    fn ieee_set_status(status: Array) {
        fesetenv(&status.base().cast::<Environment>().read_unaligned());
    }

    fn ieee_get_modes(modes: Array) {
        modes.base().cast::<Environment>().write_unaligned(environment());
    }

    fn ieee_set_modes(modes: Array) {
        let raised = fetestexcept(ALL_FLAGS);
        fesetenv(&modes.base().cast::<Environment>().read_unaligned());
        feclearexcept(ALL_FLAGS);
        fesetexcept(raised);
    }
}

/// The environment of a thread whose loop others help with, and the flags that they have raised.
#[repr(C)]
pub struct Shared {
    environment: Environment,
    raised: AtomicI32,
}

const _: () = assert!(size_of::<Shared>() as u64 <= abi::openmp::ENVIRONMENT_SIZE);

entries! {
    fn environment_open(shared: *mut Shared) {
        shared.write(Shared { environment: environment(), raised: AtomicI32::new(0) });
    }

    fn environment_run(shared: *const Shared, kernel: *const u8, context: *mut u8, start: i64, end: i64, thread: i64) {
        let kernel: extern "C" fn(*mut u8, i64, i64, i64) = std::mem::transmute(kernel);
        if thread == 0 {
            return kernel(context, start, end, thread);
        }
        let own = environment();
        fesetenv(&(*shared).environment);
        kernel(context, start, end, thread);
        (*shared).raised.fetch_or(fetestexcept(ALL_FLAGS), Ordering::Relaxed);
        fesetenv(&own);
    }

    fn environment_close(shared: &mut Shared) {
        let new = *shared.raised.get_mut() & !fetestexcept(ALL_FLAGS);
        if new != 0 {
            fesetexcept(new);
        }
    }
}
