//! Builds the runtime library that the command embeds.
//!
//! The library is one object, optimised as a whole with Rust's standard library. Only its entry points stay global, so
//! it links beside libgfortran and beside other Rust code, and leaves the C library's maths alone.

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    for input in ["../runtime", "../abi", "runtime.ld"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Relocating LLVM's tables would take as long as compiling a small file.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let [compiled, object, library] = ["compiled.o", "runtime.o", "liboxfort_runtime.a"].map(|name| out.join(name));
    let profile = if env::var("PROFILE").as_deref() == Ok("release") { "runtime" } else { "runtime-dev" };
    run(Command::new(env::var_os("CARGO").expect("cargo names itself"))
        .args(["rustc", "--quiet", "--package", "oxfort-runtime", "--crate-type", "staticlib", "--profile", profile])
        .arg("--target-dir")
        .arg(out.join("target"))
        .args(["--", &format!("--emit=obj={}", compiled.display())])
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_ENCODED_RUSTFLAGS"));
    run(Command::new("ld")
        .args(["-r", "--force-group-allocation", "-T", "runtime.ld", "-o"])
        .args([&object, &compiled]));
    run(Command::new("objcopy")
        .args(["--wildcard", "-G", "_oxfort_*", "-G", "CFI_*", "--strip-unneeded"])
        .arg(&object));
    run(Command::new("ar").arg("rcsD").args([&library, &object]));

    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(&library).expect("ar has written the library"));
    println!("cargo::rustc-env=RUNTIME_HASH={:016x}", hasher.finish());
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} ended with {status}");
}
