//! Builds the runtime library from its source. The build script does so for the host, and `oxfort build-runtime` for
//! another target.
//!
//! The library is one object, optimised as a whole with Rust's standard library. Only its entry points stay global, so
//! it links beside libgfortran and beside other Rust code, and leaves the C library's maths alone.

use std::ffi::OsStr;
use std::ops::Range;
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
    let bytes = std::fs::read(&object).map(with_unique_symbols);
    bytes.and_then(|bytes| std::fs::write(&object, bytes)).map_err(|error| format!("{}: {error}", object.display()))?;
    run(Command::new(target.tool("ar")).arg("rcsD").args([&library, &object]))
}

/// Gives the entry points of a little-endian ELF64 object the binding `STB_GNU_UNIQUE`, which objcopy cannot do.
///
/// Each shared library carries a copy of the runtime. The dynamic linker binds a unique symbol to one definition for the
/// whole process, even between libraries that are opened with `RTLD_LOCAL`, so there is one table of I/O units.
fn with_unique_symbols(mut elf: Vec<u8>) -> Vec<u8> {
    const EI_OSABI: usize = 7;
    const ELFOSABI_GNU: u8 = 3;
    const E_SHOFF: Range<usize> = 0x28..0x30;
    const E_SHNUM: Range<usize> = 0x3c..0x3e;
    const SECTION_HEADER_SIZE: usize = 64;
    const SH_TYPE: Range<usize> = 4..8;
    const SH_OFFSET: Range<usize> = 24..32;
    const SH_SIZE: Range<usize> = 32..40;
    const SHT_SYMTAB: usize = 2;
    const SYMBOL_SIZE: usize = 24;
    const ST_INFO: usize = 4;
    const ST_SHNDX: Range<usize> = 6..8;
    const STB_GLOBAL: u8 = 1;
    const STB_GNU_UNIQUE: u8 = 10;

    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte));
    let mut sections = elf[number(&elf[E_SHOFF])..].chunks(SECTION_HEADER_SIZE).take(number(&elf[E_SHNUM]));
    let table = sections.find(|section| number(&section[SH_TYPE]) == SHT_SYMTAB).expect("an object has symbols");
    let (start, size) = (number(&table[SH_OFFSET]), number(&table[SH_SIZE]));
    for symbol in elf[start..][..size].chunks_mut(SYMBOL_SIZE) {
        if symbol[ST_INFO] >> 4 == STB_GLOBAL && number(&symbol[ST_SHNDX]) != 0 {
            symbol[ST_INFO] = STB_GNU_UNIQUE << 4 | symbol[ST_INFO] & 0xf;
        }
    }
    elf[EI_OSABI] = ELFOSABI_GNU;
    elf
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let status = command.current_dir(SOURCE).status();
    let status = status.map_err(|error| format!("cannot run {program} in {SOURCE}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} ended with {status}")) }
}
