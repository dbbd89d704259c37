//! Unroll-and-jam: several iterations of an outer loop share each loop inside it.
//!
//! It pays in two ways. An inner loop that waits on a sum or a recurrence gets several to work on at once. And what
//! the iterations have in common is loaded or stored once for all of them; done at two levels, that is the register
//! tile of a matrix product. Where an iteration needs what the one before stores a little further on, as in
//! Gauss-Seidel, it stays that far behind.

use ir::array::Purpose;
use ir::*;

use super::legality::{Analyser, Plan};
use super::scalars::replace_places;
use super::shape::{Kernel, Piece, rebuild};
use super::triangles::{Square, square};
use super::work_arrays::WorkArray;
use super::{Nest, as_nest, part_of, strips};
use crate::RemarkKind;
use crate::context::{Buffer, Context};
use crate::inspect::{cost, size};

/// The most arithmetic in an innermost loop whose time still goes on loads and stores.
const MEMORY_BOUND: u32 = 12;
/// The most arithmetic in a recurrence that leaves the processor idle, and in one that leaves it nearly all idle.
const LATENCY_BOUND: u32 = 40;
const BARE_SUM: u32 = 3;
/// The most arrays in a loop whose copies still fit in the registers.
const MOST_ARRAYS: usize = 4;
const TRIANGULAR_COPIES: i64 = 4;
const LARGEST_NEST: usize = 500;
/// An inner loop of constant count below this overlaps with its next run anyway.
const SHORTEST: i128 = 16;

pub fn unroll_and_jam(cx: &mut Context) {
    let (mut analyser, mut has_changed) = (Analyser::new(cx), false);
    cx.with_block(|cx, block| _ = walk(cx, &mut analyser, block, &mut has_changed));
    if has_changed {
        crate::simplify::run(cx);
    }
}

/// The inner loops go first, so that the steps of one sum stay together. Returns how many levels have been jammed.
fn walk(cx: &mut Context, analyser: &mut Analyser, block: &mut Block, has_changed: &mut bool) -> u32 {
    if is_unlikely(block) {
        return 0;
    }
    let mut deepest = 0;
    for mut stmt in std::mem::take(block) {
        let factor = as_nest(&stmt).and_then(|outer| gain_of(cx, analyser, outer));
        analyser.pass(cx, &stmt);
        let mut levels = 0;
        stmt.blocks_mut(&mut |inner| levels = levels.max(walk(cx, analyser, inner, has_changed)));
        match factor
            .filter(|gain| levels <= u32::from(gain.is_reuse))
            .and_then(|gain| attempt(cx, analyser, &stmt, gain))
        {
            Some(mut replacement) => {
                block.append(&mut replacement);
                (*has_changed, levels) = (true, levels + if factor.is_some_and(|gain| gain.is_reuse) { 1 } else { 2 });
            }
            None if levels == 0
                && let Some(replacement) = triangle(cx, analyser, &stmt) =>
            {
                block.push(replacement);
                (*has_changed, levels) = (true, 2);
            }
            None => block.push(stmt),
        }
        deepest = deepest.max(levels);
    }
    deepest
}

#[derive(Clone, Copy)]
struct Gain {
    copies: i64,
    /// It comes from fewer loads and stores, and not from overlapping waits.
    is_reuse: bool,
}

pub fn would_jam(cx: &Context, analyser: &mut Analyser, stmt: &Stmt) -> bool {
    as_nest(stmt).filter(|_| cx.options.level >= 3).is_some_and(|outer| {
        gain_of(cx, analyser, outer).is_some() && analyser.plan(cx, &Nest::new(&cx.body, outer)).is_ok()
    })
}

fn gain_of(cx: &Context, analyser: &mut Analyser, outer: &Loop) -> Option<Gain> {
    (size(&outer.body) <= LARGEST_NEST).then_some(())?;
    let nest = Nest::new(&cx.body, outer);
    let gains = nest.kernels(cx).into_iter().filter_map(|kernel| gain(cx, analyser, &nest, &kernel));
    let gain = gains.min_by_key(|gain| gain.copies)?;
    let count = outer.count.as_int().map_or(gain.copies, |count| count.min(gain.copies.into()) as i64);
    (count >= TRIANGULAR_COPIES).then_some(Gain { copies: count, ..gain })
}

fn gain(cx: &Context, analyser: &mut Analyser, nest: &Nest, kernel: &Kernel) -> Option<Gain> {
    let Kernel { counted, references } = kernel;
    let work = cost(&cx.body, Part::Block(&counted.body));
    let is_real = any_stmt(
        &counted.body,
        &mut |it| matches!(it, Stmt::Store(place, _) if matches!(place.ty, Ty::Real(..=8) | Ty::Complex(..=8))),
    );
    let has_branch = any_stmt(&counted.body, &mut |stmt| matches!(stmt, Stmt::If(..) | Stmt::Call(_)));
    if !is_real || has_branch || work > LATENCY_BOUND || counted.count.as_int().is_some_and(|count| count < SHORTEST) {
        return None;
    }
    // The indices of the loops around the kernel hold still while it is analysed.
    walk_block(&nest.outer.body, &mut |stmt| analyser.pass(cx, stmt));
    if !counted.is_independent && analyser.independence(&cx.body, counted).is_err() {
        let is_own = references.iter().any(|it| it.changes.iter().any(|changes| changes.0));
        let copies = if work <= BARE_SUM { 8 } else { 4 };
        return (is_own && analyser.waits(cx, counted)).then_some(Gain { copies, is_reuse: false });
    }
    let mut arrays: Vec<_> = references.iter().map(|reference| reference.object).collect();
    arrays.sort();
    arrays.dedup();
    let is_common = |changes: &[(bool, bool)]| changes[0].1 && changes.iter().all(|changes| !changes.0);
    let is_shared =
        references.iter().any(|it| is_common(&it.changes)) && !references.iter().all(|it| is_common(&it.changes));
    (is_shared && work <= MEMORY_BOUND && arrays.len() <= MOST_ARRAYS && references.len() <= 2 * MOST_ARRAYS)
        .then_some(Gain { copies: 4, is_reuse: true })
}

fn attempt(cx: &mut Context, analyser: &mut Analyser, stmt: &Stmt, gain: Gain) -> Option<Block> {
    let nest = Nest::new(&cx.body, as_nest(stmt)?);
    let plan = analyser.plan(cx, &nest).map_err(|it| it.report(cx, nest.span(), "unrolled and jammed")).ok()?;
    (plan.is_unlimited() || !gain.is_reuse).then_some(())?;
    let message = format!("{} iterations of this loop share the loops inside it", gain.copies);
    cx.remark(nest.span(), RemarkKind::Jammed, message);
    let mut replacement = jam(cx, &nest, &plan, gain.copies);
    if gain.is_reuse {
        analyser.mark_independent(cx, &mut replacement);
    }
    Some(replacement)
}

/// Each group of iterations shares as much of the inner loops as its shortest one has.
fn triangle(cx: &mut Context, analyser: &mut Analyser, stmt: &Stmt) -> Option<Stmt> {
    let outer =
        as_nest(stmt).filter(|it| it.count.is_atom() && it.count.as_int().is_none_or(|count| count >= 4 * SHORTEST))?;
    let (copies, mut is_jammed) = (Expr::index(TRIANGULAR_COPIES), false);
    let groups = strips(cx, [outer.count.clone(), copies.clone()], source::Span::default(), |cx, range| {
        let Some(Square { mut before, is_valid, group }) = square(cx, outer, &range[0], TRIANGULAR_COPIES) else {
            return Vec::new();
        };
        before.iter().for_each(|stmt| analyser.pass(cx, stmt));
        let gain = as_nest(&group).and_then(|group| gain_of(cx, analyser, group));
        let Some(jammed) = gain.and_then(|gain| attempt(cx, analyser, &group, gain)) else { return Vec::new() };
        is_jammed = true;
        let is_whole = range[1].clone().equals(copies);
        before.push(Stmt::If(is_whole.and(is_valid), jammed, vec![part_of(cx, outer, range, &outer.body)]));
        before
    });
    is_jammed.then_some(groups)
}

/// One of the iterations of a group: its names for values, and its own scalars and work arrays.
struct Iteration {
    renamer: Renamer,
    scalars: Vec<(Place, Place)>,
    arrays: Vec<(WorkArray, Buffer)>,
}

impl Iteration {
    fn copy(&mut self, cx: &mut Context, block: &[Stmt]) -> Block {
        let mut copy = self.renamer.copy_block(&mut cx.body, block);
        replace_places(&mut copy, &self.scalars);
        self.arrays.iter().for_each(|(array, own)| array.relocate(&mut copy, own.object, &Expr::Storage(own.array)));
        copy
    }
}

/// An innermost loop, in which each iteration of the group stays `lag` steps behind the one before.
fn staggered(cx: &mut Context, iterations: &mut [Iteration], counted: &Loop, body: &[Stmt], lag: i128) -> Block {
    let (mut heads, mut together, mut tails, step) = (Vec::new(), Vec::new(), Vec::new(), cx.new_index());
    let lead = |copy: usize| Expr::Int(lag * (iterations.len() - 1 - copy) as i128, INDEX);
    let leads: Vec<_> = (0..iterations.len()).map(lead).collect();
    let count = cx.hold(counted.count.clone().max(Expr::ZERO), &mut heads);
    let shared = cx.hold((count.clone() - leads[0].clone()).max(Expr::ZERO), &mut heads);
    for (iteration, lead) in iterations.iter_mut().zip(leads) {
        let head = cx.hold(lead.clone().min(count.clone()), &mut heads);
        let done = cx.hold(head.clone() + shared.clone(), &mut heads);
        for (range, out) in [([Expr::ZERO, head], &mut heads), ([done.clone(), count.clone() - done], &mut tails)] {
            let part = part_of(cx, counted, range, body);
            out.extend(iteration.copy(cx, &[part]));
        }
        together.extend(iteration.copy(cx, &[&[Stmt::Let(counted.index, lead + step.into())], body].concat()));
    }
    [heads, vec![Stmt::counted(step, shared, together, false, counted.span)], tails].concat()
}

/// A loop over whole groups of iterations, then the loop as it was for those left over.
fn jam(cx: &mut Context, nest: &Nest, plan: &Plan, copies: i64) -> Block {
    let (mut out, group, span) = (Vec::new(), cx.new_index(), nest.span());
    let count = cx.hold(nest.outer.count.clone().max(Expr::ZERO), &mut out);
    let groups = cx.hold(count.clone().divide(Expr::index(copies)), &mut out);
    let mut body = Vec::new();
    let first = cx.hold(Expr::from(group) * Expr::index(copies), &mut body);
    let mut iteration = |copy| {
        let mut renamer = Renamer::default();
        renamer.substitute(nest.outer.index, cx.hold(first.clone() + Expr::index(copy), &mut body));
        // The last of the group keeps the scalars themselves, and so leaves their last values.
        let own = |scalar: &Place| if copy == copies - 1 { scalar.clone() } else { cx.body.new_scalar(scalar.ty) };
        let scalars = plan.private.iter().cloned().zip(plan.private.iter().map(own)).collect();
        let own = |array: &WorkArray| {
            let bytes = cx.hold(Expr::ZERO.less(groups.clone()).select(array.bytes.clone(), Expr::ZERO), &mut out);
            (array.clone(), cx.new_buffer(&[], bytes, (Purpose::Variable, span), &mut out))
        };
        Iteration { renamer, scalars, arrays: plan.work_arrays.iter().filter(|_| copy < copies - 1).map(own).collect() }
    };
    let mut iterations: Vec<_> = (0..copies).map(&mut iteration).collect();
    for piece in &nest.pieces {
        body.extend(match piece {
            Piece::Loop(counted, inner) if plan.lag > 0 && inner.iter().all(Piece::is_flat) => {
                staggered(cx, &mut iterations, counted, &rebuild(inner, &mut Block::clone), plan.lag)
            }
            _ => rebuild(std::slice::from_ref(piece), &mut |leaf| {
                iterations.iter_mut().flat_map(|iteration| iteration.copy(cx, leaf)).collect()
            }),
        });
    }
    out.push(Stmt::counted(group, groups.clone(), body, false, span));
    out.extend(iterations.iter().flat_map(|it| &it.arrays).map(|(_, own)| Stmt::Release(own.array)));

    let (done, index) = (cx.hold(groups * Expr::index(copies), &mut out), cx.new_index());
    let rest = [vec![Stmt::Let(nest.outer.index, done.clone() + index.into())], nest.outer.body.clone()].concat();
    let left = cx.hold(count - done, &mut out);
    out.extend(cx.fresh(vec![Stmt::counted(index, left, rest, false, span)]));
    out
}
