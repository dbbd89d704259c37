//! `oxfort run`: compiles files in whatever order their modules need, and runs the program.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use crate::compile::Source;
use crate::driver::{compile_foreign, linker_words, object_for};
use crate::invocation::{Input, Invocation, Language, Stage};
use crate::{Result, files, flags, link};

/// Returns the program's exit status, or 128 and its signal as a shell would.
pub fn run(words: &[String]) -> Result<i32> {
    let mut halves = words.splitn(2, |word| word == "--");
    let invocation = flags::parse(halves.next().unwrap_or_default())?;
    if invocation.stage != Stage::Link || invocation.inputs.iter().all(|input| matches!(input, Input::LinkerWord(_))) {
        return Err("usage: oxfort run [OPTION]... FILE... [-- ARGUMENT...]".to_owned().into());
    }
    let scratch = files::scratch_directory()?;
    compile_in_module_order(&invocation, scratch.path())?;
    let program = scratch.path().join("program");
    link::link(&invocation, linker_words(&invocation, scratch.path()), &program, scratch.path())?;
    let child = Command::new(&program).args(halves.next().unwrap_or_default()).spawn();
    // Removed now, nothing is left behind if the program is interrupted.
    drop(scratch);
    let status =
        child.and_then(|mut child| child.wait()).map_err(|error| format!("cannot run the program: {error}"))?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
}

/// A file that lacks a module waits for the others. Its errors are shown once a whole round makes no progress.
fn compile_in_module_order(invocation: &Invocation, scratch: &Path) -> Result<()> {
    let mut waiting = std::collections::VecDeque::new();
    for (position, input) in invocation.inputs.iter().enumerate() {
        let object = object_for(scratch, position);
        match input {
            &Input::Source(ref path, Language::Fortran { form, is_preprocessed }) => {
                waiting.push_back((Source { path, form, is_preprocessed }, object));
            }
            Input::Source(path, language) => compile_foreign(invocation, path, language, &object)?,
            Input::Binary(_) | Input::LinkerWord(_) => {}
        }
    }
    let mut put_off = 0;
    while let Some((source, object)) = waiting.pop_front() {
        let checked = source.check(invocation, &[scratch.into()])?;
        if checked.lacks_module && put_off < waiting.len() {
            put_off += 1;
            waiting.push_back((source, object));
        } else {
            put_off = 0;
            files::write(&object, &checked.finish(source.path, invocation, scratch)?.0)?;
        }
    }
    Ok(())
}
