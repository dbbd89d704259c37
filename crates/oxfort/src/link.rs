//! Links a program or a library with the runtime.
//!
//! The system's linker takes several times as long as compiling a small program. So a program that is nothing but the
//! Fortran sources of this command is linked in this process, by Wild. Whatever has objects, libraries or linker
//! options of the user's goes to the linker that those were meant for.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::channel;

use lower::OpenMpRuntime;

use crate::failure::keep_going;
use crate::files::object_for;
use crate::invocation::{Input, Invocation, Language};
use crate::{Result, cc, files, runtime};

/// The objects of the sources are in `scratch`.
pub fn link(invocation: &Invocation, output: &Path, scratch: &Path) -> Result<()> {
    source::activity::begin("linking", &output.to_string_lossy());
    let mut command = command(invocation, scratch)?;
    if is_self_contained(invocation) {
        // Wild removes whatever has the name of its output, even a device.
        let linked = scratch.join("linked");
        link_in_process(invocation, command.arg("-o").arg(&linked), scratch)?;
        files::write_program(output, &files::read(&linked)?)
    } else {
        cc::run(invocation.codegen.target, command.arg("-o").arg(output))
    }
}

fn command(invocation: &Invocation, scratch: &Path) -> Result<Command> {
    let target = invocation.codegen.target;
    let word = |(position, input): (usize, &Input)| -> OsString {
        match input {
            Input::Source(..) => object_for(scratch, position).into(),
            Input::Binary(path) => path.into(),
            Input::LinkerWord(word) => word.into(),
        }
    };
    let mut command = cc::command(target);
    command.args(invocation.verbose.then_some("-v")).args(invocation.inputs.iter().enumerate().map(word));
    command.arg("-L").arg(runtime::library_directory(target, scratch)?);
    // A library that the program opens later has to find the program's copy of the runtime.
    command.arg("-Wl,--export-dynamic-symbol=_oxfort_*");
    let for_loops = invocation.lower.loop_threads.map(|_| OpenMpRuntime::Libgomp);
    command.args(invocation.lower.openmp.or(for_loops).map(|runtime| match runtime {
        OpenMpRuntime::Libgomp => "-lgomp",
        OpenMpRuntime::Libomp => "-lomp",
    }));
    command.args(["-loxfort_runtime", "-lm"]);
    Ok(command)
}

/// Build tools learn the link line from what `cc` prints under `-v`.
fn is_self_contained(invocation: &Invocation) -> bool {
    let is_fortran = |input: &Input| matches!(input, Input::Source(_, Language::Fortran { .. }));
    invocation.inputs.iter().all(is_fortran)
        && invocation.codegen.target.is_host()
        && !invocation.codegen.large_data
        && !invocation.verbose
}

/// Gives Wild the words that `command` would have given the system's linker.
fn link_in_process(invocation: &Invocation, command: &mut Command, scratch: &Path) -> Result<()> {
    let [_, plan] = cc::ask(invocation.codegen.target, command.args(["-###", "-fno-use-linker-plugin"]))?;
    let line = plan.lines().rfind(|line| line.starts_with(' '));
    let mut words = line.and_then(shlex::split).ok_or_else(|| format!("cc does not say how it links: {plan}"))?;
    // As errors, only one of them would be reported.
    words.extend(["--warn-unresolved-symbols", "--no-gc-sections", "--threads=1"].map(String::from));
    let (sender, warnings) = channel();
    let outcome = libwild::Args::new(|| ["ld"].into_iter()).and_then(|mut arguments| {
        arguments.on_warning(Box::new(move |warning| _ = sender.send(undefined_reference(warning.warning()))));
        arguments.parse(|| words.iter())?;
        libwild::run(arguments)
    });
    let mut faults: BTreeSet<_> = warnings.try_iter().flatten().collect();
    faults.extend(outcome.err().map(|error| format!("cannot link: {}", error.to_string().trim_end())));
    let report = |fault| keep_going(Err(with_sources(fault, invocation, scratch).into()));
    faults.into_iter().map(report).fold(Ok(()), Result::and)
}

fn undefined_reference(warning: &str) -> Option<String> {
    let (symbol, places) = warning.strip_prefix("Undefined symbol ")?.split_once(", referenced by")?;
    let place = places.trim().lines().next().unwrap_or_default();
    Some(match symbol {
        "main" => "undefined reference to `main': no file has a main program; -c compiles without linking".into(),
        _ => format!("{place}: undefined reference to `{symbol}': name the source, object or library that defines it"),
    })
}

/// `message`, with the name of each source in place of that of its object.
fn with_sources(message: String, invocation: &Invocation, scratch: &Path) -> String {
    invocation.inputs.iter().enumerate().fold(message, |message, (position, input)| match input {
        Input::Source(path, _) => {
            message.replace(&*object_for(scratch, position).to_string_lossy(), &path.to_string_lossy())
        }
        Input::Binary(_) | Input::LinkerWord(_) => message,
    })
}
