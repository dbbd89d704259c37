//! One assignment: the cheapest way to store every element as if all had been read first.

use ir::array::{Assignment, Purpose, Store};
use ir::*;

use super::Scheduler;
use super::conflict::{Conflicts, Obstacle};
use super::frame::{self, Frame, Owner, Surroundings};
use crate::RemarkKind;
use crate::analysis::Survey;
use crate::context::store;
use crate::inspect::target_place;

/// An assignment with the frames of its run.
pub struct Run<'a> {
    pub assignment: &'a Assignment,
    pub frames: Vec<Frame>,
    pub conflicts: Conflicts,
}

impl Run<'_> {
    /// Whether its iterations are independent of each other but for the conflicts, and each stores one scalar.
    pub fn is_plain(&self) -> bool {
        matches!(self.assignment.store, Store::Plain)
            && !self.conflicts.is_ordered
            && self.conflicts.list.iter().all(|conflict| conflict.owner != Owner::Target)
            && frame::is_rectangular(&self.frames)
    }
}

/// Stores one element, given the results of the two rules.
pub fn perform(assignment: &Assignment, target: &[Expr], value: &[Expr]) -> Block {
    match (&assignment.store, target, value) {
        (Store::Plain, [Expr::Address(place), ..], [value]) => vec![store((**place).clone(), value.clone())],
        (Store::Plain, ..) => unreachable!("a plain assignment stores one value to a place"),
        (Store::Custom(custom), ..) => {
            let bindings = custom.parameters.iter().zip(target.iter().chain(value));
            bindings.map(|(&parameter, expr)| Stmt::Let(parameter, expr.clone())).chain(custom.body.clone()).collect()
        }
    }
}

impl Scheduler<'_, '_> {
    pub(super) fn assignment(&mut self, mut assignment: Assignment, around: &Surroundings, out: &mut Block) {
        let mut cleanup = self.hoist(&mut assignment.value, around, out);
        let is_constant = |shape: &[Expr]| shape.iter().all(|extent| extent.as_int().is_some());
        let value_shape = &assignment.value.rule.shape;
        if assignment.reallocation.is_some() || is_constant(value_shape) {
            assignment.target.rule.shape.clone_from(value_shape);
        }
        if let Some(mut reallocation) = assignment.reallocation.take() {
            // The analysis goes on as if the storage stayed. If it does not, the sides are apart and any order will do.
            Survey::new(&self.cx.body, &mut self.symbols).block(&reallocation.test);
            out.append(&mut reallocation.test);
            let is_needed = self.cx.hold(reallocation.is_needed, out);
            reallocation.allocate.insert(0, Stmt::Unlikely);
            reallocation.release.insert(0, Stmt::Unlikely);
            out.push(Stmt::If(is_needed.clone(), reallocation.allocate, Vec::new()));
            cleanup.insert(0, Stmt::If(is_needed, reallocation.release, Vec::new()));
        }
        let target_cleanup = self.hoist(&mut assignment.target, around, out);
        self.rewind(around, out);
        let frames = self.frames(around, &[(Owner::Value, &assignment.value), (Owner::Target, &assignment.target)]);
        let conflicts = self.conflicts(&assignment, &frames);
        self.store_all(Run { assignment: &assignment, frames, conflicts }, around, out);
        out.extend(target_cleanup.into_iter().chain(cleanup));
    }

    fn store_all(&mut self, mut run: Run, around: &Surroundings, out: &mut Block) {
        let (object, span) = (target_place(run.assignment).object, run.assignment.span);
        let undirected = run.frames.clone();
        let Err(Obstacle { level, reach }) = run.conflicts.direct(&mut run.frames) else {
            if frame::loops(&run.frames).any(|frame| frame.is_reversed) {
                let message = format!("{} is assigned backwards, so it needs no temporary", self.cx.describe(object));
                self.cx.remark(span, RemarkKind::InPlace, message);
            }
            let block = self.branch_free_run(&mut run, around);
            return out.extend(block.unwrap_or_else(|| self.direct_run(run.assignment, &run.frames)));
        };
        if !around.stacks.is_empty() {
            run.frames = undirected;
            return self.stage_on_stack(&run, out);
        }
        if self.cx.options.level >= 2 && run.is_plain() {
            if let Some(reach) = reach
                && self.roll(&run, level, reach, out)
            {
                return;
            }
            let whole = Run { frames: undirected.clone(), ..run };
            if self.mirror(&whole, out) || level == 0 && (self.rotate(&whole, out) || self.test_overlap(&whole, out)) {
                return;
            }
            run.conflicts = whole.conflicts;
            if level > 0 {
                return self.stage(&run, level, Purpose::Window(object), out);
            }
        }
        run.frames = undirected;
        self.stage(&run, 0, Purpose::Overlap(object), out);
    }

    /// Stores each element as soon as it is computed.
    pub(super) fn direct_run(&mut self, assignment: &Assignment, frames: &[Frame]) -> Block {
        let inside = perform(assignment, &assignment.target.rule.results, &assignment.value.rule.results);
        frame::instantiate(self.cx, frames, inside, assignment.span)
    }
}
