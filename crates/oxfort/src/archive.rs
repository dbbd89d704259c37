//! Builds the runtime library from its source. The build script does so for the host, and `oxfort build-runtime` for
//! another target.
//!
//! The library is one object, optimised as a whole with Rust's standard library. Only its entry points stay global, so
//! it links beside libgfortran and beside other Rust code, and leaves the C library's maths alone.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use object::elf::{ELFOSABI_GNU, STB_GLOBAL, STB_GNU_UNIQUE, Sym64};
use object::pod::slice_from_all_bytes_mut;
use object::read::elf::{ElfFile64, Sym};
use object::{LittleEndian, Object, ObjectSection};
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
    let file = ElfFile64::<LittleEndian>::parse(&elf[..]).expect("ld has written an object");
    let (start, size) = file.section_by_name(".symtab").and_then(|it| it.file_range()).expect("an object has symbols");
    let table = slice_from_all_bytes_mut::<Sym64<LittleEndian>>(&mut elf[start as usize..][..size as usize]);
    for symbol in table.expect("the table holds whole symbols") {
        if symbol.st_bind() == STB_GLOBAL && !symbol.is_undefined(LittleEndian) {
            symbol.set_st_info(STB_GNU_UNIQUE, symbol.st_type());
        }
    }
    elf[EI_OSABI] = ELFOSABI_GNU.0;
    elf
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let status = command.current_dir(SOURCE).status();
    let status = status.map_err(|error| format!("cannot run {program} in {SOURCE}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{program} ended with {status}")) }
}
