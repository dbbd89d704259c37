//! Turns array assignments, WHERE and FORALL into loops (F2018 10.2).
//!
//! Each assignment, and each mask or bound that has to be saved, gets a *run*: one walk of all the loops around it,
//! described by a list of [`Frame`]s. A control that no store of its construct can change is evaluated again in each
//! run; any other is saved first. Runs that could be one are left for loop fusion to join.

mod assign;
mod branch_free;
mod conflict;
mod control;
mod frame;
mod mirror;
mod overlap_test;
mod stage;
mod window;

use frame::{Frame, Owner, Surroundings};
use ir::array::{Node, Region};
use ir::*;
use rustc_hash::FxHashSet;

use crate::analysis::{Survey, Symbols};
use crate::context::Context;
use crate::inspect::{defined_values, has_load, is_speculable};

struct Scheduler<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    symbols: Symbols,
    /// The values that are defined inside the FORALL being scheduled.
    varying: FxHashSet<ValueId>,
}

pub fn run(cx: &mut Context) {
    cx.with_block(|cx, block| {
        let symbols = Symbols::new(cx.options.wraps);
        Scheduler { cx, symbols, varying: FxHashSet::default() }.block(block);
    });
}

impl Scheduler<'_, '_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut(&mut |inner| self.block(inner));
            if let Stmt::Assign(node) = stmt {
                self.node(*node, &Surroundings::default(), block);
            } else {
                self.symbols.pass(&self.cx.body, &stmt);
                block.push(stmt);
            }
        }
    }

    fn node(&mut self, node: Node, around: &Surroundings, out: &mut Block) {
        self.symbols.forget_memory();
        match node {
            Node::Assign(assignment) => self.assignment(assignment, around, out),
            Node::Forall { indices, bounds, body, span } => self.forall(&indices, bounds, body, span, around, out),
            Node::Mask { mask, then, otherwise, span } => self.mask(mask, [then, otherwise], span, around, out),
        }
    }

    /// Moves to `out` as much of a region's setup as can run once for all iterations, and returns the cleanup that
    /// goes with it. What is read there is read before any store, so it needs no other saving.
    fn hoist(&mut self, region: &mut Region, around: &Surroundings, out: &mut Block) -> Block {
        self.cx.hold_all(&mut region.rule.shape, &mut region.setup);
        let start = out.len();
        let cleanup = if around.outer.is_empty() {
            out.append(&mut region.setup);
            std::mem::take(&mut region.cleanup)
        } else {
            self.hoist_invariants(&mut region.setup, out);
            Vec::new()
        };
        Survey::new(&self.cx.body, &mut self.symbols).block(&out[start..]);
        cleanup
    }

    fn hoist_invariants(&mut self, setup: &mut Block, out: &mut Block) {
        let mut has_stored = false;
        for stmt in std::mem::take(setup) {
            if let Stmt::Let(_, expr) = &stmt
                && self.is_invariant(expr)
                && is_speculable(&self.cx.body, expr)
                && !(has_stored && has_load(expr))
            {
                out.push(stmt);
            } else {
                has_stored |= !matches!(stmt, Stmt::Let(..) | Stmt::Source(_));
                stmt.parts(&mut |part| defined_values(part, &mut |value| _ = self.varying.insert(value)));
                setup.push(stmt);
            }
        }
    }

    fn is_invariant(&self, expr: &Expr) -> bool {
        !expr.any(&mut |node| {
            matches!(node, Expr::Storage(_)) || matches!(node, Expr::Value(it) if self.varying.contains(it))
        })
    }

    /// The frames of a run that evaluates `regions` for each element. The last of them gives the shape.
    fn frames(&mut self, around: &Surroundings, regions: &[(Owner, &Region)]) -> Vec<Frame> {
        let mut frames = around.outer.clone();
        frames.extend(regions.iter().map(|&(owner, it)| Frame::scope(owner, it.setup.clone(), it.cleanup.clone())));
        let last = &regions.last().expect("a run has a region").1.rule;
        let (indices, shape) = match &around.elements {
            Some((indices, Some(shape))) => (indices.clone(), shape),
            Some((indices, None)) => (indices.clone(), &last.shape),
            None => (last.shape.iter().map(|_| self.cx.new_index()).collect(), &last.shape),
        };
        frames.extend(indices.iter().zip(shape).rev().map(|(&index, count)| Frame::counted(index, count.clone())));
        frames.extend(around.inner.iter().cloned());
        frames.extend(regions.iter().map(|&(owner, region)| Frame::element(owner, &region.rule, &indices)));
        frames
    }
}
