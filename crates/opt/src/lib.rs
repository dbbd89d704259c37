//! From array form to loop form, and every optimisation that needs to know what Fortran guarantees.
//!
//! Input: an [`ir::Module`] in array form. Output: the module in loop form, and [`Remark`]s on what was done.
//!
//! Invariants: the required passes alone give right code. Any pass may ask for a buffer, but only `bufferize` gives
//! one storage. One dependence analysis serves every pass. A procedure with no array operation and no
//! nest of loops is left to LLVM, and costs next to nothing here. Knows nothing of syntax or of LLVM.

mod analysis;
mod bufferize;
mod checks;
mod context;
mod contiguity;
mod contract;
mod expand_matmul;
mod forward;
mod fuse;
mod in_place;
mod inline;
mod inspect;
mod localize;
mod marks;
mod nests;
mod packs;
mod reductions;
mod remark;
mod schedule;
mod shifts;
mod simplify;
mod specialize;
mod speculate;
mod split;
mod structure;
mod threads;
mod unroll;

use context::Context;
pub use ir::Schedule;
use ir::{Body, Form, Module, Stmt};
pub use remark::{Remark, RemarkKind};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// As in `-O2`.
    pub level: u8,
    /// Nothing is done that makes the code much larger.
    pub for_size: bool,
    /// Integer overflow wraps.
    pub wraps: bool,
    /// Floating-point exceptions may trap.
    pub traps: bool,
    /// Any sum or product may be formed in another order.
    pub regroups: bool,
    /// A product and a sum become one fused operation.
    pub fuses_products: bool,
    /// For the loops that are given to threads, if it is not to be chosen for each.
    pub schedule: Option<Schedule>,
    /// The work, in about the units of an addition, from which a loop gets threads, if not the usual amount.
    pub least_shared_work: Option<u32>,
    /// Variables may be threadprivate.
    pub has_openmp: bool,
    /// Every loop gets a remark, and not only those that a pass changes.
    pub explains: bool,
    /// `-fcheck=bounds` or `-fcheck=pointer`
    pub has_checks: bool,
    /// `-fcheck=undefined`
    pub keeps_marks: bool,
    /// Optional passes to leave out.
    pub disabled: Vec<String>,
    /// Passes after which each function is printed to standard error; `all` names every one.
    pub dumped: Vec<String>,
}

impl Options {
    fn allows(&self, pass: &str) -> bool {
        !self.disabled.iter().any(|name| name == pass)
    }
}

struct Pass {
    name: &'static str,
    run: fn(&mut Context),
    /// The least level at which it runs. The passes of level 0 are required.
    level: u8,
    /// What the verifier demands afterwards.
    form: Form,
}

impl Pass {
    const fn required(name: &'static str, run: fn(&mut Context), form: Form) -> Pass {
        Pass { name, run, level: 0, form }
    }

    const fn from_level(level: u8, name: &'static str, run: fn(&mut Context)) -> Pass {
        Pass { name, run, level, form: Form::Arrays }
    }

    fn is_enabled(&self, options: &Options) -> bool {
        self.level == 0 || self.level <= options.level && options.allows(self.name)
    }
}

/// These run on every function, each after those that it calls, before any runs the rest. So a function is inlined
/// while it is still in array form.
const EARLY_PASSES: &[Pass] = &[
    Pass::from_level(2, "note-effects", inline::note_effects),
    Pass::from_level(1, "simplify", simplify::run),
    Pass::from_level(2, "inline", inline::run),
];

const PASSES: &[Pass] = &[
    Pass::from_level(1, "fold-packs", packs::run),
    Pass::required("expand-matmul", expand_matmul::run, Form::Arrays),
    Pass::required("forward", forward::run, Form::Arrays),
    Pass::from_level(1, "build-in-place", in_place::run),
    Pass::required("expand-reductions", reductions::run, Form::Arrays),
    Pass::required("schedule", schedule::run, Form::Arrays),
    Pass::from_level(1, "simplify", simplify::run),
    Pass::from_level(2, "hoist-checks", checks::run),
    Pass::from_level(1, "unroll", unroll::run),
    Pass::from_level(2, "localize", localize::run),
    Pass::from_level(2, "speculate", speculate::run),
    Pass::from_level(1, "fuse", fuse::run),
    Pass::from_level(2, "fuse-columns", fuse::run_on_columns),
    Pass::from_level(1, "contract", contract::run),
    Pass::from_level(2, "structure", structure::run),
    Pass::from_level(2, "substitute-inductions", nests::substitute_inductions),
    Pass::from_level(2, "end-lifetimes", nests::end_lifetimes),
    Pass::from_level(2, "explain", nests::explain),
    Pass::from_level(3, "partial-sums", nests::partial_sums),
    Pass::from_level(3, "version-aliases", nests::version_aliases),
    Pass::from_level(1, "threads", threads::run),
];

/// These run on the kernels that `threads` has made, too.
const LATE_PASSES: &[Pass] = &[
    Pass::from_level(2, "products", nests::products::run),
    Pass::from_level(2, "interchange", nests::interchange),
    Pass::from_level(2, "tile", nests::tile),
    Pass::from_level(2, "distribute", nests::distribute::run),
    Pass::from_level(3, "unroll-and-jam", nests::unroll_and_jam),
    Pass::from_level(3, "fuse-loops", fuse::run_on_do_loops),
    Pass::from_level(2, "split-shifts", shifts::run),
    Pass::from_level(2, "version-strides", contiguity::run),
    Pass::required("bufferize", bufferize::run, Form::Loops), // The only maker of array temporaries.
    Pass::required("keep-marks", marks::run, Form::Loops),
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    EARLY_PASSES.iter().chain(PASSES).chain(LATE_PASSES).map(|pass| pass.name).chain([specialize::NAME, split::NAME])
}

pub fn run(module: &mut Module, options: &Options) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for body in module.functions.values().filter_map(|function| function.body.as_ref()) {
        check(body, options, "lower", Form::Arrays);
    }
    specialize::run(module, options);
    let mut functions = inline::callees_first(module);
    let has_team = module.team.is_some();
    functions.retain(|&it| module.functions[it].body.as_ref().is_some_and(|body| needs_work(body, options, has_team)));
    for passes in [EARLY_PASSES, PASSES, LATE_PASSES] {
        let known = module.functions.len();
        for &function in &functions {
            let body = module.functions[function].body.take().expect("it is a definition");
            let mut cx = Context { module, body, options, remarks: &mut remarks };
            for pass in passes.iter().filter(|pass| pass.is_enabled(options)) {
                source::activity::begin("optimising", &cx.body.name);
                (pass.run)(&mut cx);
                check(&cx.body, options, pass.name, pass.form);
            }
            module.functions[function].body = Some(cx.body);
        }
        functions.extend(module.functions.iter().skip(known).filter(|(_, it)| it.body.is_some()).map(|(id, _)| id));
    }
    if options.allows(split::NAME) {
        for function in split::run(module, options) {
            let body = module.functions[function].body.as_ref().expect("it is a definition");
            check(body, options, split::NAME, Form::Loops);
        }
    }
    remarks.sort();
    remarks.dedup();
    remarks
}

fn needs_work(body: &Body, options: &Options, has_team: bool) -> bool {
    let wants_every_loop = options.level >= 1 && has_team || options.level >= 2 && options.explains;
    ir::any_stmt(&body.block, &mut Stmt::is_array_form)
        || options.keeps_marks
        || options.level >= 2 && options.has_checks && inspect::has_loop(&body.block)
        || options.level >= 2 && contiguity::has_unknown_strides(body)
        || options.level >= 2 && nests::has_work(body)
        || wants_every_loop && inspect::has_loop(&body.block)
}

fn check(body: &Body, options: &Options, pass: &str, form: Form) {
    if options.dumped.iter().any(|name| name == pass || name == "all") {
        eprintln!("// after {pass}\n{body}");
    }
    if cfg!(debug_assertions)
        && let Err(fault) = ir::verify(body, form)
    {
        panic!("after `{pass}`, in `{}`: {fault}", body.name);
    }
}
