//! From array form to loop form, and every optimisation that needs to know what Fortran guarantees.
//!
//! Input: an [`ir::Module`] in array form. Output: the module in loop form, and [`Remark`]s on what was done.
//!
//! Invariants: the required passes alone give right code. Any pass may ask for a buffer, but only `bufferize` gives
//! one storage. One dependence analysis serves every pass. A procedure with no array operation is left to LLVM, and
//! costs next to nothing here. Knows nothing of syntax or of LLVM.

mod analysis;
mod bufferize;
mod context;
mod forward;
mod products;
mod reductions;
mod remark;
mod rules;
mod schedule;

use context::Context;
use ir::{Form, Module, Stmt};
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
    /// Optional passes to leave out.
    pub disabled: Vec<String>,
    /// Passes after which each function is printed to standard error; `all` names every one.
    pub dumped: Vec<String>,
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

    fn is_enabled(&self, options: &Options) -> bool {
        self.level == 0 || self.level <= options.level && !options.disabled.iter().any(|name| name == self.name)
    }
}

const PASSES: &[Pass] = &[
    Pass::required("expand-products", products::run, Form::Arrays),
    Pass::required("forward", forward::run, Form::Arrays),
    Pass::required("expand-reductions", reductions::run, Form::Arrays),
    Pass::required("schedule", schedule::run, Form::Arrays),
    Pass::required("bufferize", bufferize::run, Form::Loops),
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub fn run(module: &mut Module, options: &Options) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for function in module.functions.keys() {
        let Some(body) = module.functions[function].body.take() else { continue };
        let mut cx = Context { module, body, options, remarks: &mut remarks };
        check(&cx, "lower", Form::Arrays);
        if ir::any_stmt(&cx.body.block, &mut Stmt::is_array_form) {
            for pass in PASSES.iter().filter(|pass| pass.is_enabled(options)) {
                (pass.run)(&mut cx);
                check(&cx, pass.name, pass.form);
            }
        }
        module.functions[function].body = Some(cx.body);
    }
    remarks.sort();
    remarks.dedup();
    remarks
}

fn check(cx: &Context, pass: &str, form: Form) {
    if cx.options.dumped.iter().any(|name| name == pass || name == "all") {
        eprintln!("// after {pass}\n{}", cx.body);
    }
    if cfg!(debug_assertions)
        && let Err(fault) = ir::verify(&cx.body, form)
    {
        panic!("after `{pass}`, in `{}`: {fault}", cx.body.name);
    }
}
