//! Builds the runtime library that the command embeds.

#[path = "src/archive.rs"]
mod archive;

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    for input in ["../runtime", "../abi", "runtime.ld"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Relocating LLVM's tables would take as long as compiling a small file.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // LLVM's static constructors then share a few pages, in place of one each.
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let profile = if env::var("PROFILE").as_deref() == Ok("release") { "runtime" } else { "runtime-dev" };
    let cargo = env::var_os("CARGO").expect("cargo names itself");
    archive::build(&cargo, profile, target::HOST, &out).unwrap_or_else(|error| panic!("{error}"));

    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(out.join(archive::FILE)).expect("ar has written the library"));
    println!("cargo::rustc-env=RUNTIME_HASH={:016x}", hasher.finish());
}
