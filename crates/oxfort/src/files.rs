//! Reading inputs, and writing outputs so that no other process sees half of one.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::Result;

/// The name of standard input and output.
const STANDARD: &str = "-";

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = if path == STANDARD { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    Ok(outcome.map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout();
    Ok(out.write_all(bytes).and_then(|()| out.flush()).map_err(|error| format!("cannot write the output: {error}"))?)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == STANDARD {
        return print(bytes);
    }
    // A device, a pipe or a link is written through, not replaced.
    save(path, bytes, fs::symlink_metadata(path), 0o666)
}

/// As a linker does, this replaces a link to an ordinary file.
pub fn write_program(path: &Path, bytes: &[u8]) -> Result<()> {
    save(path, bytes, fs::metadata(path), 0o777)
}

fn save(path: &Path, bytes: &[u8], existing: io::Result<fs::Metadata>, mode: u32) -> Result<()> {
    let is_special = existing.is_ok_and(|metadata| !metadata.is_file());
    let outcome = if is_special { fs::write(path, bytes) } else { replace(path, bytes, mode) };
    Ok(outcome.map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let directory = path.parent().unwrap_or(Path::new(""));
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(directory)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Keeps the time stamp of a file that already has these contents, so that what depends on it is not rebuilt.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { write(path, bytes) }
}

/// Removes an output that a failed step would have replaced.
pub fn discard(path: &Path) {
    if path != STANDARD && fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file()) {
        _ = fs::remove_file(path);
    }
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| (it.dev(), it.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}

pub fn scratch_directory() -> Result<tempfile::TempDir> {
    Ok(tempfile::TempDir::with_prefix("oxfort")
        .map_err(|error| format!("cannot make a temporary directory: {error}"))?)
}

/// The temporary object of the input at `position`.
pub fn object_for(scratch: &Path, position: usize) -> PathBuf {
    scratch.join(format!("{position}.o"))
}
