//! Rules for `make`, from `-M` and its kin.

use std::path::{Path, PathBuf};

use crate::invocation::Invocation;
use crate::{Result, files};

/// The files that a compilation read, beside its source, and the module files that it made.
#[derive(Default)]
pub struct Footprint {
    pub read: Vec<PathBuf>,
    pub modules: Vec<PathBuf>,
}

pub fn quoted(name: &str) -> String {
    name.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

pub fn write(invocation: &Invocation, source: &Path, object: &Path, footprint: &Footprint) -> Result<()> {
    let options = &invocation.dependencies;
    let word = |path: &Path| quoted(&path.to_string_lossy());
    let mut targets = if options.targets.is_empty() { vec![word(object)] } else { options.targets.clone() };
    targets.extend(footprint.modules.iter().map(|path| word(path)));
    let inputs: Vec<_> = footprint.read.iter().map(|path| word(path)).collect();
    let mut text = format!("{}: {}\n", targets.join(" "), [&[word(source)], &inputs[..]].concat().join(" \\\n "));
    if options.phony_targets {
        text.extend(inputs.iter().map(|input| format!("{input}:\n")));
    }
    let default =
        if options.are_output { invocation.output.clone().unwrap_or("-".into()) } else { object.with_extension("d") };
    files::write(options.file.as_ref().unwrap_or(&default), text.as_bytes())
}
