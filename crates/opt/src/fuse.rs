//! Joins loops that walk the same arrays in step, so that each element passes through the cache once.
//!
//! The loops that array statements make are joined at every level where their counts are equal and each dependence is
//! within one iteration. Then outer loops are joined even where the counts differ by a little, or the second has to
//! stay a few columns behind the first. DO loops are joined in the same ways, once they have been reordered.
//! A statement between two loops goes before the first or after the second.

use ir::*;
use rustc_hash::FxHashSet;

use crate::RemarkKind;
use crate::analysis::{Access, Linear, Survey, Symbols, dependence};
use crate::context::Context;
use crate::inspect::{HEAVY, cost, has_loop, values_defined_by, viewed_object};
use crate::nests::is_plain;
use crate::nests::legality::Analyser;

/// How many statements back a partner is looked for, and over how many loops.
const WINDOW: usize = 200;
const LOOPS_IN_WINDOW: usize = 6;
/// The most arrays that one innermost loop walks. Beyond that it runs out of registers and of ways in the cache.
const MOST_STREAMS: usize = 20;

/// The most by which a shifted loop may start later, or end sooner or later.
const WIDEST_SHIFT: i128 = 4;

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

/// How the second of two loops lies against the first.
struct Fit {
    /// It runs this many iterations behind.
    shift: i128,
    /// It has this many more.
    excess: i128,
    /// Every dependence between them is then within one iteration.
    is_aligned: bool,
}

/// Which loops are joined. Each takes in those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Scope {
    /// Independent loops with equal counts.
    Elements,
    /// Outer loops that are shifted against each other, if threads can still share the result.
    IndependentColumns,
    Columns,
    /// Outer loops whether or not their own iterations are independent.
    Nests,
}

struct Fuser {
    scope: Scope,
    symbols: Symbols,
    has_fused: bool,
}

pub fn run(cx: &mut Context) {
    fuse(cx, Scope::Elements);
}

pub fn run_on_columns(cx: &mut Context) {
    fuse(cx, if cx.module.team.is_some() { Scope::IndependentColumns } else { Scope::Columns });
}

pub fn run_on_do_loops(cx: &mut Context) {
    let mut analyser = Analyser::new(cx);
    cx.with_block(|cx, block| analyser.mark_independent(cx, block));
    fuse(cx, Scope::Nests);
}

fn fuse(cx: &mut Context, scope: Scope) {
    let mut fuser = Fuser { scope, symbols: Symbols::new(cx.options.wraps), has_fused: false };
    cx.with_block(|cx, block| fuser.block(cx, block));
    if fuser.has_fused {
        crate::simplify::run(cx);
    }
}

/// Whether it is a loop over the columns or planes of arrays.
fn is_outer(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Loop(counted) if has_loop(&counted.body))
}

impl Fuser {
    fn is_candidate(&self, stmt: &Stmt) -> bool {
        let is_nest = |counted: &Loop| self.scope == Scope::Nests && is_outer(stmt) && is_plain(&counted.body);
        matches!(stmt, Stmt::Loop(counted) if counted.is_independent || is_nest(counted))
    }

    fn block(&mut self, cx: &mut Context, block: &mut Block) {
        if is_unlikely(block) {
            return;
        }
        if block.iter().filter(|stmt| self.is_candidate(stmt)).count() > 1 {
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
            Stmt::Loop(counted) if self.is_candidate(&stmt) => {
                let count = self.symbols.linear(&cx.body, &counted.count);
                Some(self.symbols.positive(count))
            }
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

    /// How two loops can be joined, if they can and it is worth it.
    fn fit(&self, body: &Body, first: &Item, second: &Item) -> Option<Fit> {
        let excess = (second.count.clone()? - first.count.clone()?).as_constant()?;
        let may_shift = self.scope > Scope::Elements && [first, second].iter().all(|item| is_outer(&item.stmt));
        (excess.abs() <= if may_shift { WIDEST_SHIFT } else { 0 } && is_profitable(body, first, second))
            .then_some(())?;
        let mut lags = Vec::new();
        for (one, other) in conflicts(first, second) {
            let common = usize::from(!one.counts.is_empty() && !other.counts.is_empty());
            if let Some(dependence) = dependence(body, one, other, common) {
                let level = dependence.levels.first()?;
                lags.push(if level.is_aligned() { 0 } else { -level.distance.filter(|_| may_shift)? });
            }
        }
        let shift = lags.iter().copied().fold(0, i128::max);
        let is_aligned = lags.iter().all(|&lag| lag == shift);
        (shift <= WIDEST_SHIFT && (is_aligned || self.scope >= Scope::Columns)).then_some(Fit {
            shift,
            excess,
            is_aligned,
        })
    }

    fn join(&mut self, cx: &mut Context, mut first: Item, second: Item, fit: Fit) -> Item {
        let (Stmt::Loop(kept), Stmt::Loop(mut joined)) = (&mut first.stmt, second.stmt) else {
            unreachable!("both are loops")
        };
        if kept.span != joined.span {
            cx.remark(joined.span, RemarkKind::Fused, "this shares the loops of an earlier statement");
        }
        let (index, shift) = (Expr::from(kept.index), Expr::Int(fit.shift, INDEX));
        joined.body.splice(..0, [Stmt::Source(joined.span), Stmt::Let(joined.index, index.clone() - shift.clone())]);
        kept.promise = Promise::None;
        kept.is_independent &= joined.is_independent && fit.is_aligned;
        if fit.shift == 0 && fit.excess == 0 {
            kept.body.extend(joined.body);
            first.accesses.extend(second.accesses);
            first.defines.extend(second.defines);
            first.uses.extend(second.uses);
            return first;
        }
        let (overhang, end) = (fit.shift + fit.excess, joined.count + shift.clone());
        if overhang > 0 {
            let count = std::mem::replace(&mut kept.count, end.clone());
            kept.body = vec![Stmt::If(index.clone().less(count), std::mem::take(&mut kept.body), Vec::new())];
        }
        let is_within = shift.compare(Relation::LessEqual, index.clone()).and(index.less(end));
        kept.body.push(Stmt::If(is_within, joined.body, Vec::new()));
        Item { count: first.count.map(|count| count + overhang.max(0).into()), ..self.item(cx, first.stmt) }
    }

    /// Fuses the last loop of `items` into an earlier one, if there is one that suits.
    fn fuse_last(&mut self, cx: &mut Context, items: &mut Vec<Item>) {
        let Some((second, earlier)) = items.split_last().filter(|(last, _)| last.count.is_some()) else { return };
        let window = earlier.iter().enumerate().rev().take(WINDOW).take_while(|(_, item)| !item.is_barrier);
        // DO loops never change places: old libraries pass one array as several dummies, and use them loop by loop.
        let keeps_order = self.scope == Scope::Nests;
        let is_loop =
            |stmt: &Stmt| matches!(stmt, Stmt::Loop(_)) || keeps_order && has_loop(std::slice::from_ref(stmt));
        let mut loops =
            window.filter(|(_, item)| is_loop(&item.stmt)).take(if keeps_order { 1 } else { LOOPS_IN_WINDOW });
        let found = loops.find_map(|(position, first)| {
            let fit = self.fit(&cx.body, first, second)?;
            Some((position, fit, clear_between(&cx.body, first, &earlier[position + 1..], second)?))
        });
        let Some((position, fit, sinks)) = found else { return };
        let mut between = items.split_off(position);
        let (first, second) = (between.remove(0), between.pop().expect("the second loop is last"));
        let first = self.join(cx, first, second, fit);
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

fn is_profitable(body: &Body, first: &Item, second: &Item) -> bool {
    let (Stmt::Loop(one), Stmt::Loop(other)) = (&first.stmt, &second.stmt) else { return false };
    let streams = |item: &Item| {
        let walking = item.accesses.iter().filter_map(|it| Some((it.touch.object()?, it.element.as_ref()?)));
        let walking = walking.filter(|(_, element)| element.subscripts.iter().any(|it| it.depth() > 0));
        walking
            .map(|(object, element)| (viewed_object(body, object), element.subscripts[1..].to_vec()))
            .collect::<FxHashSet<_>>()
    };
    let (ours, theirs) = (streams(first), streams(second));
    let shares = ours.iter().any(|stream| theirs.iter().any(|other| other.0 == stream.0));
    // A loop that cannot be vectorised would take the other one with it.
    let is_simple = |counted: &Loop| cost(body, Part::Block(&counted.body)) < HEAVY;

    shares
        && (is_outer(&first.stmt) && is_outer(&second.stmt)
            || is_simple(one) == is_simple(other) && ours.union(&theirs).count() <= MOST_STREAMS)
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
