//! From loop-form IR to machine code, by way of LLVM.
//!
//! Input: an [`ir::Module`] in loop form. Output: an object file, assembly, or LLVM's own text.
//!
//! Invariants: this crate knows no Fortran. What the language guarantees reaches it as promises, objects and
//! operators of the IR, and leaves as attributes, metadata and flags. Only what can be reached is written. All
//! `unsafe` is in the module `llvm`.

/// Writes an instruction that has a result, and yields that as an [`Operand`](operand::Operand).
macro_rules! value {
    ($writer:expr, $($format:tt)*) => { $writer.instruction_with_result(format_args!($($format)*)) };
}

/// Writes an instruction that has no result.
macro_rules! effect {
    ($writer:expr, $($format:tt)*) => { $writer.instruction(format_args!($($format)*)) };
}

/// Appends to a `String`.
macro_rules! append {
    ($text:expr, $($format:tt)*) => {
        std::fmt::Write::write_fmt(&mut $text, format_args!($($format)*)).expect("a string takes any text")
    };
}

mod call;
mod complex;
mod data;
mod debug;
mod debug_types;
mod expr;
mod function;
mod interleaving;
mod llvm;
mod math;
mod memory;
mod operand;
mod options;
mod recurrence;
mod scopes;
mod unit;

pub use options::{Level, Options, Output, Relocation};

/// Fails with LLVM's message if it rejects the text, which is a fault of the compiler.
pub fn compile(
    module: &ir::Module,
    sources: &source::SourceMap,
    options: &Options,
    output: Output,
) -> Result<Vec<u8>, String> {
    let processor = options::Processor::new(options);
    let text = unit::write(module, sources, options, &processor);
    if output == Output::UnoptimizedLlvm { Ok(text) } else { llvm::compile(text, options, &processor, output) }
}
