//! Registers one of LLVM's code generators, so that the others cost nothing.

use std::sync::Mutex;

use llvm_sys::target::*;
use target::Backend;

type Initializer = unsafe extern "C" fn();

// `backends.ld` makes these lists, and ends each with a null.
unsafe extern "C" {
    static x86_constructors: [Option<Initializer>; 0];
    static aarch64_constructors: [Option<Initializer>; 0];
    static riscv_constructors: [Option<Initializer>; 0];
    static powerpc_constructors: [Option<Initializer>; 0];
}

fn constructors(backend: Backend) -> impl Iterator<Item = Initializer> {
    let list = match backend {
        Backend::X86 => &raw const x86_constructors,
        Backend::AArch64 => &raw const aarch64_constructors,
        Backend::RiscV => &raw const riscv_constructors,
        Backend::PowerPc => &raw const powerpc_constructors,
    };
    // SAFETY: nothing is read past the null.
    (0..).map_while(move |index| unsafe { list.cast::<Option<Initializer>>().add(index).read() })
}

#[rustfmt::skip]
fn initializers(backend: Backend) -> [Initializer; 5] {
    match backend {
        Backend::X86 => [
            LLVMInitializeX86TargetInfo, LLVMInitializeX86Target, LLVMInitializeX86TargetMC,
            LLVMInitializeX86AsmPrinter, LLVMInitializeX86AsmParser,
        ],
        Backend::AArch64 => [
            LLVMInitializeAArch64TargetInfo, LLVMInitializeAArch64Target, LLVMInitializeAArch64TargetMC,
            LLVMInitializeAArch64AsmPrinter, LLVMInitializeAArch64AsmParser,
        ],
        Backend::RiscV => [
            LLVMInitializeRISCVTargetInfo, LLVMInitializeRISCVTarget, LLVMInitializeRISCVTargetMC,
            LLVMInitializeRISCVAsmPrinter, LLVMInitializeRISCVAsmParser,
        ],
        Backend::PowerPc => [
            LLVMInitializePowerPCTargetInfo, LLVMInitializePowerPCTarget, LLVMInitializePowerPCTargetMC,
            LLVMInitializePowerPCAsmPrinter, LLVMInitializePowerPCAsmParser,
        ],
    }
}

pub fn initialize(backend: Backend) {
    static READY: Mutex<Vec<Backend>> = Mutex::new(Vec::new());
    let mut ready = READY.lock().expect("registering does not panic");
    if !ready.contains(&backend) {
        ready.push(backend);
        // SAFETY: each runs once, and under the lock.
        constructors(backend).chain(initializers(backend)).for_each(|initializer| unsafe { initializer() });
        if ready.len() == 1 {
            // SAFETY: no other thread is in LLVM yet.
            unsafe { apply_settings(super::passes::SETTINGS) };
        }
    }
}

/// LLVM takes them only as a command line. One for a code generator that is not registered is passed over.
/// No other thread may be running a pass.
pub unsafe fn apply_settings(settings: &[&std::ffi::CStr]) {
    let words: Vec<_> = [c"oxfort"].iter().chain(settings).map(|word| word.as_ptr()).collect();
    // SAFETY: each word ends with a zero byte.
    unsafe { llvm_sys::support::LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) };
}
