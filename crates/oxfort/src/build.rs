//! Runs the jobs that a command line asks for: each source file in turn, then the link.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::invocation::{Input, Invocation, Stage};
use crate::{Failure, compile, files, link};

pub fn build(invocation: &Invocation) -> Result<(), Failure> {
    check_files(invocation)?;
    let is_source = |input: &Input| matches!(input, Input::Fortran(_) | Input::Foreign(..));
    let needs_scratch = invocation.stage == Stage::Link && invocation.inputs.iter().any(is_source);
    let scratch = needs_scratch.then(files::scratch_directory).transpose()?;
    let (mut link_words, mut has_failed) = (Vec::<OsString>::new(), false);
    for (number, input) in invocation.inputs.iter().enumerate() {
        let path = match input {
            Input::Fortran(source) => &source.path,
            Input::Foreign(path, _) => path,
            Input::File(path) => {
                if invocation.stage != Stage::Link {
                    eprintln!("oxfort: warning: {} is not source that oxfort knows, and nothing is linked", path.display());
                }
                link_words.push(link::operand(path));
                continue;
            }
            Input::Linker(word) => {
                link_words.push(word.into());
                continue;
            }
        };
        let output = match &scratch {
            Some(scratch) => scratch.path().join(format!("{number}-{}", compile::default_output(path, "o").display())),
            None => output_of(invocation, path),
        };
        // An error in one file does not hide those in the next.
        match translate(invocation, input, &output) {
            Ok(()) => link_words.push(output.into()),
            Err(failure) => {
                files::remove_stale(&output);
                if let Failure::Message(message) = failure {
                    eprintln!("oxfort: error: {message}");
                }
                has_failed = true;
            }
        }
    }
    match (has_failed, invocation.stage) {
        (true, _) => Err(Failure::Reported),
        (false, Stage::Link) => link::link(invocation, link_words),
        (false, _) => Ok(()),
    }
}

fn check_files(invocation: &Invocation) -> Result<(), String> {
    let sources = invocation.inputs.iter().filter_map(|input| match input {
        Input::Fortran(source) => Some(&source.path),
        Input::Foreign(path, _) => Some(path),
        Input::File(_) | Input::Linker(_) => None,
    });
    if invocation.inputs.is_empty() {
        return Err("no input files".into());
    }
    let Some(output) = &invocation.output else { return Ok(()) };
    if !matches!(invocation.stage, Stage::Link | Stage::Check) && sources.clone().count() > 1 {
        return Err("-o names one output, but -c, -S and -E write one for each source file".into());
    }
    let existing = output.canonicalize().ok().filter(|output| output.is_file());
    match sources.into_iter().find(|source| existing.is_some() && source.canonicalize().ok() == existing) {
        Some(source) => Err(format!("the output would overwrite the source file {}", source.display())),
        None => Ok(()),
    }
}

fn output_of(invocation: &Invocation, source: &Path) -> PathBuf {
    match (invocation.stage, &invocation.output) {
        (Stage::Check, _) | (Stage::Preprocess, None) => "-".into(),
        (_, Some(output)) => output.clone(),
        (Stage::Assembly, None) => compile::default_output(source, if invocation.emits_llvm { "ll" } else { "s" }),
        (Stage::Object | Stage::Link, None) => compile::default_output(source, "o"),
    }
}

fn translate(invocation: &Invocation, input: &Input, output: &Path) -> Result<(), Failure> {
    let bytes = match input {
        Input::Fortran(source) if invocation.stage == Stage::Preprocess => compile::preprocess(invocation, source)?,
        Input::Fortran(source) => compile::compile(invocation, source)?,
        Input::Foreign(path, language) => return link::compile_foreign(invocation, path, language.as_deref(), output),
        Input::File(_) | Input::Linker(_) => return Ok(()),
    };
    Ok(files::write(output, &bytes)?)
}
