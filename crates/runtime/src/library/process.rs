//! GNU intrinsics about the process and its host.

use std::ffi::{c_int, c_void};

use abi::descriptor::Category;

use super::{Value, integer, set, status, text};
use crate::array::Array;
use crate::system::{copy_c_string, describe_errno, errno};
use crate::{io, program};

/// `handler` is a procedure, or an integer such as SIG_IGN. Returns the previous one.
unsafe fn handle(signal: c_int, handler: Array) -> usize {
    let is_procedure = handler.ty().category == Category::CFunctionPointer;
    libc::signal(signal, if is_procedure { handler.base() as usize } else { integer(handler) as usize })
}

subroutines! {
    fn abort() {
        io::flush_before_exit();
        libc::abort();
    }

    fn exit(status: Option<Array>) {
        program::exit(status.map_or(0, integer) as i32);
    }

    fn backtrace() {
        crate::crash::print_backtrace();
    }

    fn alarm(seconds: Array, handler: Array, remaining: Option<Array>) {
        handle(libc::SIGALRM, handler);
        set(remaining, i64::from(libc::alarm(integer(seconds) as u32)));
    }

    fn free(address: Array) {
        libc::free(integer(address) as *mut c_void);
    }

    fn gerror(message: Array) {
        describe_errno(errno()).as_bytes().set(message);
    }

    fn perror(prefix: Array) {
        let description = describe_errno(errno());
        program::report(&[text(prefix), b": ", description.as_bytes(), b"\n"].concat());
    }

    // From the environment: the password database would need shared libraries in a static program.
    fn getlog(name: Array) {
        let names = [c"LOGNAME", c"USER"].map(|variable| copy_c_string(libc::getenv(variable.as_ptr())));
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().set(name);
    }
}

functions! {
    fn getpid() {
        libc::getpid()
    }

    fn getuid() {
        i64::from(libc::getuid())
    }

    fn getgid() {
        i64::from(libc::getgid())
    }

    fn ierrno() {
        errno()
    }

    fn malloc(size: Array) {
        libc::malloc(integer(size) as usize) as i64
    }
}

functions_and_subroutines! {
    fn hostnm(name: Array) {
        let mut buffer = [0; 257];
        let status = status(libc::gethostname(buffer.as_mut_ptr(), buffer.len() - 1));
        copy_c_string(buffer.as_ptr()).set(name);
        status
    }

    fn kill(process: Array, signal: Array) {
        status(libc::kill(integer(process) as i32, integer(signal) as i32))
    }

    fn signal(number: Array, handler: Array) {
        handle(integer(number) as i32, handler) as i64
    }
}
