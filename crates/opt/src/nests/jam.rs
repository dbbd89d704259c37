//! Unroll-and-jam: several iterations of an outer loop share each loop inside it.
//!
//! It pays in two ways. An inner loop that waits on a sum or a recurrence gets several to work on at once. And what
//! the iterations have in common is loaded or stored once for all of them; done at two levels, that is the register
//! tile of a matrix product.

use ir::*;

use super::legality::{Analyser, Plan};
use super::shape::{Kernel, rebuild};
use super::{Nest, as_nest};
use crate::RemarkKind;
use crate::context::{Context, counted};
use crate::rules::{cost, size};

/// The most arithmetic in an innermost loop whose time still goes on loads and stores.
const MEMORY_BOUND: u32 = 12;
/// The most arithmetic in a recurrence that leaves the processor idle, and in one that leaves it nearly all idle.
const LATENCY_BOUND: u32 = 40;
const BARE_SUM: u32 = 3;
/// The most arrays in a loop whose copies still fit in the registers.
const MOST_ARRAYS: usize = 4;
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
        let factor = as_nest(&stmt).and_then(|outer| factor(cx, analyser, &Nest::new(&cx.body, outer)));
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

fn factor(cx: &Context, analyser: &mut Analyser, nest: &Nest) -> Option<Gain> {
    (size(&nest.outer.body) <= LARGEST_NEST).then_some(())?;
    let gains = nest.kernels().into_iter().filter_map(|kernel| gain(cx, analyser, nest, &kernel));
    gains
        .min_by_key(|gain| gain.copies)
        .filter(|gain| nest.outer.count.as_int().is_none_or(|count| count >= gain.copies.into()))
}

fn gain(cx: &Context, analyser: &mut Analyser, nest: &Nest, kernel: &Kernel) -> Option<Gain> {
    let Kernel { counted, references } = kernel;
    let work = cost(&cx.body, Part::Block(&counted.body));
    let is_real = any_stmt(
        &counted.body,
        &mut |it| matches!(it, Stmt::Store(place, _) if matches!(place.ty, Ty::Real(..=8) | Ty::Complex(..=8))),
    );
    let has_branch = any_stmt(&counted.body, &mut |stmt| matches!(stmt, Stmt::If(..)));
    if !is_real || has_branch || work > LATENCY_BOUND || counted.count.as_int().is_some_and(|count| count < SHORTEST) {
        return None;
    }
    // The indices of the loops around the kernel hold still while it is analysed.
    walk_block(&nest.outer.body, &mut |stmt| analyser.pass(cx, stmt));
    if !counted.is_independent && !analyser.is_independent(&cx.body, counted) {
        let is_own = references.iter().any(|it| it.changes.iter().any(|changes| changes.0));
        return is_own.then_some(Gain { copies: if work <= BARE_SUM { 8 } else { 4 }, is_reuse: false });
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
    let plan =
        analyser.plan(&cx.body, &nest).map_err(|obstacle| obstacle.report(cx, &nest, "unrolled and jammed")).ok()?;
    (plan.is_parallel || gain.is_reuse).then_some(())?;
    cx.remark(
        nest.span(),
        RemarkKind::Jammed,
        format!("{} iterations of this loop share the loops inside it", gain.copies),
    );
    let mut replacement = jam(cx, &nest, &plan, gain.copies);
    if gain.is_reuse {
        analyser.mark_independent(cx, &mut replacement);
    }
    Some(replacement)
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
        (renamer, plan.private.iter().map(own).collect::<Vec<_>>())
    };
    let mut iterations: Vec<_> = (0..copies).map(&mut iteration).collect();
    body.extend(rebuild(&nest.pieces, &mut |leaf| {
        let mut all = Vec::new();
        for (renamer, own) in &mut iterations {
            let mut copy = renamer.copy_block(&mut cx.body, leaf);
            PartMut::Block(&mut copy).rewrite_places(&mut |place| {
                if let Some(position) = plan.private.iter().position(|scalar| scalar == place) {
                    place.clone_from(&own[position]);
                }
            });
            all.append(&mut copy);
        }
        all
    }));
    out.push(counted(group, groups.clone(), body, false, span));

    let (done, index) = (cx.hold(groups * Expr::index(copies), &mut out), cx.new_index());
    let rest = [vec![Stmt::Let(nest.outer.index, done.clone() + index.into())], nest.outer.body.clone()].concat();
    let left = cx.hold(count - done, &mut out);
    out.extend(cx.fresh(vec![counted(index, left, rest, false, span)]));
    out
}
