//! Builds the runtime library from its source. The build script does so for the host, and `oxfort build-runtime` for
//! another target.
//!
//! The library is one object, optimised as a whole with Rust's standard library. Only its entry points stay global, so
//! it links beside libgfortran and beside other Rust code, and leaves the C library's maths alone.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use target::Target;

pub const FILE: &str = "liboxfort_runtime.a";

/// Where this crate's source was when it was compiled.
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

/// Leaves [`FILE`] in `work`.
pub fn build(cargo: &OsStr, profile: &str, target: &Target, work: &Path) -> Result<(), String> {
    let triple = target.runtime_triple.ok_or(format!("the runtime library does not work on {} yet", target.name))?;
    let [compiled, object, library] = ["compiled.o", "runtime.o", FILE].map(|name| work.join(name));
    run(Command::new(cargo)
        .args(["rustc", "--quiet", "--package", "oxfort-runtime", "--crate-type", "staticlib", "--profile", profile])
        .args(["--target", triple, "--target-dir"])
        .arg(work.join("target"))
        .args(["--", &format!("--emit=obj={}", compiled.display())])
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_ENCODED_RUSTFLAGS"))?;
    run(Command::new(target.tool("ld"))
        .args(["-r", "--force-group-allocation", "-T", "runtime.ld", "-o"])
        .args([&object, &compiled]))?;
    run(Command::new(target.tool("objcopy"))
        .args(["--wildcard", "-G", "_oxfort_*", "-G", "CFI_*", "--strip-unneeded"])
        .arg(&object))?;
    run(Command::new(target.tool("ar")).arg("rcsD").args([&library, &object]))
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let status = command.current_dir(SOURCE).status();
    let status = status.map_err(|error| format!("cannot run {program} in {SOURCE}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} ended with {status}")) }
}
