//! LLVM's usual instruction selector and scheduler take time that grows with the square of a basic block.

use std::iter::successors;

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

/// In instructions. Some thousand lines with no loop or branch.
const LONGEST_BLOCK: usize = 6_000;

fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: each item is LLVM's, and is not null.
    successors(present(first), move |&item| present(unsafe { next(item) }))
}

/// Gives the selector of `-O0` to each function, already optimised, that has a longer block.
pub unsafe fn select_quickly(module: LLVMModuleRef) {
    unsafe {
        let is_long = |block| list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction).count() > LONGEST_BLOCK;
        for function in list(LLVMGetFirstFunction(module), LLVMGetNextFunction) {
            if list(LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock).any(is_long) {
                let name = "optnone";
                let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
                let attribute = LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0);
                LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
            }
        }
    }
}
