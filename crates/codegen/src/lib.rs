//! From loop-form IR to machine code, by way of LLVM.
//!
//! Input: an [`ir::Module`] in loop form. Output: an object file, assembly, or LLVM's own text, in [`Part`]s.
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
mod partition;
mod recurrence;
mod scopes;
mod unit;
mod varying;

pub use llvm::remarks::VectorizedLoop;
pub use options::{Level, Options, Output, Relocation};

/// LLVM's text for a module, or for a part of a large one. Any thread may compile it.
pub struct Part {
    text: Vec<u8>,
    options: Options,
    processor: std::sync::Arc<options::Processor>,
    output: Output,
}

/// There is at least one part. Only objects for the host come in several, which the linker has to join.
pub fn translate(module: &ir::Module, sources: &source::SourceMap, options: &Options, output: Output) -> Vec<Part> {
    source::activity::begin("writing LLVM's text", &options.file);
    let processor = std::sync::Arc::new(options::Processor::new(options));
    let is_divisible = output == Output::Object && options.target.is_host();
    let shares = if is_divisible { partition::divide(module, options) } else { vec![partition::Share::whole(module)] };
    let part = |share| {
        let text = unit::write(module, share, sources, options, &processor);
        Part { text, options: options.clone(), processor: processor.clone(), output }
    };
    shares.iter().map(part).collect()
}

/// Optimises a module only to see which of its loops LLVM vectorises. A process that calls this compiles nothing.
pub fn vectorized_loops(
    module: &ir::Module,
    sources: &source::SourceMap,
    options: &Options,
) -> Result<Vec<VectorizedLoop>, String> {
    let file = sources.files().next().map(|(_, path, _)| path.to_owned()).unwrap_or_default();
    let options = Options { line_tables: true, file, ..options.clone() };
    let processor = options::Processor::new(&options);
    let text = unit::write(module, &partition::Share::whole(module), sources, &options, &processor);
    llvm::remarks::vectorized_loops(text, &options, &processor)
}

impl Part {
    /// Fails with LLVM's message if it rejects the text, which is a fault of the compiler.
    pub fn compile(self) -> Result<Vec<u8>, String> {
        let Part { text, options, processor, output } = self;
        if output == Output::UnoptimizedLlvm { Ok(text) } else { llvm::compile(text, &options, &processor, output) }
    }
}
