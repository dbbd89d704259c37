//! What differs between machines: how C passes arguments, which kinds exist, and what a processor can do.
//!
//! Input: a whole signature, in terms of sizes and scalars. Output: how each argument and the result travel.
//!
//! Invariants: one classification serves definitions, direct calls and calls through pointers. Every target is
//! little-endian, has 8-byte pointers, and aligns each scalar to its size. This crate depends on no other part of the
//! compiler.
//!
//! A target is one file that defines a [`Target`], and its place in [`ALL`].

mod aarch64;
mod powerpc64;
mod riscv64;
mod signature;
mod win64;
mod x86_64;

pub use signature::{Convention, Extension, Passing, Register, Scalar, Type};

pub static ALL: &[&Target] = &[&x86_64::LINUX, &aarch64::LINUX, &riscv64::LINUX, &powerpc64::LINUX, &win64::MINGW];

/// The machine that the compiler runs on.
pub static HOST: &Target = if cfg!(target_arch = "aarch64") { &aarch64::LINUX } else { &x86_64::LINUX };

/// A machine, a system and their calling convention.
pub struct Target {
    /// As GNU tools spell it. With a hyphen, it is the prefix of the cross tools' names.
    pub name: &'static str,
    /// As LLVM spells it.
    pub triple: &'static str,
    /// The Debian package that has the cross C compiler.
    pub toolchain_package: &'static str,
    /// Rust's name for it, if the runtime library can be built for it.
    pub runtime_triple: Option<&'static str>,
    pub machine: &'static Machine,
    pub classify: fn(arguments: &[Type], result: Option<&Type>) -> Convention,
    pub real_kinds: &'static [u8],
    pub c: CTypes,
    /// What ends the name of a mathematical function of kind 16.
    pub quad_suffix: &'static str,
    pub vector_libraries: &'static [VectorLibrary],
}

impl Target {
    /// Takes any usual spelling of a triple. The vendor does not matter.
    pub fn named(name: &str) -> Option<&'static Target> {
        fn essence(name: &str) -> impl Iterator<Item = &str> {
            let parts = name.split('-').filter(|part| !matches!(*part, "unknown" | "pc" | "w64" | "gnu"));
            parts.map(|part| match part {
                "amd64" => "x86_64",
                "arm64" => "aarch64",
                "riscv64gc" => "riscv64",
                "ppc64le" => "powerpc64le",
                "mingw32" => "windows",
                _ => part,
            })
        }
        ALL.iter().copied().find(|target| essence(target.name).eq(essence(name)))
    }

    pub fn is_host(&self) -> bool {
        self.name == HOST.name
    }

    /// The name of a GNU tool, such as `gcc`, that works for this target.
    pub fn tool(&self, name: &str) -> String {
        if self.is_host() { name.into() } else { format!("{}-{name}", self.name) }
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

/// The C types whose kinds differ between targets.
pub struct CTypes {
    pub long: u8,
    /// Of `int_fast16_t` and `int_fast32_t`.
    pub fast: [u8; 2],
    /// `None` if its format is that of no real kind.
    pub long_double: Option<u8>,
    /// A `char` in a register is widened with zeros, unlike a `signed char`.
    pub zero_extends_char: bool,
}

/// Those of 64-bit Linux, where `long double` is binary128.
const LP64: CTypes = CTypes { long: 8, fast: [8, 8], long_double: Some(16), zero_extends_char: false };

/// The real kinds of a machine that has no x87 unit.
const IEEE_KINDS: &[u8] = &[4, 8, 16];

/// LLVM's code generators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    X86,
    AArch64,
    RiscV,
    PowerPc,
}

/// An instruction set.
pub struct Machine {
    pub backend: Backend,
    /// The processor that code is made for when the user names none.
    pub baseline: &'static str,
    /// What gcc's name for a processor or an architecture level means, or `None` if it is unknown.
    pub processor: fn(name: &str) -> Option<Processor<'_>>,
    /// The extensions that `-mNAME` and `-mno-NAME` can switch.
    pub switches: &'static [&'static str],
    /// The letter by which inline assembly asks for a floating-point register.
    pub real_constraint: char,
    /// A floating-point exception can stop the program.
    pub has_traps: bool,
    /// Subnormal results can be flushed to zero.
    pub has_underflow_control: bool,
}

/// A processor in LLVM's terms.
pub struct Processor<'a> {
    pub name: &'a str,
    /// The extensions that its name does not imply, and those that choose among vector routines.
    pub features: &'static [&'static str],
}

/// The routines of glibc's libmvec for one width of vector.
pub struct VectorLibrary {
    /// Its letter in the vector function ABI's names.
    pub letter: char,
    pub bytes: u8,
    /// Any of these extensions makes it usable; it always is if there are none.
    pub enabled_by: &'static [&'static str],
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_answers_to_each_of_its_spellings() {
        for target in ALL {
            for spelling in [target.name, target.triple].into_iter().chain(target.runtime_triple) {
                assert_eq!(Target::named(spelling).map(|found| found.name), Some(target.name));
            }
            assert!((target.machine.processor)(target.machine.baseline).is_some());
        }
    }

    #[test]
    fn another_system_is_another_target() {
        for name in ["x86_64-pc-windows-msvc", "x86_64-linux-musl", "arm64-apple-darwin", "x86_64-linux-gnux32", ""] {
            assert!(Target::named(name).is_none(), "{name}");
        }
    }
}
