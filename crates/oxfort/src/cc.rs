//! The system's C compiler, which compiles what is not Fortran, joins objects, and knows where the C library is.

use std::io;
use std::path::Path;
use std::process::Command;

use target::Target;

use crate::files::object_for;
use crate::invocation::{Invocation, Language, Stage};
use crate::{Failure, Result, files, runtime};

pub fn command(target: &Target) -> Command {
    Command::new(if target.is_host() { "cc".into() } else { target.tool("gcc") })
}

fn missing(target: &Target, command: &Command, error: io::Error) -> String {
    let package = if target.is_host() { "gcc" } else { target.toolchain_package };
    let program = command.get_program().display();
    format!("cannot run {program}, the C compiler for {}: {error}; on Debian, install {package}", target.name)
}

pub fn run(target: &Target, command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| missing(target, command, error))?;
    if status.success() { Ok(()) } else { Err(Failure::Reported) }
}

/// What it prints, on its output and as messages.
pub fn ask(target: &Target, command: &mut Command) -> Result<[String; 2]> {
    let output = command.output().map_err(|error| missing(target, command, error))?;
    Ok([output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

pub fn compile(invocation: &Invocation, path: &Path, language: &Language, output: &Path) -> Result<()> {
    source::activity::begin("running cc", &path.to_string_lossy());
    let target = invocation.codegen.target;
    let mut command = command(target);
    let step = match invocation.stage {
        Stage::Preprocess => "-E",
        Stage::Check => "-fsyntax-only",
        Stage::Assembly => "-S",
        Stage::Object | Stage::Link => "-c",
    };
    command.arg(step).args(&invocation.foreign_flags);
    // Most C needs no Fortran header, so it compiles even with no cache to unpack that to.
    if let Ok(directory) = runtime::header_directory() {
        command.arg("-isystem").arg(directory);
    }
    command.args(invocation.lists_macros.then_some("-dM")).args(invocation.no_line_markers.then_some("-P"));
    if let Language::Foreign(Some(name)) = language {
        command.args(["-x", name]);
    }
    run(target, command.arg(path).arg("-o").arg(output))
}

/// One object made of several.
pub fn join(objects: &[Vec<u8>], target: &Target) -> Result<Vec<u8>> {
    let scratch = files::scratch_directory()?;
    let (mut command, joined) = (command(target), scratch.path().join("joined.o"));
    command.args(["-r", "-nostdlib", "-fno-use-linker-plugin", "-o"]).arg(&joined);
    for (position, object) in objects.iter().enumerate() {
        let path = object_for(scratch.path(), position);
        files::write(&path, object)?;
        command.arg(path);
    }
    run(target, &mut command)?;
    files::read(&joined)
}
