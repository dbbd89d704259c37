//! How a program starts and ends.

use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use abi::options::Options;

use crate::scalar::elements;
use crate::{floating, io, memory};

static OPTIONS: AtomicI64 = AtomicI64::new(Options::DEFAULT.encode());
static ARGUMENTS: OnceLock<Vec<Vec<u8>>> = OnceLock::new();

pub const EXIT_RUNTIME_ERROR: i32 = 2;

pub fn options() -> Options {
    Options::decode(OPTIONS.load(Ordering::Relaxed))
}

/// The command name, then the arguments.
pub fn arguments() -> &'static [Vec<u8>] {
    ARGUMENTS.get_or_init(|| std::env::args_os().map(|argument| argument.into_encoded_bytes()).collect())
}

/// A panic aborts, so no lock is ever poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes on standard error. If that fails there is nowhere left to say so.
pub fn report(text: &[u8]) {
    let _ = std::io::stderr().write_all(text);
}

/// Units are closed by an exit handler.
pub fn exit(status: i32) -> ! {
    unsafe { libc::exit(status) }
}

/// Reports an error that the program does not handle. `locus` is empty or ends with a newline.
pub fn fail_at(locus: &str, message: &str) -> ! {
    io::flush_before_exit();
    report(format!("{locus}Fortran runtime error: {message}\n").as_bytes());
    exit(EXIT_RUNTIME_ERROR)
}

pub fn warn_at(locus: &str, message: &str) {
    io::flush_before_exit();
    report(format!("{locus}Fortran runtime warning: {message}\n").as_bytes());
}

pub fn fail(message: &str) -> ! {
    fail_at("", message)
}

/// `At line 3 of file a.f90`, the detail and a newline; or nothing if `file` is null.
pub unsafe fn locus(file: *const c_char, line: i32, detail: &str) -> String {
    if file.is_null() || !io::environment().show_locus {
        return String::new();
    }
    format!("At line {line} of file {}{detail}\n", CStr::from_ptr(file).to_string_lossy())
}

fn stop(code: Option<&[u8]>, is_error: bool, quiet: bool, status: i32) -> ! {
    let signalling = floating::signalling(options().fpe_summary);
    io::flush_before_exit();
    if !quiet && !signalling.is_empty() {
        let names = signalling.join(" ");
        report(format!("Note: The following floating-point exceptions are signalling: {names}\n").as_bytes());
    }
    if !quiet && (is_error || code.is_some()) {
        let statement: &[u8] = if is_error { b"ERROR STOP " } else { b"STOP " };
        report(&[statement, code.unwrap_or_default(), b"\n"].concat());
    }
    exit(status)
}

fn pause(code: &[u8]) {
    io::flush_all();
    report(&[b"PAUSE ", code, b"\nTo resume execution, type go.  Other input will terminate the job.\n"].concat());
    let answer: Vec<_> =
        std::iter::from_fn(|| io::get_byte(io::STANDARD_INPUT)).take_while(|&byte| byte != b'\n').collect();
    if answer != b"go" {
        exit(0);
    }
    report(b"RESUMED\n");
}

entries! {
    fn program_start(argc: i32, argv: *const *const c_char, packed_options: i64) {
        OPTIONS.store(packed_options, Ordering::Relaxed);
        let argument = |&argument| CStr::from_ptr(argument).to_bytes().to_vec();
        ARGUMENTS.get_or_init(|| elements(argv, argc.into()).iter().map(argument).collect());
        memory::keep_freed_pages();
        crate::crash::install_handlers();
        floating::trap(options().fpe_trap);
    }

    /// Units stay open for the sake of exit handlers in C that call Fortran.
    fn program_end() {
        io::flush_all();
    }

    fn stop_code(code: i32, is_error: i32, quiet: i32) {
        stop(Some(code.to_string().as_bytes()), is_error != 0, quiet != 0, code)
    }

    fn stop_text(text: *const u8, length: i64, is_error: i32, quiet: i32) {
        stop((!text.is_null()).then(|| elements(text, length)), is_error != 0, quiet != 0, is_error)
    }

    fn pause_code(code: i32) {
        pause(code.to_string().as_bytes());
    }

    fn pause_text(text: *const u8, length: i64) {
        pause(elements(text, length));
    }

    fn fatal(file: *const c_char, line: i32, message: *const c_char, first: i64, second: i64, third: i64) {
        let template = CStr::from_ptr(message).to_string_lossy().into_owned();
        let message = [first, second, third].iter().fold(template, |text, value| text.replacen("{}", &value.to_string(), 1));
        fail_at(&locus(file, line, ""), &message)
    }

    fn bad_subscript(file: *const c_char, line: i32, subject: *const c_char, index: i64, lower: i64, extent: i64) {
        let (side, bound) = if index < lower { ("below lower", lower) } else { ("above upper", lower + extent - 1) };
        let subject = CStr::from_ptr(subject).to_string_lossy();
        fail_at(&locus(file, line, ""), &format!("Index '{index}' of {subject} {side} bound of {bound}"))
    }

    fn warn(file: *const c_char, line: i32, message: *const c_char) {
        warn_at(&locus(file, line, ""), &CStr::from_ptr(message).to_string_lossy());
    }

    fn out_of_memory(file: *const c_char, line: i32, bytes: i64) {
        io::flush_before_exit();
        report(format!("{}Error allocating {} bytes: Cannot allocate memory\n", locus(file, line, ""), bytes as u64).as_bytes());
        exit(1)
    }
}
