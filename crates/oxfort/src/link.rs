//! Linking, by the system's `cc`, with the runtime that this binary carries.

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::invocation::Invocation;
use crate::{Failure, Result, files};

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liboxfort_runtime.a"));
const RUNTIME_FILE: &str = "liboxfort_runtime.a";

pub fn link(invocation: &Invocation, words: Vec<OsString>, output: &Path, scratch: &Path) -> Result<()> {
    // With no cache to write to, the runtime lasts only for this link.
    let runtime = cached_runtime().or_else(|_| unpack_runtime(scratch.into()))?;
    let mut command = Command::new("cc");
    command.args(invocation.verbose.then_some("-v")).args(words).arg("-L").arg(runtime);
    run_cc(command.args(["-loxfort_runtime", "-lm", "-o"]).arg(output))
}

pub fn run_cc(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run cc, the system's C compiler: {error}"))?;
    if status.success() { Ok(()) } else { Err(Failure::Reported) }
}

/// The directory, in the user's cache, that holds this build's runtime.
fn cached_runtime() -> Result<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = cache.ok_or_else(|| "there is no home directory to keep the runtime in".to_owned())?;
    unpack_runtime(cache.join("oxfort").join(env!("RUNTIME_HASH")))
}

fn unpack_runtime(directory: PathBuf) -> Result<PathBuf> {
    let library = directory.join(RUNTIME_FILE);
    if !library.metadata().is_ok_and(|metadata| metadata.len() == RUNTIME.len() as u64) {
        make_private_directory(&directory)?;
        files::write(&library, RUNTIME)?;
    }
    Ok(directory)
}

fn make_private_directory(path: &Path) -> Result<()> {
    let outcome = DirBuilder::new().recursive(true).mode(0o700).create(path);
    Ok(outcome.map_err(|error| format!("cannot make {}: {error}", path.display()))?)
}

/// For build tools that link with `cc` and name gfortran's library: the first directory makes that name lead to ours.
pub fn search_directories() -> Result<[PathBuf; 2]> {
    let runtime = cached_runtime()?;
    let aliases = runtime.join("aliases");
    make_private_directory(&aliases)?;
    let script = format!("INPUT(\"{}\" -lm)\n", runtime.join(RUNTIME_FILE).display());
    files::update(&aliases.join("libgfortran.so"), script.as_bytes())?;
    Ok([aliases, runtime])
}
