//! The compiler, under a name that fpm takes for gfortran's. It is a program because neither Cargo nor a wheel can
//! install a link.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let error = match env::current_exe() {
        Ok(path) => Command::new(path.with_file_name("oxfort")).args(env::args_os().skip(1)).exec(),
        Err(error) => error,
    };
    eprintln!("oxfort-gfortran: error: cannot run the oxfort that belongs beside it: {error}");
    ExitCode::FAILURE
}
