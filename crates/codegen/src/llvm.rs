//! The calls into LLVM: parse, optimise, emit.

mod backend;
mod long_blocks;
mod passes;
pub mod remarks;

use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;
use std::sync::LazyLock;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::error::LLVMGetErrorMessage;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;
use source::activity;

use crate::options::Processor;
use crate::{Level, Options, Output, Relocation};

// Asking for either is slow in a virtual machine.
// SAFETY: LLVM returns a message that the caller owns.
pub static HOST_PROCESSOR: LazyLock<String> = LazyLock::new(|| unsafe { take_message(LLVMGetHostCPUName()) });
// SAFETY: as above.
pub static HOST_FEATURES: LazyLock<String> = LazyLock::new(|| unsafe { take_message(LLVMGetHostCPUFeatures()) });

pub fn compile(mut text: Vec<u8>, options: &Options, processor: &Processor, output: Output) -> Result<Vec<u8>, String> {
    text.push(0);
    // SAFETY: each handle comes from LLVM and is used on this thread only; `text` outlives the parse.
    unsafe {
        activity::begin("reading LLVM's text", &options.file);
        let machine = target_machine(options, processor)?;
        let module = parse(&text)?;
        drop(text);
        LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
        activity::begin("running LLVM's passes", &options.file);
        optimize(module, machine, options.level)?;
        activity::begin("making machine code", &options.file);
        if !matches!(options.level, Level::O0 | Level::O3) && matches!(output, Output::Object | Output::Assembly) {
            long_blocks::select_quickly(module);
        }
        let code = emit(module, machine, output);
        LLVMContextDispose(LLVMGetModuleContext(module));
        LLVMDisposeTargetMachine(machine);
        code
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("a word of the command line holds no zero byte")
}

unsafe fn take_message(message: *mut c_char) -> String {
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

unsafe fn target_machine(options: &Options, processor: &Processor) -> Result<LLVMTargetMachineRef, String> {
    let level = match options.level {
        Level::O0 => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
        Level::O1 => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
        Level::O2 | Level::Size => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
        Level::O3 => LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
    };
    let relocation = match options.relocation {
        Relocation::Static => LLVMRelocMode::LLVMRelocStatic,
        Relocation::Executable | Relocation::Library => LLVMRelocMode::LLVMRelocPIC,
    };
    let model = if options.large_data { LLVMCodeModel::LLVMCodeModelMedium } else { LLVMCodeModel::LLVMCodeModelSmall };
    let [triple, name, features] = [options.target.triple, &processor.name, &processor.features].map(c_string);
    unsafe {
        backend::initialize(options.target.machine.backend);
        let (mut target, mut message) = (null_mut(), null_mut());
        if LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message) != 0 {
            return Err(take_message(message));
        }
        Ok(LLVMCreateTargetMachine(target, triple.as_ptr(), name.as_ptr(), features.as_ptr(), level, relocation, model))
    }
}

/// `text` ends with a zero byte.
unsafe fn parse(text: &[u8]) -> Result<LLVMModuleRef, String> {
    unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRange(text.as_ptr().cast(), text.len() - 1, c"".as_ptr(), 1);
        let (mut module, mut message) = (null_mut(), null_mut());
        let failed = LLVMParseIRInContext2(LLVMContextCreate(), buffer, &mut module, &mut message) != 0;
        LLVMDisposeMemoryBuffer(buffer);
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        if failed || cfg!(debug_assertions) && LLVMVerifyModule(module, action, &mut message) != 0 {
            return Err(take_message(message));
        }
        LLVMContextSetDiscardValueNames(LLVMGetModuleContext(module), 1);
        Ok(module)
    }
}

unsafe fn optimize(module: LLVMModuleRef, machine: LLVMTargetMachineRef, level: Level) -> Result<(), String> {
    let Some(pipeline) = passes::pipeline(level).as_deref().map(c_string) else { return Ok(()) };
    unsafe {
        let tuning = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetLoopVectorization(tuning, (level != Level::O1).into());
        LLVMPassBuilderOptionsSetSLPVectorization(tuning, (level != Level::O1).into());
        let error = LLVMRunPasses(module, pipeline.as_ptr(), machine, tuning);
        LLVMDisposePassBuilderOptions(tuning);
        if error.is_null() { Ok(()) } else { Err(CStr::from_ptr(LLVMGetErrorMessage(error)).to_string_lossy().into()) }
    }
}

unsafe fn emit(module: LLVMModuleRef, machine: LLVMTargetMachineRef, output: Output) -> Result<Vec<u8>, String> {
    unsafe {
        let kind = match output {
            Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
            Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            Output::Llvm | Output::UnoptimizedLlvm => return Ok(take_message(LLVMPrintModuleToString(module)).into()),
        };
        let (mut buffer, mut message) = (null_mut(), null_mut());
        if LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &mut message, &mut buffer) != 0 {
            return Err(take_message(message));
        }
        let bytes = std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        Ok(bytes)
    }
}
