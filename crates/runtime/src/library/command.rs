//! The command line, the environment, and running other commands.

use std::ffi::c_char;
use std::ptr;

use super::{Value, integer, set, text};
use crate::array::Array;
use crate::system::{c_string, copy_c_string};
use crate::{io, program};

fn argument(number: Array) -> Option<&'static [u8]> {
    program::arguments().get(usize::try_from(integer(number)).ok()?).map(Vec::as_slice)
}

fn argument_count() -> i64 {
    program::arguments().len().saturating_sub(1) as i64
}

fn variable(name: &[u8]) -> Option<Vec<u8>> {
    let value = unsafe { libc::getenv(c_string(name).as_ptr()) };
    (!value.is_null()).then(|| unsafe { copy_c_string(value) })
}

/// Sets the VALUE, LENGTH, STATUS and ERRMSG arguments that three intrinsics share.
fn retrieve(found: Result<&[u8], &str>, [value, length, status, message]: [Option<Array>; 4]) {
    let text = found.unwrap_or_default();
    set(value, text);
    set(length, text.len() as i64);
    let truncated = value.is_some_and(|value| value.scalar().length() < text.len());
    set(status, if found.is_err() { 1 } else { -i32::from(truncated) });
    if let Some(problem) = found.err().or(truncated.then_some("The value was truncated")) {
        set(message, problem.as_bytes());
    }
}

/// Returns the wait status, or -1.
fn run(command: Array) -> i32 {
    io::flush_all();
    unsafe { libc::system(c_string(text(command)).as_ptr()) }
}

/// Says whether the shell has started. `std::process::Command` would add 30 kB to every program.
fn start(command: Array) -> bool {
    unsafe extern "C" {
        static environ: *const *mut c_char;
    }
    io::flush_all();
    let (shell, command, mut child) = (c"/bin/sh".as_ptr(), c_string(text(command)), 0);
    let arguments = [shell, c"-c".as_ptr(), command.as_ptr(), ptr::null()];
    let failure =
        unsafe { libc::posix_spawn(&mut child, shell, ptr::null(), ptr::null(), arguments.as_ptr().cast(), environ) };
    if failure == 0 {
        std::thread::spawn(move || unsafe { libc::waitpid(child, ptr::null_mut(), 0) });
    }
    failure == 0
}

/// Returns CMDSTAT and CMDMSG on failure.
fn execute(command: Array, wait: bool, exit_status: Option<Array>) -> Result<(), (i32, &'static str)> {
    const NOT_STARTED: (i32, &str) = (1, "Termination status of the command-language interpreter cannot be obtained");
    if !wait {
        return if start(command) { Ok(()) } else { Err(NOT_STARTED) };
    }
    let status = run(command);
    if status == -1 {
        return Err(NOT_STARTED);
    }
    let code = if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { status };
    set(exit_status, code);
    // The shell's codes for a command that it cannot find or execute.
    if matches!(code, 126 | 127) { Err((3, "Invalid command line")) } else { Ok(()) }
}

subroutines! {
    fn get_command(command: Option<Array>, length: Option<Array>, status: Option<Array>, message: Option<Array>) {
        retrieve(Ok(&program::arguments().join(&b' ')), [command, length, status, message]);
    }

    fn get_command_argument(
        number: Array,
        value: Option<Array>,
        length: Option<Array>,
        status: Option<Array>,
        message: Option<Array>,
    ) {
        retrieve(argument(number).ok_or("There is no such command argument"), [value, length, status, message]);
    }

    fn get_environment_variable(
        name: Array,
        value: Option<Array>,
        length: Option<Array>,
        status: Option<Array>,
        trim_name: Option<Array>,
        message: Option<Array>,
    ) {
        let found = variable(if trim_name.is_none_or(|trim| integer(trim) != 0) { text(name) } else { name.scalar().bytes() });
        retrieve(found.as_deref().ok_or("There is no such environment variable"), [value, length, status, message]);
    }

    fn getarg(position: Array, value: Array) {
        argument(position).unwrap_or_default().set(value);
    }

    fn getenv(name: Array, value: Array) {
        variable(text(name)).unwrap_or_default().set(value);
    }

    fn execute_command_line(
        command: Array,
        wait: Option<Array>,
        exit_status: Option<Array>,
        status: Option<Array>,
        message: Option<Array>,
    ) {
        match execute(command, wait.is_none_or(|wait| integer(wait) != 0), exit_status) {
            Ok(()) => set(status, 0),
            Err((_, problem)) if status.is_none() => program::fail(&format!("EXECUTE_COMMAND_LINE: {problem}")),
            Err((code, problem)) => {
                set(status, code);
                set(message, problem.as_bytes());
            }
        }
    }
}

functions! {
    fn command_argument_count() {
        argument_count()
    }

    fn iargc() {
        argument_count()
    }
}

functions_and_subroutines! {
    fn system(command: Array) {
        run(command)
    }
}
