//! Typed tree to array-form IR. Makes the implicit explicit: argument association, allocation, cleanup, I/O calls.
//!
//! Input: a valid [`hir::Program`]. Output: an [`ir::Module`], or errors for what is valid but not implemented.
//!
//! Invariants: an expression lowers in the same way wherever it stands. Whether an array value gets storage, and in
//! what order an assignment runs, is left to the optimiser. Knows nothing of syntax or of LLVM.

mod allocate;
mod argument;
mod array;
mod assign;
mod call;
mod check;
mod cleanup;
mod construct;
mod constructor;
mod convention;
mod data;
mod debug;
mod derived;
mod descriptor;
mod designator;
mod emit;
mod expr;
mod gfortran;
mod header;
mod host;
mod initial;
mod intrinsic;
mod io;
mod lifetime;
mod loops;
mod masked;
mod openmp;
mod options;
mod packing;
mod parameters;
mod pointer;
mod procedure;
mod real;
mod reallocate;
mod reentry;
mod stmt;
mod string;
mod type_table;
mod unset;
mod unsigned;
mod variable;
mod view;

pub use header::Selection;
use hir::{Program, VariableId};
pub use options::{Checks, InitialReal, InitialValues, OpenMpRuntime, Options};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, SourceMap, Span};
use typed_arena::Arena;

use crate::view::Operand;

pub fn lower(program: &Program, sources: &SourceMap, options: &Options) -> Result<ir::Module, Vec<Diagnostic>> {
    with_lowerer(program, sources, options, |mut lowerer| {
        lowerer.define_exported_data();
        lowerer.define_exported_tables();
        lowerer.define_procedures();
        lowerer.unset_static_variables();
        lowerer.define_team();
        if lowerer.errors.is_empty() { Ok(lowerer.module) } else { Err(lowerer.errors) }
    })
}

/// The text of a C header that declares what `selection` asks for.
pub fn c_header(program: &Program, sources: &SourceMap, options: &Options, selection: Selection) -> String {
    with_lowerer(program, sources, options, |mut lowerer| header::Header::write(&mut lowerer, selection))
}

fn with_lowerer<T>(program: &Program, sources: &SourceMap, options: &Options, run: impl FnOnce(Lowerer) -> T) -> T {
    let (exprs, objects) = (Arena::new(), Arena::new());
    run(Lowerer {
        program,
        sources,
        options,
        exprs: &exprs,
        objects: &objects,
        module: ir::Module::default(),
        data: data::Data::new(program),
        types: derived::Types::default(),
        hosts: host::Hosts::analyse(program, options.describes_variables),
        has_detached_tasks: std::cell::OnceCell::new(),
        errors: Vec::new(),
        span: Span::default(),
        function: Function::default(),
    })
}

/// `'a` is the life of the typed tree.
struct Lowerer<'a> {
    program: &'a Program,
    sources: &'a SourceMap,
    options: &'a Options,
    /// Pieces of typed tree that lowering makes for itself.
    exprs: &'a Arena<hir::Expr>,
    objects: &'a Arena<hir::Object>,
    module: ir::Module,
    data: data::Data,
    types: derived::Types,
    hosts: host::Hosts<'a>,
    has_detached_tasks: std::cell::OnceCell<bool>,
    errors: Vec<Diagnostic>,
    /// The statement being lowered.
    span: Span,
    function: Function<'a>,
}

/// The function being built.
#[derive(Default)]
struct Function<'a> {
    /// Its block is the one that statements are added to.
    body: ir::Body,
    scopes: Vec<cleanup::Scope<'a>>,
    /// How many scopes are around the block being lowered.
    enclosed_depth: usize,
    bindings: FxHashMap<VariableId, variable::Binding<'a>>,
    /// The values of the variables of the DO loops that are open.
    counters: FxHashMap<VariableId, ir::Expr>,
    /// Expressions that have been evaluated already: the operands of an elemental operation, at one element.
    substitutions: FxHashMap<*const hir::Expr, Operand<'a>>,
    /// What each associate name was last associated with.
    selectors: FxHashMap<VariableId, &'a hir::Expr>,
    labels: FxHashMap<hir::LabelId, ir::LabelId>,
    /// The blocks of the DO loops that something jumps into.
    entered_loops: FxHashSet<*const hir::Block>,
    derived_objects: FxHashMap<(ir::Origin, Option<ir::ObjectId>), ir::ObjectId>,
    exit: Option<procedure::Exit>,
    /// The record of captured variables that this procedure shares with its host or its internal procedures.
    frame: Option<ir::Place>,
    /// Where each equivalence group of the procedure starts.
    local_blocks: FxHashMap<hir::BlockId, ir::Place>,
    /// The values of the length parameters, while a type's own expressions are evaluated.
    own_parameters: Vec<ir::Expr>,
    /// The objects that were passed to a TARGET dummy.
    lent: Vec<ir::ObjectId>,
    /// Under `-fcheck=undefined`, the latest array variable with each name.
    arrays_by_name: FxHashMap<&'a str, VariableId>,
    is_under_where: bool,
    /// What is being evaluated may name variables that have no value.
    tolerates_unset: bool,
    io: io::State,
    openmp: openmp::State,
}

impl Lowerer<'_> {
    /// Refuses valid Fortran that has no lowering. The module is then discarded, so the caller may go on with anything.
    fn not_implemented(&mut self, what: &str) {
        self.errors.push(Diagnostic::error(self.span, format!("{what} is not implemented")));
    }
}
