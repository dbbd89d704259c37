//! The steps of one command: each source to its output, then the link.

use std::path::{Path, PathBuf};

use crate::compile::Source;
use crate::dependencies::Footprint;
use crate::failure::keep_going;
use crate::invocation::{Input, Invocation, Language, Stage};
use crate::outputs::Outputs;
use crate::{Result, cc, dependencies, files, identity, link};

pub fn drive(invocation: &Invocation) -> Result<()> {
    if let Some(query) = &invocation.query {
        return identity::answer(query, invocation);
    }
    if invocation.verbose {
        eprintln!("{}", identity::version());
    }
    let is_for_linker =
        |input: &Input| matches!(input, Input::LinkerWord(word) if word.starts_with("-Wl,") || word.starts_with("-l"));
    if !invocation.inputs.iter().any(|input| !matches!(input, Input::LinkerWord(_)) || is_for_linker(input)) {
        return if invocation.verbose { Ok(()) } else { Err("no input files".to_owned().into()) };
    }
    check_output(invocation)?;
    let outcome = if invocation.stage == Stage::Link { compile_and_link(invocation) } else { compile_each(invocation) };
    let first_source = invocation.inputs.iter().find_map(|input| match input {
        Input::Source(path, _) => Some(path.as_path()),
        Input::Binary(_) | Input::LinkerWord(_) => None,
    });
    first_source.map_or(Ok(()), |source| invocation.reporting.finish(source)).and(outcome)
}

fn check_output(invocation: &Invocation) -> Result<()> {
    let Some(output) = &invocation.output else { return Ok(()) };
    if invocation.has_several_sources() && !matches!(invocation.stage, Stage::Link | Stage::Check) {
        return Err("cannot specify '-o' with '-c', '-S' or '-E' with multiple files".to_owned().into());
    }
    let is_output = |input: &Input| matches!(input, Input::Source(path, _) | Input::Binary(path) if files::is_same_file(path, output));
    if invocation.inputs.iter().any(is_output) {
        return Err(format!("the output {} is also an input", output.display()).into());
    }
    Ok(())
}

/// The file in the working directory that is named after `source`.
fn named_after(source: &Path, suffix: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(suffix)
}

/// Goes on after a file that fails, so that one command reports on all of them.
fn compile_each(invocation: &Invocation) -> Result<()> {
    let (mut outcome, mut outputs) = (Ok(()), Outputs::new(invocation));
    for input in &invocation.inputs {
        match input {
            Input::Source(path, language) => {
                let output = invocation.output.clone().unwrap_or_else(|| match invocation.stage {
                    Stage::Preprocess => "-".into(),
                    Stage::Assembly => named_after(path, if invocation.emits_llvm { "ll" } else { "s" }),
                    Stage::Check | Stage::Object | Stage::Link => named_after(path, "o"),
                });
                outcome = keep_going(compile(invocation, path, language, &output, &mut outputs)).and(outcome);
            }
            Input::Binary(path) => {
                eprintln!("oxfort: warning: {} is unused, because nothing is linked", path.display())
            }
            Input::LinkerWord(_) => {}
        }
    }
    outputs.finish().and(outcome)
}

fn compile_and_link(invocation: &Invocation) -> Result<()> {
    let scratch = files::scratch_directory()?;
    let output = invocation.output.clone().unwrap_or("a.out".into());
    let (mut outcome, mut outputs) = (Ok(()), Outputs::new(invocation));
    for (position, input) in invocation.inputs.iter().enumerate() {
        if let Input::Source(path, language) = input {
            let object = files::object_for(scratch.path(), position);
            outcome = keep_going(compile(invocation, path, language, &object, &mut outputs)).and(outcome);
        }
    }
    outputs
        .finish()
        .and(outcome)
        .and_then(|()| link::link(invocation, &output, scratch.path()))
        .inspect_err(|_| files::discard(&output))
}

fn compile(
    invocation: &Invocation,
    path: &Path,
    language: &Language,
    output: &Path,
    outputs: &mut Outputs,
) -> Result<()> {
    let &Language::Fortran { form, is_preprocessed } = language else {
        return cc::compile(invocation, path, language, output);
    };
    let outcome = compile_fortran(invocation, &Source { path, form, is_preprocessed }, output, outputs);
    if outcome.is_err() && invocation.stage != Stage::Check {
        files::discard(output);
    }
    outcome
}

fn compile_fortran(invocation: &Invocation, source: &Source, output: &Path, outputs: &mut Outputs) -> Result<()> {
    if invocation.stage == Stage::Preprocess && !invocation.dependencies.are_output {
        let (text, footprint) = source.preprocess(invocation)?;
        write_dependencies(invocation, source, output, &footprint)?;
        return files::write(output, &text);
    }
    let module_directory = invocation.module_directory.clone().unwrap_or_default();
    let (parts, footprint) = source.parse(invocation)?.compile(invocation, &module_directory)?;
    write_dependencies(invocation, source, output, &footprint)?;
    if parts.is_empty() { Ok(()) } else { outputs.add(output, parts) }
}

fn write_dependencies(invocation: &Invocation, source: &Source, output: &Path, footprint: &Footprint) -> Result<()> {
    if !invocation.dependencies.is_wanted {
        return Ok(());
    }
    let is_named = matches!(invocation.stage, Stage::Assembly | Stage::Object);
    let object = if is_named { output.into() } else { named_after(source.path, "o") };
    dependencies::write(invocation, source.path, &object, footprint)
}
