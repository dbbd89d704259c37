//! The command: gfortran's options in, objects and programs out.
//!
//! This is the only crate that reads or writes files, or starts other programs.
//!
//! Invariants: an output appears whole or not at all, and none is left by a step that fails. A fault of the user's
//! exits with 1, and a fault of the compiler's with 4.

mod archive;
mod compile;
mod dependencies;
mod driver;
mod explore;
mod files;
mod flags;
mod identity;
mod invocation;
mod jobs;
mod link;
mod openmp;
mod outputs;
mod report;
mod run;
mod structured;

use std::process::exit;

/// LLVM's allocations come here too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why the command stops.
enum Failure {
    /// The user has been told.
    Reported,
    Message(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Message(message)
    }
}

type Result<T> = std::result::Result<T, Failure>;

fn main() {
    report::explain_panics();
    match jobs::spawn(jobs::STACK_SIZE, || exit(status())) {
        Ok(thread) => _ = thread.join(),
        Err(error) => eprintln!("oxfort: error: cannot reserve a stack: {error}"),
    }
    exit(4)
}

fn status() -> i32 {
    let status = report::keep_going(execute()).unwrap_or(1);
    report::show_times();
    status
}

fn execute() -> Result<i32> {
    let words =
        std::env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let words = words.collect::<std::result::Result<Vec<_>, _>>()?;
    match words.split_first() {
        Some((verb, rest)) if verb == "run" => run::run(rest),
        Some((verb, rest)) if verb == "xref" => explore::xref(rest),
        Some((verb, rest)) if verb == "lsp" => explore::lsp(rest),
        Some((verb, rest)) if verb == "build-runtime" => link::build_runtime(rest).map(|()| 0),
        _ => driver::drive(&flags::parse(&words)?).map(|()| 0),
    }
}
