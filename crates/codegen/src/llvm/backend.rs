//! Registers one of LLVM's code generators, so that the others cost nothing.

use std::sync::Mutex;

use llvm_sys::target::*;
use target::Backend;

#[rustfmt::skip]
fn initializers(backend: Backend) -> [unsafe extern "C" fn(); 5] {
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
        initializers(backend).into_iter().for_each(|initializer| unsafe { initializer() });
    }
}
