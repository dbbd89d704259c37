//! The runtime library and C header that this binary carries, as files in the user's cache.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use target::Target;

use crate::{Result, archive, files, flags};

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liboxfort_runtime.a"));
const HEADER: &[u8] = include_bytes!("../../runtime/include/ISO_Fortran_binding.h");

/// The directory that holds the library. With no cache to write to, the host's lasts only as long as `scratch`.
pub fn library_directory(target: &Target, scratch: &Path) -> Result<PathBuf> {
    if !target.is_host() {
        return cross_runtime(target);
    }
    cache().and_then(unpack_runtime).or_else(|_| unpack_runtime(scratch.into()))
}

/// The directory, in the user's cache, for what goes with this build's runtime.
fn cache() -> Result<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = cache.ok_or_else(|| "there is no home directory to keep the runtime in".to_owned())?;
    let cache = cache.join("oxfort");
    make_private_directory(&cache)?;
    // SAFETY: the call has no conditions.
    let user = unsafe { libc::geteuid() };
    // What is here goes into the user's programs, so nobody else may be able to put it there.
    if !cache.metadata().is_ok_and(|metadata| metadata.uid() == user && metadata.mode() & 0o022 == 0) {
        return Err(
            format!("other users can write to {}; set XDG_CACHE_HOME to a private place", cache.display()).into()
        );
    }
    Ok(cache.join(env!("RUNTIME_HASH")))
}

fn unpack_runtime(directory: PathBuf) -> Result<PathBuf> {
    let library = directory.join(archive::FILE);
    if !library.metadata().is_ok_and(|metadata| metadata.len() == RUNTIME.len() as u64) {
        make_private_directory(&directory)?;
        files::write(&library, RUNTIME)?;
    }
    Ok(directory)
}

/// The directory that holds `ISO_Fortran_binding.h`.
pub fn header_directory() -> Result<PathBuf> {
    let directory = cache()?.join("include");
    make_private_directory(&directory)?;
    files::update(&directory.join("ISO_Fortran_binding.h"), HEADER)?;
    Ok(directory)
}

fn cross_runtime(target: &Target) -> Result<PathBuf> {
    let (name, directory) = (target.name, cache()?.join(target.name));
    if directory.join(archive::FILE).exists() {
        return Ok(directory);
    }
    let remedy = match target.runtime_triple {
        Some(_) => format!("{}, then run `oxfort build-runtime --target={name}`", prerequisites(target)),
        None => format!("procedures that need none can be compiled with -c, and linked by {}", target.tool("gcc")),
    };
    Err(format!("there is no runtime library for {name}: {remedy}").into())
}

fn prerequisites(target: &Target) -> String {
    let (package, triple) = (target.toolchain_package, target.runtime_triple.unwrap_or(target.triple));
    format!("install {package} (Debian's name) and Rust's library (`rustup target add {triple}`)")
}

/// `oxfort build-runtime`: builds the runtime for another target, and keeps it where a link looks for it.
pub fn build(words: &[String]) -> Result<()> {
    let target = flags::parse(words)?.codegen.target;
    if target.is_host() {
        return Err("the runtime for this machine is built in; name another with --target=".to_owned().into());
    }
    let (work, directory) = (files::scratch_directory()?, cache()?.join(target.name));
    archive::build("cargo".as_ref(), "runtime", target, work.path()).map_err(|error| match target.runtime_triple {
        Some(_) => format!("{error}; {}", prerequisites(target)),
        None => error,
    })?;
    make_private_directory(&directory)?;
    files::write(&directory.join(archive::FILE), &files::read(&work.path().join(archive::FILE))?)
}

fn make_private_directory(path: &Path) -> Result<()> {
    let outcome = DirBuilder::new().recursive(true).mode(0o700).create(path);
    Ok(outcome.map_err(|error| format!("cannot make {}: {error}", path.display()))?)
}

/// For build tools that link with `cc` and name gfortran's library: the first directory makes that name lead to ours.
pub fn search_directories(target: &Target) -> Result<[PathBuf; 2]> {
    let runtime = if target.is_host() { unpack_runtime(cache()?)? } else { cross_runtime(target)? };
    let aliases = runtime.join("aliases");
    make_private_directory(&aliases)?;
    let script = format!("INPUT(\"{}\" -lm)\n", runtime.join(archive::FILE).display());
    files::update(&aliases.join("libgfortran.so"), script.as_bytes())?;
    Ok([aliases, runtime])
}
