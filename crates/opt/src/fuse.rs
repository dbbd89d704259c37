//! Joins loops that walk the same arrays in step, so that each element passes through the cache once.
//!
//! Only loops with independent iterations are joined, and only if every dependence between them is within one
//! iteration, so the result is independent too. A statement between the two goes before the first or after the second.

use ir::*;
use rustc_hash::FxHashSet;

use crate::RemarkKind;
use crate::analysis::{Access, Linear, Survey, Symbols, dependence};
use crate::context::Context;
use crate::rules::{HEAVY, cost, has_loop, values_defined_by};

/// How many statements back a partner is looked for, and over how many loops.
const WINDOW: usize = 200;
const LOOPS_IN_WINDOW: usize = 6;
/// The most arrays that one innermost loop walks. Beyond that it runs out of registers and of ways in the cache.
const MOST_STREAMS: usize = 20;

/// A statement, with what it touches.
struct Item {
    stmt: Stmt,
    accesses: Vec<Access>,
    /// The values and buffers that it defines, and those that it uses.
    defines: FxHashSet<Expr>,
    uses: FxHashSet<Expr>,
    /// Nothing moves across it.
    is_barrier: bool,
    /// Set if it is a loop that may be fused.
    count: Option<Linear>,
}

struct Fuser {
    symbols: Symbols,
    has_fused: bool,
}

pub fn run(cx: &mut Context) {
    let mut fuser = Fuser { symbols: Symbols::new(cx.options.wraps), has_fused: false };
    cx.with_block(|cx, block| fuser.block(cx, block));
    if fuser.has_fused {
        crate::simplify::run(cx);
    }
}

fn is_candidate(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(counted) if counted.is_independent)
}

impl Fuser {
    fn block(&mut self, cx: &mut Context, block: &mut Block) {
        if is_unlikely(block) {
            return;
        }
        if block.iter().filter(|stmt| is_candidate(stmt)).count() > 1 {
            self.symbols.forget_memory();
            let mut items = Vec::new();
            for stmt in std::mem::take(block) {
                items.push(self.item(cx, stmt));
                self.fuse_last(cx, &mut items);
            }
            block.extend(items.into_iter().map(|item| item.stmt));
        }
        for stmt in block {
            self.symbols.pass(&cx.body, stmt);
            stmt.blocks_mut(&mut |inner| self.block(cx, inner));
        }
    }

    fn item(&mut self, cx: &Context, stmt: Stmt) -> Item {
        let count = match &stmt {
            Stmt::Loop(counted) if counted.is_independent => Some(self.symbols.linear(&cx.body, &counted.count)),
            _ => None,
        };
        let mut survey = Survey::new(&cx.body, &mut self.symbols);
        survey.stmt(&stmt);
        let is_barrier = survey.has_jumps
            || stmt.any(&mut |stmt| matches!(stmt, Stmt::Call(call) if call.reach != Reach::Arguments && !cx.is_heap_or_stop(call)));
        let mut defines: FxHashSet<_> = values_defined_by(&stmt).into_iter().map(Expr::Value).collect();
        let mut uses = FxHashSet::default();
        stmt.walk_exprs(&mut |expr| {
            if matches!(expr, Expr::Value(_) | Expr::Storage(_)) {
                uses.insert(expr.clone());
            }
        });
        // A release counts as a definition, since no use may pass it.
        stmt.walk(&mut |stmt| {
            if let Stmt::Define(array, _) | Stmt::Release(array) = stmt {
                defines.insert(Expr::Storage(*array));
                uses.insert(Expr::Storage(*array));
            }
        });
        let accesses = std::mem::take(&mut survey.accesses);
        Item { count: count.filter(|_| !is_barrier), stmt, accesses, defines, uses, is_barrier }
    }

    /// Fuses the last loop of `items` into an earlier one, if there is one that suits.
    fn fuse_last(&mut self, cx: &mut Context, items: &mut Vec<Item>) {
        let Some((second, earlier)) = items.split_last().filter(|(last, _)| last.count.is_some()) else { return };
        let window = earlier.iter().enumerate().rev().take(WINDOW).take_while(|(_, item)| !item.is_barrier);
        let found = window.filter(|(_, item)| matches!(item.stmt, Stmt::Loop(_))).take(LOOPS_IN_WINDOW).find_map(
            |(position, first)| {
                (first.count == second.count
                    && is_profitable(&cx.body, first, second)
                    && is_legal(&cx.body, first, second))
                .then_some(())?;
                Some((position, clear_between(&cx.body, first, &earlier[position + 1..], second)?))
            },
        );
        let Some((position, sinks)) = found else { return };
        let mut between = items.split_off(position);
        let (mut first, second) = (between.remove(0), between.pop().expect("the second loop is last"));
        let (Stmt::Loop(kept), Stmt::Loop(joined)) = (&mut first.stmt, second.stmt) else {
            unreachable!("both are loops")
        };
        if kept.span != joined.span {
            cx.remark(joined.span, RemarkKind::Fused, "this statement shares the loops of an earlier one");
        }
        kept.body.extend([Stmt::Source(joined.span), Stmt::Let(joined.index, kept.index.into())]);
        kept.body.extend(joined.body);
        first.accesses.extend(second.accesses);
        first.defines.extend(second.defines);
        first.uses.extend(second.uses);
        let (mut sunk, mut sinks) = (Vec::new(), sinks.into_iter());
        between
            .into_iter()
            .for_each(|item| if sinks.next() == Some(true) { sunk.push(item) } else { items.push(item) });
        items.push(first);
        // The joined loop may now have a reason to join a still earlier one.
        self.fuse_last(cx, items);
        items.append(&mut sunk);
        self.has_fused = true;
    }
}

fn conflicts<'a>(first: &'a Item, second: &'a Item) -> impl Iterator<Item = (&'a Access, &'a Access)> {
    first
        .accesses
        .iter()
        .flat_map(|one| second.accesses.iter().map(move |other| (one, other)))
        .filter(|(one, other)| one.is_write || other.is_write)
}

fn is_legal(body: &Body, first: &Item, second: &Item) -> bool {
    conflicts(first, second).all(|(one, other)| {
        let common = usize::from(!one.counts.is_empty() && !other.counts.is_empty());
        dependence(body, one, other, common).is_none_or(|dependence| common == 1 && dependence.is_aligned())
    })
}

fn is_profitable(body: &Body, first: &Item, second: &Item) -> bool {
    let (Stmt::Loop(one), Stmt::Loop(other)) = (&first.stmt, &second.stmt) else { return false };
    let streams = |item: &Item| {
        let walking = item.accesses.iter().filter_map(|it| Some((it.touch.object()?, it.element.as_ref()?)));
        let walking = walking.filter(|(_, element)| element.subscripts.iter().any(|it| it.depth() > 0));
        walking.map(|(object, element)| (object, element.subscripts[1..].to_vec())).collect::<FxHashSet<_>>()
    };
    let (ours, theirs) = (streams(first), streams(second));
    let shares = ours.iter().any(|stream| theirs.iter().any(|other| other.0 == stream.0));
    // A loop that cannot be vectorised would take the other one with it.
    let is_simple = |counted: &Loop| cost(body, Part::Block(&counted.body)) < HEAVY;
    let is_outer = has_loop(&one.body) && has_loop(&other.body);
    shares && (is_outer || is_simple(one) == is_simple(other) && ours.union(&theirs).count() <= MOST_STREAMS)
}

/// Whether the order of two statements matters.
fn are_ordered(body: &Body, earlier: &Item, later: &Item) -> bool {
    !earlier.defines.is_disjoint(&later.uses)
        || !earlier.uses.is_disjoint(&later.defines)
        || conflicts(earlier, later).any(|(one, other)| dependence(body, one, other, 0).is_some())
        || earlier.stmt.any(&mut |stmt| matches!(stmt, Stmt::Unreachable)) && !later.accesses.is_empty()
}

/// For each statement between two loops, whether it goes after them. `None` if one can go neither way.
fn clear_between(body: &Body, first: &Item, between: &[Item], second: &Item) -> Option<Vec<bool>> {
    let mut sunk = vec![first];
    let decide = |item| {
        let sinks = sunk.iter().any(|earlier| are_ordered(body, earlier, item));
        sunk.extend(sinks.then_some(item));
        (!sinks || !are_ordered(body, item, second)).then_some(sinks)
    };
    between.iter().map(decide).collect()
}
