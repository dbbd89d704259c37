//! Builds the runtime library that the command embeds, and lays the command out for a quick start.

#[path = "src/archive.rs"]
mod archive;

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    for input in ["../runtime", "../abi", "runtime.ld", "hot-functions.txt"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Relocating LLVM's tables would take as long as compiling a small file.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // LLVM's static constructors then share a few pages, in place of one each.
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let is_release = env::var("PROFILE").as_deref() == Ok("release");
    if is_release {
        gather_hot_functions(&out.join("hot.ld"));
    }
    let profile = if is_release { "runtime" } else { "runtime-dev" };
    let cargo = env::var_os("CARGO").expect("cargo names itself");
    archive::build(&cargo, profile, target::HOST, &out).unwrap_or_else(|error| panic!("{error}"));

    let mut hasher = DefaultHasher::new();
    hasher.write(&fs::read(out.join(archive::FILE)).expect("ar has written the library"));
    println!("cargo::rustc-env=RUNTIME_HASH={:016x}", hasher.finish());
}

/// What a small compilation calls is a tenth of LLVM, but lies on nearly all its pages, and mapping a page costs more
/// than running it. `scripts/list-hot-functions` makes the list.
fn gather_hot_functions(script: &Path) {
    let sections: String = include_str!("hot-functions.txt").lines().map(|name| format!(".text.{name}\n")).collect();
    let text = format!("SECTIONS {{ .text.hot : {{ *({sections}) }} }} INSERT BEFORE .text;\n");
    fs::write(script, text).expect("cargo has made the folder");
    println!("cargo::rustc-link-arg-bins=-Wl,-T,{}", script.display());
}
