//! Inlines small procedures while they are still in array form, so that their shapes, results and loops meet the
//! caller's. Whatever LLVM can inline just as well is left to it.

mod effects;
mod graft;

use cranelift_entity::EntitySet;
pub use effects::note_effects;

use ir::array::{DefinitionKind, Purpose};
use ir::*;
use source::Span;

use crate::RemarkKind;
use crate::context::Context;
use crate::inspect::{is_pure, size};

/// The sizes up to which a procedure is inlined: anywhere in array code, and where it has most to give.
const TINY: usize = 40;
const SMALL: usize = 600;
/// What inlining may add to one function.
const GROWTH: usize = 6000;
/// The most stack that an inlined procedure may bring along.
const LARGEST_FRAME: u64 = 8 << 10;

/// The definitions of `module`, each after those that it calls unless they also call it.
pub fn callees_first(module: &Module) -> Vec<FunctionId> {
    fn visit(module: &Module, function: FunctionId, seen: &mut EntitySet<FunctionId>, order: &mut Vec<FunctionId>) {
        let Some(body) = module.functions[function].body.as_ref().filter(|_| seen.insert(function)) else { return };
        walk_block(&body.block, &mut |stmt| {
            if let Stmt::Call(call) = stmt
                && let Expr::Function(callee) = call.callee
            {
                visit(module, callee, seen, order);
            }
        });
        order.push(function);
    }
    let (mut seen, mut order) = Default::default();
    module.functions.keys().for_each(|function| visit(module, function, &mut seen, &mut order));
    order
}

/// Where a call stands.
#[derive(Clone, Copy, Default)]
struct Site {
    is_in_loop: bool,
    /// In a rule, or under a FORALL or WHERE, where a side effect is known only by the call that has it.
    is_in_array_form: bool,
}

struct Inliner {
    budget: usize,
    span: Span,
    /// The objects of the buffers that take functions' results.
    results: Vec<ObjectId>,
}

pub fn run(cx: &mut Context) {
    let budget = if cx.options.for_size { 0 } else { GROWTH };
    let mut inliner = Inliner { budget, span: cx.body.span, results: Vec::new() };
    cx.with_block(|cx, block| inliner.block(cx, block, Site::default()));
    if inliner.budget < budget {
        crate::simplify::run(cx);
    }
}

impl Inliner {
    fn block(&mut self, cx: &mut Context, block: &mut Block, site: Site) {
        for mut stmt in std::mem::take(block) {
            match &stmt {
                Stmt::Source(span) => self.span = *span,
                Stmt::Define(_, it)
                    if it.purpose == Purpose::FunctionResult && matches!(it.kind, DefinitionKind::Buffer { .. }) =>
                {
                    self.results.push(it.object);
                }
                Stmt::Call(call) if let Some(callee) = self.choose(cx, call, site) => {
                    if callee.span.is_known() && !callee.name.contains('.') {
                        cx.remark(self.span, RemarkKind::Inlined, format!("`{}` is inlined", callee.name));
                    }
                    graft::graft(&mut cx.body, callee, call, block);
                    block.extend((!site.is_in_array_form).then_some(Stmt::Source(self.span)));
                    continue;
                }
                _ => {}
            }
            let is_in_array_form = site.is_in_array_form || stmt.is_array_form();
            let is_in_loop = site.is_in_loop || is_in_array_form || matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_));
            stmt.blocks_mut(&mut |inner| self.block(cx, inner, Site { is_in_loop, is_in_array_form }));
            block.push(stmt);
        }
    }

    /// A copy of the callee, if it is to be inlined.
    fn choose(&mut self, cx: &Context, call: &Call, site: Site) -> Option<Body> {
        let Expr::Function(function) = call.callee else { return None };
        let callee = cx.module.functions[function].body.as_ref()?;
        let has_arrays = any_stmt(&callee.block, &mut Stmt::is_array_form);
        let has_result =
            call.arguments.first().and_then(graft::passed_object).is_some_and(|it| self.results.contains(&it));
        let is_promising = site.is_in_array_form || has_arrays && (site.is_in_loop || has_result);
        let size = size(&callee.block);
        let is_worthwhile = size <= if is_promising { SMALL } else { TINY }.min(self.budget)
            && callee.slots.values().map(|slot| slot.size).sum::<u64>() <= LARGEST_FRAME
            && !(has_arrays && has_overlapping_arguments(&cx.body, call));
        let is_possible = (is_pure(call) || !site.is_in_array_form) && graft::is_possible(&cx.body, callee, call);
        (is_worthwhile && is_possible).then(|| {
            self.budget -= size;
            callee.clone()
        })
    }
}

/// The callee knows that its dummies are apart. Inlined among such actual arguments, it no longer would.
fn has_overlapping_arguments(body: &Body, call: &Call) -> bool {
    let objects: Vec<_> =
        call.arguments.iter().filter_map(|it| Some((graft::passed_object(it)?, it.may_be_written))).collect();
    (0..objects.len()).any(|at| {
        let (first, is_written) = objects[at];
        objects[..at].iter().any(|&(second, also)| (is_written || also) && body.objects_may_overlap(first, second))
    })
}
