//! `oxfort run`: compiles files in whatever order their modules need, and runs the program.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use crate::compile::Source;
use crate::files::object_for;
use crate::invocation::{Input, Invocation, Language, Stage};
use crate::outputs::Outputs;
use crate::{Result, cc, files, flags, link};

/// Returns the program's exit status, or 128 and its signal as a shell would.
pub fn run(words: &[String]) -> Result<i32> {
    let mut halves = words.splitn(2, |word| word == "--");
    let invocation = flags::parse(halves.next().unwrap_or_default())?;
    if invocation.stage != Stage::Link || invocation.inputs.iter().all(|input| matches!(input, Input::LinkerWord(_))) {
        return Err("usage: oxfort run [OPTION]... FILE... [-- ARGUMENT...]".to_owned().into());
    }
    let scratch = files::scratch_directory()?;
    let mut outputs = Outputs::new(&invocation);
    let checked = compile_in_module_order(&invocation, scratch.path(), &mut outputs);
    let compiled = outputs.finish().and(checked);
    invocation.reporting.finish(Path::new("run")).and(compiled)?;
    let program = scratch.path().join("program");
    link::link(&invocation, &program, scratch.path())?;
    source::activity::end();
    let child = Command::new(&program).args(halves.next().unwrap_or_default()).spawn();
    // A backtrace needs the program's file, so it stays until the end. An interrupt stops the program alone, and the
    // file is still removed.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let status =
        child.and_then(|mut child| child.wait()).map_err(|error| format!("cannot run the program: {error}"))?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
}

/// Each file waits for those that define the modules it uses. A cycle is left for checking to report.
fn compile_in_module_order(invocation: &Invocation, scratch: &Path, outputs: &mut Outputs) -> Result<()> {
    let mut waiting = Vec::new();
    for (position, input) in invocation.inputs.iter().enumerate() {
        let object = object_for(scratch, position);
        match input {
            &Input::Source(ref path, Language::Fortran { form, is_preprocessed }) => {
                let parsed = Source { path, form, is_preprocessed }.parse(invocation)?;
                waiting.push((parsed.modules(), parsed, object));
            }
            Input::Source(path, language) => cc::compile(invocation, path, language, &object)?,
            Input::Binary(_) | Input::LinkerWord(_) => {}
        }
    }
    while !waiting.is_empty() {
        let is_ready = |&index: &usize| {
            let others = waiting.iter().enumerate().filter(|&(other, _)| other != index);
            !others.flat_map(|(_, (modules, ..))| &modules.defined).any(|name| waiting[index].0.used.contains(name))
        };
        let (_, parsed, object) = waiting.remove((0..waiting.len()).find(is_ready).unwrap_or(0));
        outputs.add(&object, parsed.compile(invocation, scratch)?.0)?;
    }
    Ok(())
}
