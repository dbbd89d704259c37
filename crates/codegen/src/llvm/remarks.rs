//! Asks LLVM's vectoriser which loops it took.

use std::ffi::c_void;
use std::sync::Once;

use llvm_sys::core::{
    LLVMContextDispose, LLVMContextSetDiagnosticHandler, LLVMGetDiagInfoDescription, LLVMGetModuleContext,
};
use llvm_sys::prelude::LLVMDiagnosticInfoRef;
use llvm_sys::target::LLVMSetModuleDataLayout;
use llvm_sys::target_machine::{LLVMCreateTargetDataLayout, LLVMDisposeTargetMachine};

use super::{optimize, parse, take_message, target_machine};
use crate::options::{Options, Processor};

pub struct VectorizedLoop {
    pub file: String,
    pub line: u32,
    /// How many iterations one instruction does, as LLVM puts it: `4`, or `vscale x 2`.
    pub width: String,
}

/// `text` has line tables. From now on, any other use of LLVM in this process prints its remarks.
pub fn vectorized_loops(
    mut text: Vec<u8>,
    options: &Options,
    processor: &Processor,
) -> Result<Vec<VectorizedLoop>, String> {
    static ASKED: Once = Once::new();
    text.push(0);
    let mut remarks: Vec<String> = Vec::new();
    // SAFETY: each handle is used on this thread only. `text` outlives the parse, and `remarks` the context. No thread
    // runs a pass until the setting has been made.
    unsafe {
        let machine = target_machine(options, processor)?;
        ASKED.call_once(|| super::backend::apply_settings(&[c"-pass-remarks=loop-vectorize"]));
        let module = parse(&text)?;
        let context = LLVMGetModuleContext(module);
        LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
        LLVMContextSetDiagnosticHandler(context, Some(collect), (&raw mut remarks).cast());
        let outcome = optimize(module, machine, options.level);
        LLVMContextDispose(context);
        LLVMDisposeTargetMachine(machine);
        outcome?;
    }
    Ok(remarks.iter().filter_map(|remark| read(remark)).collect())
}

extern "C" fn collect(remark: LLVMDiagnosticInfoRef, remarks: *mut c_void) {
    // SAFETY: LLVM hands back the pointer that it was given, and a message that the caller owns.
    unsafe { (*remarks.cast::<Vec<String>>()).push(take_message(LLVMGetDiagInfoDescription(remark))) }
}

/// As in `a.f90:13:5: vectorized loop (vectorization width: 2, interleaved count: 2)`.
fn read(remark: &str) -> Option<VectorizedLoop> {
    let (place, rest) = remark.rsplit_once(": vectorized loop (vectorization width: ")?;
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    Some(VectorizedLoop { file: file.into(), line: line.parse().ok()?, width: rest.split_once(',')?.0.into() })
}
