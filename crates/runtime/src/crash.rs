//! The report of a crash: its cause, and the chain of calls that led to it.

use std::backtrace::Backtrace;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};

use crate::io;

const CRASHES: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "SIGSEGV: Segmentation fault - invalid memory reference.\n"),
    (libc::SIGBUS, "SIGBUS: Access to an undefined portion of a memory object.\n"),
    (libc::SIGILL, "SIGILL: Illegal instruction.\n"),
    (libc::SIGFPE, "SIGFPE: Floating-point exception - erroneous arithmetic operation.\n"),
    (libc::SIGABRT, "SIGABRT: Process abort signal.\n"),
];

const MOST_FRAMES: usize = 40;
/// A backtrace needs the heap, which may be what broke. It is given up after this long.
const BACKTRACE_SECONDS: u32 = 5;
/// How far past the stack's limit a fault may lie and still count as its overflow.
const OVERFLOW_MARGIN: usize = 1 << 20;

/// An address near the start of the main thread's stack.
static STACK_TOP: AtomicUsize = AtomicUsize::new(0);

/// The signal of the crash that is being reported.
static CAUSE: AtomicI32 = AtomicI32::new(0);

/// The handler has a stack of its own, so that it can run after an overflow.
pub unsafe fn install_handlers() {
    const STACK_SIZE: usize = 1 << 20;
    static mut STACK: [u8; STACK_SIZE] = [0; STACK_SIZE];
    let stack = libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_SIZE };
    STACK_TOP.store(&raw const stack as usize, Ordering::Relaxed);
    libc::sigaltstack(&stack, std::ptr::null_mut());
    let mut action: libc::sigaction = std::mem::zeroed();
    action.sa_sigaction = crash as *const () as usize;
    action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND | libc::SA_NODEFER | libc::SA_SIGINFO;
    for (signal, _) in CRASHES {
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

fn say(text: &str) {
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// Saves buffered output and names the cause without allocating, then dies of the same signal.
unsafe extern "C" fn crash(signal: c_int, details: *const libc::siginfo_t, _: *const c_void) {
    io::flush_before_exit();
    if let Some((_, description)) = CRASHES.iter().find(|&&(number, _)| number == signal) {
        say("\nProgram received signal ");
        say(description);
    }
    if signal == libc::SIGSEGV && is_past_stack((*details).si_addr() as usize) {
        say("This is a stack overflow: look for endless recursion, or raise the limit with `ulimit -s`.\n");
    }
    CAUSE.store(signal, Ordering::Relaxed);
    for later in CRASHES.map(|(number, _)| number).into_iter().chain([libc::SIGALRM]) {
        libc::signal(later, die as *const () as usize);
    }
    libc::alarm(BACKTRACE_SECONDS);
    say("\nBacktrace for this error:\n");
    print_backtrace();
    die(signal);
}

/// Dies of the first signal, whatever went wrong while it was reported.
unsafe extern "C" fn die(_: c_int) {
    let cause = CAUSE.load(Ordering::Relaxed);
    libc::signal(cause, libc::SIG_DFL);
    libc::raise(cause);
}

unsafe fn is_past_stack(address: usize) -> bool {
    let mut limit: libc::rlimit = std::mem::zeroed();
    libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
    let depth = STACK_TOP.load(Ordering::Relaxed).wrapping_sub(address);
    limit.rlim_cur != libc::RLIM_INFINITY && depth.abs_diff(limit.rlim_cur as usize) < OVERFLOW_MARGIN
}

/// Lists the procedures that are active, the innermost first, with lines where they were compiled with `-g`.
pub fn print_backtrace() {
    let text = Backtrace::force_capture().to_string();
    let mut frames: Vec<(&str, &str)> = Vec::new();
    for line in text.lines().map(str::trim) {
        match (line.strip_prefix("at "), frames.last_mut()) {
            (Some(place), Some(frame)) => frame.1 = place.trim_start_matches("./"),
            _ => frames.push((line.split_once(": ").map_or(line, |(_, symbol)| symbol), "")),
        }
    }
    let is_users = |(symbol, _): &&(&str, &str)| {
        !symbol.starts_with("_oxfort_") && !symbol.contains("::") && *symbol != "<unknown>"
    };
    let frames: Vec<_> =
        frames.iter().take_while(|(symbol, _)| !symbol.starts_with("__libc_start")).filter(is_users).collect();
    for (number, (symbol, place)) in frames.iter().enumerate().take(MOST_FRAMES) {
        say(&format!("#{number}  {}{}{place}\n", fortran_name(symbol), if place.is_empty() { "" } else { " at " }));
        if *symbol == "MAIN__" {
            return;
        }
    }
    if frames.len() > MOST_FRAMES {
        say(&format!("and {} more\n", frames.len() - MOST_FRAMES));
    }
}

fn fortran_name(symbol: &str) -> String {
    let symbol = symbol.split('.').next().unwrap_or(symbol);
    match symbol.strip_prefix("__").and_then(|name| name.split_once("_MOD_")) {
        Some((module, name)) => format!("{module}::{name}"),
        None if symbol == "MAIN__" => "the main program".into(),
        None => symbol.strip_suffix('_').unwrap_or(symbol).into(),
    }
}
