//! Reorders DO loops, while their subscripts are still visible.
//!
//! Every pass here keeps the order of the steps of each sum and recurrence, so results are those that the program
//! wrote. A nest need not be perfect or rectangular: see [`Nest`]. [`legality`] says what may be done, and each pass
//! says what pays.

pub mod accumulators;
mod aliases;
pub mod distribute;
mod explain;
pub mod forms;
mod inductions;
mod interchange;
mod jam;
pub mod legality;
mod lifetimes;
mod partial_sums;
pub mod products;
pub mod scalars;
pub mod shape;
mod tile;
mod triangles;
pub mod work_arrays;

pub use aliases::version_aliases;
pub use explain::explain;
pub use inductions::substitute_inductions;
pub use interchange::{interchange, would_interchange};
use ir::*;
pub use jam::{unroll_and_jam, would_jam};
use legality::Analyser;
pub use lifetimes::end_lifetimes;
pub use partial_sums::partial_sums;
use shape::Nest;
use source::Span;
pub use tile::tile;

use crate::context::Context;
use crate::inspect::{calls_or_stops, has_loop, is_pure, size};

/// The most code in a loop that is looked at.
const LARGEST: usize = 3000;

/// Whether `body` has a loop that these passes might change.
pub fn has_work(body: &Body) -> bool {
    any_stmt(&body.block, &mut |stmt| {
        matches!(stmt, Stmt::Loop(counted) if !calls_or_stops(&counted.body)
            && (has_loop(&counted.body) || distribute::is_heavy(body, &counted.body)))
    })
}

/// A plain loop of the program's with loops in it.
fn as_nest(stmt: &Stmt) -> Option<&Loop> {
    let Stmt::Loop(counted) = stmt else { return None };
    let is_nest = counted.span.is_known() && has_loop(&counted.body) && is_plain(&counted.body);
    (is_nest && size(&counted.body) <= LARGEST).then_some(counted)
}

/// Whether `block` has nothing but loads, stores, conditions, counted loops and calls with no side effect.
pub fn is_plain(block: &[Stmt]) -> bool {
    !any_stmt(block, &mut |stmt| match stmt {
        Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..) | Stmt::If(..) | Stmt::Loop(_) => false,
        Stmt::Call(call) => !is_pure(call),
        _ => true,
    })
}

/// Puts what `attempt` makes of a statement in its place, from the outside in. It is not offered what it has made.
fn replace_loops(cx: &mut Context, mut attempt: impl FnMut(&mut Context, &mut Analyser, &Stmt) -> Option<Block>) {
    type Attempt<'a> = dyn FnMut(&mut Context, &mut Analyser, &Stmt) -> Option<Block> + 'a;
    fn walk(cx: &mut Context, analyser: &mut Analyser, block: &mut Block, attempt: &mut Attempt) -> bool {
        let mut has_changed = false;
        for mut stmt in if is_unlikely(block) { Vec::new() } else { std::mem::take(block) } {
            if let Some(mut replacement) = attempt(cx, analyser, &stmt) {
                block.append(&mut replacement);
                has_changed = true;
            } else {
                analyser.pass(cx, &stmt);
                stmt.blocks_mut(&mut |inner| has_changed |= walk(cx, analyser, inner, attempt));
                block.push(stmt);
            }
        }
        has_changed
    }
    let (mut analyser, mut has_changed) = (Analyser::new(cx), false);
    cx.with_block(|cx, block| has_changed = !cx.options.for_size && walk(cx, &mut analyser, block, &mut attempt));
    if has_changed {
        crate::simplify::run(cx);
    }
}

/// A loop over `0..count` a strip at a time. `inside` gets the start and the length of each. Both sizes are atoms.
fn strips(
    cx: &mut Context,
    [count, size]: [Expr; 2],
    span: Span,
    inside: impl FnOnce(&mut Context, [Expr; 2]) -> Block,
) -> Stmt {
    let (strip, mut body) = (cx.new_index(), Vec::new());
    let start = cx.hold(Expr::from(strip) * size.clone(), &mut body);
    let length = cx.hold((count.clone() - start.clone()).min(size.clone()), &mut body);
    body.extend(inside(cx, [start, length]));
    Stmt::counted(strip, (count + size.clone() - Expr::ONE).divide(size), body, false, span)
}

/// A fresh loop that does some iterations of `counted`, with `body` for its own.
pub fn part_of(cx: &mut Context, counted: &Loop, [start, length]: [Expr; 2], body: &[Stmt]) -> Stmt {
    let index = cx.new_index();
    let body = [&[Stmt::Let(counted.index, start + index.into())], body].concat();
    let body = cx.fresh(body);
    Stmt::Loop(Box::new(Loop { index, count: length, body, ..*counted }))
}
