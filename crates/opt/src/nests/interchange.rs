//! Makes an outer loop the innermost, where it is the one that walks down the columns.
//!
//! Each leaf of the nest gets a copy of the loop, so an imperfect nest is distributed on the way. The new loops are
//! usually free of the sum or recurrence that the old inner one carried, and so vectorise. A scalar that passes from
//! one leaf to another becomes a short array, and the loop then goes a strip at a time.

use ir::array::Purpose;
use ir::*;
use rustc_hash::FxHashSet;

use super::legality::{Analyser, Plan};
use super::scalars::{Scalars, replace_places};
use super::shape::{Kernel, Piece, Reference, rebuild, visit};
use super::{Nest, as_nest, replace_loops, strips};
use crate::RemarkKind;
use crate::context::{Context, store};
use crate::inspect::{has_call, has_load, has_loop, used_values, uses_one_of, values_defined_by};

const STRIP: i64 = 256;
/// A loop of constant count below this is too short to be innermost.
const SHORTEST: i128 = 8;
const SHORTEST_VECTOR: i64 = 16;

pub fn interchange(cx: &mut Context) {
    replace_loops(cx, |cx, analyser, stmt| {
        let nest = Nest::new(&cx.body, as_nest(stmt)?);
        let gain = gain(cx, analyser, &nest)?;
        let plan = analyser.plan(cx, &nest).map_err(|it| it.report(cx, nest.span(), "interchanged")).ok()?;
        let recomputed = values_to_recompute(&nest).filter(|_| plan.is_unlimited())?;
        let reason =
            if gain == Gain::Order { "memory is walked in order" } else { "it is vectorised across the others" };
        cx.remark(nest.span(), RemarkKind::Interchanged, format!("this loop is moved innermost, so that {reason}"));
        let mut replacement = sink(cx, &nest, &plan, &recomputed);
        analyser.mark_independent(cx, &mut replacement);
        let is_short = nest.outer.count.clone().less(Expr::index(SHORTEST_VECTOR));
        Some(if gain == Gain::Order {
            replacement
        } else {
            vec![Stmt::If(is_short, cx.fresh(vec![stmt.clone()]), replacement)]
        })
    });
}

pub fn would_interchange(cx: &Context, analyser: &mut Analyser, stmt: &Stmt) -> bool {
    let nest = as_nest(stmt).filter(|_| cx.options.level >= 2).map(|outer| Nest::new(&cx.body, outer));
    nest.is_some_and(|nest| {
        gain(cx, analyser, &nest).is_some() && analyser.plan(cx, &nest).is_ok_and(|plan| plan.is_unlimited())
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Gain {
    /// The innermost loops would take fewer long strides.
    Order,
    /// They would take none, and would no longer wait on a sum or a recurrence.
    Vectors,
}

fn gain(cx: &Context, analyser: &mut Analyser, nest: &Nest) -> Option<Gain> {
    let kernels = nest.kernels(cx);
    let (mut now, mut after) = (0, 0);
    for reference in kernels.iter().flat_map(|kernel| &kernel.references) {
        now += usize::from(reference.changes[1..].iter().any(|changes| changes.1));
        after += usize::from(reference.changes[1..].iter().any(|changes| changes.0));
    }
    let walks_columns = kernels.iter().flat_map(|kernel| &kernel.references).any(|it| it.changes[0] == (true, false));
    nest.outer.count.as_int().is_none_or(|count| count >= SHORTEST).then_some(())?;
    if after < now && walks_columns {
        return Some(Gain::Order);
    }
    walk_block(&nest.outer.body, &mut |stmt| analyser.pass(cx, stmt));
    let is_dense = |it: &Reference| !it.changes[0].0 || it.steps_by_one;
    let suits = |it: &Kernel| it.references.iter().all(is_dense) && !has_call(&it.counted.body);
    let is_real =
        any_stmt(&nest.outer.body, &mut |it| matches!(it, Stmt::Store(place, _) if matches!(place.ty, Ty::Real(..=8))));
    let mut loops = 0;
    walk_block(&nest.outer.body, &mut |it| loops += usize::from(matches!(it, Stmt::Loop(it) if !has_loop(&it.body))));
    let is_open =
        after == 0 && is_real && loops == kernels.len() && kernels.iter().all(suits) && nest.outer.count.is_atom();
    (is_open && kernels.iter().all(|it| analyser.waits(cx, it.counted))).then_some(Gain::Vectors)
}

/// The values that any leaf can compute afresh. `None` if some other value passes from one leaf to another.
fn values_to_recompute(nest: &Nest) -> Option<FxHashSet<ValueId>> {
    let (mut recomputed, mut held, mut is_possible) = (FxHashSet::default(), FxHashSet::default(), true);
    visit(&nest.pieces, &mut |piece| {
        let Piece::Leaf(block) = piece else { return };
        Part::Block(block)
            .walk_exprs(&mut |expr| is_possible &= !matches!(expr, Expr::Value(value) if held.contains(value)));
        for stmt in block {
            match stmt {
                Stmt::Let(value, expr) if !has_load(expr) && !uses_one_of(expr, &held) => _ = recomputed.insert(*value),
                _ => held.extend(values_defined_by(stmt)),
            }
        }
    });
    is_possible.then_some(recomputed)
}

fn sink(cx: &mut Context, nest: &Nest, plan: &Plan, recomputed: &FxHashSet<ValueId>) -> Block {
    let (mut out, span, position) = (Vec::new(), nest.span(), cx.new_index());
    let mut passed = Vec::new();
    visit(&nest.pieces, &mut |piece| {
        if let Piece::Leaf(block) = piece {
            let scalars = Scalars::of_block(block);
            passed.extend([scalars.read_first, scalars.sometimes].concat());
        }
    });
    let mut releases = Vec::new();
    let mut expand = |scalar: &Place| {
        let buffer = cx.new_buffer(&[Expr::index(STRIP)], cx.size_of(scalar.ty), (Purpose::Variable, span), &mut out);
        releases.push(Stmt::Release(buffer.array));
        (scalar.clone(), buffer.place([position.into()], scalar.ty))
    };
    let expanded: Vec<_> = plan.private.iter().filter(|scalar| passed.contains(scalar)).map(&mut expand).collect();

    let leaves = |cx: &mut Context, [start, length]: [Expr; 2]| {
        let mut known = vec![Stmt::Let(nest.outer.index, start + position.into())];
        rebuild(&nest.pieces, &mut |leaf| {
            let mut body = [needed(&known, leaf), with_arrays(leaf, &expanded)].concat();
            let is_recomputed = |stmt: &&Stmt| matches!(stmt, Stmt::Let(value, _) if recomputed.contains(value));
            known.extend(leaf.iter().filter(is_recomputed).cloned());
            body.retain(|stmt| !matches!(stmt, Stmt::Source(_)));
            cx.fresh(vec![Stmt::counted(position, length.clone(), body, false, span)])
        })
    };
    let count = cx.hold(nest.outer.count.clone(), &mut out);
    out.push(if expanded.is_empty() {
        Stmt::If(Expr::ZERO.less(count.clone()), leaves(cx, [Expr::ZERO, count]), Vec::new())
    } else {
        strips(cx, [count, Expr::index(STRIP)], span, leaves)
    });
    [out, releases].concat()
}

/// Those of the `Let`s in `known` that `leaf` uses, at any remove.
fn needed(known: &[Stmt], leaf: &Block) -> Block {
    let mut wanted = FxHashSet::default();
    used_values(Part::Block(leaf), &mut |value| _ = wanted.insert(value));
    let mut needed = Vec::new();
    for stmt in known.iter().rev() {
        if matches!(stmt, Stmt::Let(value, _) if wanted.contains(value)) {
            stmt.parts(&mut |part| used_values(part, &mut |value| _ = wanted.insert(value)));
            needed.insert(0, stmt.clone());
        }
    }
    needed
}

/// `leaf` with an element for each expanded scalar. The scalar itself still gets its last value.
fn with_arrays(leaf: &Block, expanded: &[(Place, Place)]) -> Block {
    let (mut block, stored) = (leaf.clone(), Scalars::of_block(leaf).stored);
    replace_places(&mut block, expanded);
    let written = expanded.iter().filter(|(scalar, _)| stored.contains(scalar));
    block.extend(written.map(|(scalar, element)| store(scalar.clone(), element.clone().load())));
    block
}
