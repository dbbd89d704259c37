//! Cache tiling: a strip of an inner loop is run for many iterations of the outer one, before the next strip.
//!
//! It pays where one array is walked along its rows and another down its columns, as in a transposition, and where
//! every iteration of the outer loop goes over the same large array.

use ir::*;

use super::forms::Forms;
use super::legality::Analyser;
use super::products::is_product;
use super::shape::{Kernel, Piece};
use super::{Nest, as_nest, part_of, replace_loops, strips};
use crate::RemarkKind;
use crate::context::Context;
use crate::inspect::{HEAVY, cost, is_speculable, uses_any};

/// The iterations of the outer and of the inner loop in the tile of a transposition.
const SQUARE: [i64; 2] = [64, 32];
/// The elements that are to stay in the second cache.
const RESIDENT: i64 = 16 << 10;
const SHORTEST_STRIP: i64 = 16;
/// A loop of constant count below this walks no more than the caches hold.
const SHORT: i128 = 128;
/// The most arithmetic in an innermost loop that still waits for memory.
const MEMORY_BOUND: u32 = 8;

pub fn tile(cx: &mut Context) {
    replace_loops(cx, attempt);
}

fn attempt(cx: &mut Context, analyser: &mut Analyser, stmt: &Stmt) -> Option<Block> {
    let nest = Nest::new(&cx.body, as_nest(stmt)?);
    let (before, inner) = sole_loop(&nest)?;
    let is_long = |counted: &Loop| counted.count.as_int().is_none_or(|count| count >= SHORT);
    (is_long(nest.outer) && is_long(inner) && inner.count.is_atom()).then_some(())?;
    let [kernel] = &nest.kernels(cx)[..] else { return None };
    let sizes = if kernel.counted.index == inner.index {
        is_transposition(cx, kernel).then(|| [Some(SQUARE[0]), Some(SQUARE[1])].map(|it| it.map(Expr::index)))?
    } else {
        // What is left of a product as loops is for small sizes.
        [None, Some(resident_strip(cx, &nest, inner, kernel).filter(|_| !is_product(cx, analyser, nest.outer))?)]
    };
    let plan = analyser.plan(cx, &nest).map_err(|obstacle| obstacle.report(cx, nest.span(), "tiled")).ok()?;
    plan.is_unlimited().then_some(())?;
    cx.remark(nest.span(), RemarkKind::Tiled, "this loop and the next go a tile at a time, which stays in the cache");

    let (mut out, span, [outer_size, inner_size]) = (Vec::new(), source::Span::default(), sizes);
    let count = cx.hold(nest.outer.count.clone(), &mut out);
    let inner_size = cx.hold(inner_size?, &mut out);
    let tiles = |cx: &mut Context, rows: [Expr; 2]| {
        vec![strips(cx, [inner.count.clone(), inner_size], span, |cx, columns| {
            let body = [before, &[part_of(cx, inner, columns, &inner.body)]].concat();
            vec![part_of(cx, nest.outer, rows, &body)]
        })]
    };
    match outer_size {
        Some(size) => out.push(strips(cx, [count, size], span, tiles)),
        None => out.extend(tiles(cx, [Expr::ZERO, count])),
    }
    Some(out)
}

/// The loop that is all of the outer one's body but for the arithmetic before it, if its count is known outside.
fn sole_loop<'a>(nest: &Nest<'a>) -> Option<(&'a [Stmt], &'a Loop)> {
    let (Stmt::Loop(inner), before) = nest.outer.body.split_last()? else { return None };
    let is_arithmetic = |stmt: &Stmt| match stmt {
        Stmt::Let(value, expr) => inner.count != (*value).into() && !crate::inspect::has_load(expr),
        other => matches!(other, Stmt::Source(_)),
    };
    let is_shared = nest.pieces.iter().any(|piece| matches!(piece, Piece::Loop(..)));
    (is_shared && before.iter().all(is_arithmetic)).then_some((before, inner))
}

fn is_transposition(cx: &Context, kernel: &Kernel) -> bool {
    let crosses = |changes: &[(bool, bool)]| changes[0] == (true, false) && changes[1..].iter().any(|it| it.1);
    kernel.references.iter().any(|it| crosses(&it.changes)) && cost(&cx.body, Part::Block(&kernel.counted.body)) < HEAVY
}

/// How many iterations of `middle` go over as much of an array as the cache holds, if each iteration of the outer loop
/// goes over that array again.
fn resident_strip(cx: &Context, nest: &Nest, middle: &Loop, kernel: &Kernel) -> Option<Expr> {
    let is_revisited = |changes: &[(bool, bool)]| changes.len() > 1 && changes[0].1 && changes.iter().all(|it| !it.0);
    let is_bound = cost(&cx.body, Part::Block(&kernel.counted.body)) <= MEMORY_BOUND;
    let is_within =
        Nest::new(&cx.body, middle).kernels(cx).first()?.references.iter().zip(&kernel.references).any(
            |(by_middle, by_outer)| is_revisited(&by_outer.changes) && by_middle.changes[1..].iter().any(|it| it.0),
        );
    (is_bound && is_within && cx.options.level >= 3).then_some(())?;
    let length = Forms::new(nest.outer).count(cx, kernel.counted)?;
    (is_speculable(&cx.body, &length) && !uses_any(&length, &[nest.outer.index, middle.index])).then_some(())?;
    let strips = Expr::index(RESIDENT / SHORTEST_STRIP).divide(length.max(Expr::ONE));
    Some(strips.max(Expr::ONE) * Expr::index(SHORTEST_STRIP))
}
