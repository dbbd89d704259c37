//! Links the static libraries of the LLVM components that `src/llvm.rs` uses.

use std::process::Command;

#[rustfmt::skip]
const COMPONENTS: &[&str] = &[
    "passes", "irreader", "x86codegen", "x86asmparser", "aarch64codegen", "aarch64asmparser", "riscvcodegen",
    "riscvasmparser", "powerpccodegen", "powerpcasmparser",
];

fn main() {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo::rustc-link-search=native={}", llvm_config(&["--libdir"]).trim());
    for flag in llvm_config(&[&["--libs"], COMPONENTS].concat()).split_whitespace() {
        // Unbundled, they go straight to the linker and are not copied into this crate's archive.
        println!("cargo::rustc-link-lib=static:-bundle={}", flag.trim_start_matches("-l"));
    }
    println!("cargo::rerun-if-changed=backends.ld");
    println!("cargo::rustc-link-search=native={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-lib=static:-bundle,+verbatim=backends.ld");
    for library in ["z", "zstd", "stdc++"] {
        println!("cargo::rustc-link-lib=static:-bundle={library}");
    }
}

fn llvm_config(arguments: &[&str]) -> String {
    let program = std::env::var("LLVM_CONFIG").unwrap_or("llvm-config-22".into());
    let output = Command::new(&program).arg("--link-static").args(arguments).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program} ({error}): see scripts/setup"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("llvm-config writes text")
}
