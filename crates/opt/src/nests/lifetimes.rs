//! Gives a value, at the start of each iteration, to a scalar that only some iterations set and nothing reads later.
//!
//! That changes no result, and LLVM removes the store. But the other passes can then see in the loop alone that each
//! iteration may have a copy of its own.

use cranelift_entity::SecondaryMap;
use ir::*;
use rustc_hash::FxHashMap;

use super::LARGEST;
use super::scalars::{Scalars, is_scalar, unify_names};
use crate::context::{Context, store, zero};
use crate::inspect::{Address, accessed_places, calls_or_stops, count_slots, is_pure, named_places, size};

/// One bit for each scalar that is followed.
type Live = u128;

struct Liveness<'a> {
    scalars: &'a [Place],
    labels: FxHashMap<LabelId, Live>,
    /// What may be read once each loop has ended or been left.
    after: FxHashMap<ValueId, Live>,
}

pub fn end_lifetimes(cx: &mut Context) {
    unify_names(&mut cx.body);
    let mut scalars = Vec::new();
    walk_block(&cx.body.block, &mut |stmt| {
        let Stmt::Loop(counted) = stmt else { return };
        for scalar in candidates(&cx.body, counted) {
            if !scalars.contains(&scalar) && scalars.len() < Live::BITS as usize {
                scalars.push(scalar);
            }
        }
    });
    if scalars.is_empty() {
        return;
    }
    let loose = loose_mentions(&cx.body.block);
    scalars.retain(|scalar| matches!(scalar.base, Expr::Slot(slot) if loose[slot] == 0));
    let mut liveness = Liveness { scalars: &scalars, labels: FxHashMap::default(), after: FxHashMap::default() };
    liveness.block(&cx.body.block, 0, true);
    cx.replace_stmts(|cx, mut stmt, out| {
        if let Stmt::Loop(counted) = &mut stmt {
            let live = liveness.after[&counted.index];
            let is_dead =
                |scalar: &Place| scalars.iter().position(|it| it == scalar).is_some_and(|at| live >> at & 1 == 0);
            let dead = candidates(&cx.body, counted).into_iter().filter(is_dead);
            counted.body.splice(..0, dead.map(|scalar| store(scalar.clone(), zero(scalar.ty))));
        }
        out.push(stmt);
    });
}

fn candidates(body: &Body, counted: &Loop) -> Vec<Place> {
    if calls_or_stops(&counted.body) || size(&counted.body) > LARGEST {
        return Vec::new();
    }
    let scalars = Scalars::of_loop(body, counted);
    // Another name for part of it would be a read that is not seen as one.
    let is_whole = |scalar: &Place| {
        let mut is_whole = true;
        named_places(&counted.body, &mut |place| is_whole &= place == scalar || !may_share(scalar, place));
        is_whole
    };
    let is_candidate =
        |it: &Place| matches!(it.base, Expr::Slot(_)) && !scalars.read_first.contains(it) && is_whole(it);
    scalars.sometimes.iter().filter(|it| is_candidate(it)).cloned().collect()
}

fn may_share(scalar: &Place, place: &Place) -> bool {
    scalar.base == place.base && !(is_scalar(place) && Address::are_apart(scalar, place))
}

/// For each slot, how often it is named other than to load it, store it, or lend one value of it to a call.
fn loose_mentions(block: &Block) -> SecondaryMap<SlotId, i32> {
    let mut mentions = count_slots(block);
    let mut discount = |expr: &Expr| {
        if let Expr::Slot(slot) = expr {
            mentions[*slot] -= 1
        }
    };
    block.iter().for_each(|stmt| accessed_places(stmt, &mut |place| discount(&place.base)));
    walk_block(block, &mut |stmt| {
        let Stmt::Call(call) = stmt else { return };
        for argument in call.arguments.iter().filter(|it| !it.may_escape && is_pure(call)) {
            match &argument.value {
                Expr::Address(place) if is_scalar(place) => discount(&place.base),
                _ => {}
            }
        }
    });
    mentions
}

impl Liveness<'_> {
    fn select(&self, test: impl Fn(&Place) -> bool) -> Live {
        self.scalars.iter().enumerate().map(|(at, scalar)| Live::from(test(scalar)) << at).sum()
    }

    /// What is live before `block`. Unless `is_final`, that is all that is wanted, and one pass over a loop gives it.
    fn block(&mut self, block: &[Stmt], mut live: Live, is_final: bool) -> Live {
        for stmt in block.iter().rev() {
            live = if stmt.is_terminator() { 0 } else { live };
            live |= self.at_targets(stmt);
            match stmt {
                Stmt::Label(label) => _ = self.labels.insert(*label, live),
                Stmt::Store(place, _) => live &= !self.select(|scalar| *scalar == **place),
                Stmt::If(_, then, otherwise) => {
                    live = self.block(otherwise, live, is_final) | self.block(then, live, is_final)
                }
                Stmt::Loop(counted) => {
                    let mut after = live;
                    stmt.walk(&mut |inner| inner.targets(&mut |label| after |= self.at_exit(label, &counted.body)));
                    self.after.insert(counted.index, after);
                    live = self.repeated(&counted.body, live, is_final);
                }
                Stmt::Forever(body) => live = self.repeated(body, live, is_final),
                _ => {}
            }
            stmt.parts(&mut |part| {
                if !matches!(part, Part::Block(_)) {
                    part.walk_exprs(&mut |expr| {
                        if let Expr::Load(place) | Expr::Address(place) = expr {
                            live |= self.select(|scalar| may_share(scalar, place));
                        }
                    });
                }
            });
        }
        live
    }

    fn repeated(&mut self, body: &[Stmt], after: Live, is_final: bool) -> Live {
        let head = after | self.block(body, after, false);
        // What was noted at its labels did not yet count the next iteration.
        walk_block(body, &mut |stmt| match stmt {
            Stmt::Label(label) if is_final => _ = self.labels.remove(label),
            Stmt::Label(label) => _ = self.labels.entry(*label).and_modify(|live| *live |= head),
            _ => {}
        });
        if is_final {
            self.block(body, head, true);
        }
        head
    }

    /// A label that has not been seen is earlier in the text, and anything may be live there.
    fn at_label(&self, label: LabelId) -> Live {
        self.labels.get(&label).copied().unwrap_or(Live::MAX)
    }

    fn at_targets(&self, stmt: &Stmt) -> Live {
        let mut live = 0;
        stmt.targets(&mut |label| live |= self.at_label(label));
        live
    }

    fn at_exit(&self, label: LabelId, body: &[Stmt]) -> Live {
        let is_inside = any_stmt(body, &mut |stmt| matches!(stmt, Stmt::Label(it) if *it == label));
        if is_inside { 0 } else { self.at_label(label) }
    }
}
