//! The command: gfortran's options in, objects and programs out.
//!
//! On the way to a program, no other crate reads or writes a file, or starts another program.
//!
//! Invariants: an output appears whole or not at all, and none is left by a step that fails. A fault of the user's
//! exits with 1, and a fault of the compiler's with 4.

mod archive;
mod cc;
mod compile;
mod dependencies;
mod driver;
mod explore;
mod failure;
mod files;
mod flags;
mod identity;
mod invocation;
mod jobs;
mod link;
mod omp_lib;
mod outputs;
mod report;
mod run;
mod runtime;
mod sharing;
mod structured;

use std::process::exit;

use failure::{Failure, Result};

/// LLVM's allocations come here too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    failure::explain_panics();
    match jobs::spawn(jobs::STACK_SIZE, || exit(status())) {
        Ok(thread) => _ = thread.join(),
        Err(error) => eprintln!("oxfort: error: cannot reserve a stack: {error}"),
    }
    exit(4)
}

fn status() -> i32 {
    let status = failure::keep_going(execute()).unwrap_or(1);
    show_times();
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
        Some((verb, rest)) if verb == "build-runtime" => runtime::build(rest).map(|()| 0),
        _ => driver::drive(&flags::parse(&words)?).map(|()| 0),
    }
}

/// The table of `-ftime-report`, if steps have been timed.
fn show_times() {
    source::activity::end();
    let times = source::activity::times();
    let total: std::time::Duration = times.iter().map(|(_, time)| time).sum();
    for (step, time) in times.iter().chain((!times.is_empty()).then_some(&("in all, over every thread", total))) {
        eprintln!("{:9.1} ms {:3.0}%  {step}", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 1e2);
    }
}
