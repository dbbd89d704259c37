//! Whether the iterations of a loop may run at once, and what each thread then needs a copy of.

use cranelift_entity::EntitySet;
use ir::*;

use super::Threader;
use crate::context::Context;
use crate::inspect::{count_slots, has_loop, has_unordered_step, is_pure, leaves, named_places, size, viewed_object};
use crate::nests::accumulators::Accumulator;
use crate::nests::legality::{Analyser, Obstacle, Own};
use crate::nests::scalars::{Scalars, exists};
use crate::nests::work_arrays::{WorkArray, allowing_work_arrays};
use crate::nests::{distribute, products, would_interchange};

const LARGEST: usize = 20_000;
/// A multiple of the iterations in any vector loop's step.
const VECTOR_GRAIN: i64 = 64;
/// The same for the groups of unroll-and-jam.
const GROUP_GRAIN: i64 = 8;

pub struct Plan {
    pub own: Own,
    /// The slots that nothing outside the loop names.
    pub confined: Vec<SlotId>,
    pub work_arrays: Vec<WorkArray>,
    /// Each range starts at a multiple of this.
    pub grain: i64,
}

impl Plan {
    pub fn new(cx: &Context, threader: &mut Threader, counted: &Loop) -> Result<Plan, Obstacle> {
        let body = &counted.body;
        if size(body) > LARGEST {
            return Err(Obstacle::Size);
        } else if any_stmt(body, &mut |stmt| matches!(stmt, Stmt::Call(call) if !is_reentrant(cx, call))) {
            return Err(Obstacle::Call);
        } else if leaves(body) {
            return Err(Obstacle::Exit);
        }
        let (mut own, confined) = storage(cx, threader, counted);
        let test = |analyser: &mut Analyser, own: &Own| analyser.parallelism(&cx.body, counted, own);
        let ((), work_arrays) = allowing_work_arrays(cx, &mut threader.analyser, counted, &mut own, test)?;
        Ok(Plan { own, confined, work_arrays, grain: grain(cx, threader, counted) })
    }
}

/// What a thread can have for itself, and the slots of that which need no copying.
pub fn storage(cx: &Context, threader: &Threader, counted: &Loop) -> (Own, Vec<SlotId>) {
    let (mut own, counts) = (scalars(cx, counted), count_slots(&counted.body));
    let confined = threader.confined.iter().copied().filter(|&slot| counts[slot] > 0).collect();
    let confined = scratch(cx, counted, confined, &mut own);
    (own, confined)
}

fn scalars(cx: &Context, counted: &Loop) -> Own {
    let is_free =
        |it: &Accumulator| it.is_exact(cx.options) && exists(&cx.body, &it.place) && it.start(Expr::ZERO).is_some();
    Own::new(&cx.body, counted, &Scalars::of_loop(&cx.body, counted), is_free)
}

/// Those of the `confined` slots that a thread can have for itself. Nothing lasts from one iteration to the next in
/// what the compiler made for a statement, or in what only a DO CONCURRENT names.
fn scratch(cx: &Context, counted: &Loop, mut confined: Vec<SlotId>, own: &mut Own) -> Vec<SlotId> {
    let mut roots = Vec::new();
    named_places(&counted.body, &mut |place| {
        // A member of an equivalence group has a name, though the group has none.
        let is_member =
            place.object != cx.body.root(place.object) && viewed_object(&cx.body, place.object) == place.object;
        let root =
            if is_member && cx.name_of(place.object).is_some() { place.object } else { cx.body.root(place.object) };
        if let Expr::Slot(slot) = place.base {
            roots.push((slot, root, own.private.contains(place)));
        }
    });
    let is_brief = |root: ObjectId| {
        let object = &cx.body.objects[root];
        object.origin == Origin::Local
            && !object.is_target
            && (object.name.is_empty() || counted.promise == Promise::Concurrent)
    };
    let is_accumulator = |slot| own.accumulators.iter().any(|it| it.place.base == Expr::Slot(slot));
    confined.retain(|&slot| {
        !is_accumulator(slot)
            && roots.iter().filter(|it| it.0 == slot).all(|&(_, root, is_private)| is_private || is_brief(root))
    });
    let is_whole = |root| roots.iter().filter(|it| it.1 == root).all(|it| confined.contains(&it.0));
    own.objects.extend(roots.iter().filter(|it| is_brief(it.1) && is_whole(it.1)).map(|it| it.1));
    confined
}

fn is_reentrant(cx: &Context, call: &Call) -> bool {
    // A worker has threadprivate variables of its own.
    let may_read_own = call.reach == Reach::ReadsAll && cx.options.has_openmp;
    is_pure(call) && !may_read_own && !has_static_locals(cx.module, &call.callee, &mut EntitySet::new())
}

/// A procedure that was not declared pure may keep a large local variable in static storage.
fn has_static_locals(module: &Module, callee: &Expr, seen: &mut EntitySet<FunctionId>) -> bool {
    let Expr::Function(function) = *callee else { return false };
    let Some(body) = module.functions[function].body.as_ref().filter(|_| seen.insert(function)) else { return false };
    let mut found = false;
    named_places(&body.block, &mut |place| {
        let is_static = matches!(place.base, Expr::Global(global) if !module.globals[global].is_constant);
        found |= is_static && body.root_origin(place.object) == Origin::Local;
    });
    let mut calls_one = |stmt: &Stmt| matches!(stmt, Stmt::Call(call) if has_static_locals(module, &call.callee, seen));
    found || any_stmt(&body.block, &mut calls_one)
}

/// A vector function and its scalar form may differ in the last bit, and so may a SUM and the same one unrolled. So
/// each iteration has to take the way that it would have taken on one thread.
fn grain(cx: &Context, threader: &mut Threader, counted: &Loop) -> i64 {
    let is_sensitive = distribute::has_long_operation(&counted.body) || has_unordered_step(&cx.body, &counted.body);
    let is_turned = would_interchange(cx, &mut threader.analyser, &Stmt::Loop(Box::new(counted.clone())));
    if is_turned && is_sensitive || may_be_vectorised(cx, counted) {
        VECTOR_GRAIN
    } else if products::is_product(cx, &mut threader.analyser, counted) {
        products::FEWEST_OUTER
    } else if is_turned {
        2 * GROUP_GRAIN
    } else if is_sensitive {
        GROUP_GRAIN
    } else {
        1
    }
}

/// Whether it is an innermost loop, or will be once LLVM has inlined its calls.
fn may_be_vectorised(cx: &Context, counted: &Loop) -> bool {
    let is_large = |call: &Call| cx.callee(call).is_none_or(|callee| has_loop(&callee.block));
    !has_loop(&counted.body) && !any_stmt(&counted.body, &mut |stmt| matches!(stmt, Stmt::Call(call) if is_large(call)))
}
