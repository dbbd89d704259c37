//! Rules for make and Ninja that say what a compilation read and wrote.

use std::path::{Path, PathBuf};

use crate::invocation::Dependencies;

/// A file name as make reads it.
pub fn quoted(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

/// `inputs` starts with the source file.
pub fn rule(options: &Dependencies, object: &Path, modules: &[PathBuf], inputs: &[PathBuf]) -> String {
    let name = |path: &Path| quoted(&path.to_string_lossy());
    let mut targets = if options.targets.is_empty() { vec![name(object)] } else { options.targets.clone() };
    targets.extend(modules.iter().map(|module| name(module)));
    let inputs: Vec<_> = inputs.iter().map(|input| name(input)).collect();
    let phony = inputs.iter().skip(1).filter(|_| options.has_phony_targets).map(|input| format!("{input}:\n"));
    format!("{}: {}\n{}", targets.join(" "), inputs.join(" \\\n "), phony.collect::<String>())
}
