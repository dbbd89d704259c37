//! FORALL bounds and masks: evaluated again in each run where that is safe and cheap, and otherwise saved.

use abi::entry;
use ir::array::{Node, Purpose, Region, Rule, Store};
use ir::*;
use source::Span;

use super::Scheduler;
use super::frame::{self, Frame, Owner, Surroundings};
use super::stage::Stack;
use crate::analysis::{Survey, Touch, stored_by};
use crate::context::store;

/// A control that is ready for the runs below it.
struct Control {
    region: Region,
    /// The stack that it replays.
    stack: Option<Expr>,
    /// Runs after the last of them.
    cleanup: Block,
}

impl Scheduler<'_, '_> {
    pub(super) fn forall(
        &mut self,
        indices: &[ValueId],
        mut bounds: Region,
        body: Vec<Node>,
        span: Span,
        around: &Surroundings,
        out: &mut Block,
    ) {
        // A scalar's rule is as good as its setup, and there it can be hoisted.
        bounds.setup.append(&mut bounds.rule.body);
        self.cx.hold_all(&mut bounds.rule.results, &mut bounds.setup);
        let cleanup = self.hoist(&mut bounds, around, out);
        let mut control = Control { region: bounds, stack: None, cleanup };
        if self.may_change(&control.region, &body) {
            control = self.save(control, span, around, out);
        }
        let Control { region: Region { mut setup, mut rule, cleanup: leave }, stack, cleanup } = control;
        setup.append(&mut rule.body);
        self.cx.hold_all(&mut rule.results, &mut setup);
        let mut inside = around.clone();
        inside.stacks.extend(stack);
        crate::inspect::defined_values(Part::Block(&setup), &mut |value| _ = self.varying.insert(value));
        inside.outer.push(Frame::scope(Owner::Control, setup, leave));
        let mut bindings = Vec::new();
        for (&index, triple) in indices.iter().zip(rule.results.chunks(3)).rev() {
            let counter = self.cx.new_index();
            self.varying.extend([index, counter]);
            inside.outer.push(Frame::counted(counter, triple[2].clone()));
            bindings.push(Stmt::Let(index, triple[0].clone() + Expr::from(counter) * triple[1].clone()));
        }
        inside.outer.push(Frame::scope(Owner::Control, bindings, Vec::new()));
        body.into_iter().for_each(|node| self.node(node, &inside, out));
        out.extend(cleanup);
    }

    pub(super) fn mask(
        &mut self,
        mut mask: Region,
        branches: [Vec<Node>; 2],
        span: Span,
        around: &Surroundings,
        out: &mut Block,
    ) {
        let cleanup = self.hoist(&mut mask, around, out);
        let mut around = around.clone();
        if around.elements.is_none() && !mask.rule.shape.is_empty() {
            let indices = mask.rule.shape.iter().map(|_| self.cx.new_index()).collect();
            let is_known = mask.rule.shape.iter().all(|extent| self.is_invariant(extent));
            around.elements = Some((indices, is_known.then(|| mask.rule.shape.clone())));
        }
        let mut control = Control { region: mask, stack: None, cleanup };
        if self.must_save_mask(&control, &branches, &around) {
            control = self.save(control, span, &around, out);
        }
        for (nodes, holds) in branches.into_iter().zip([true, false]) {
            let inside = under_mask(&around, &control, holds);
            nodes.into_iter().for_each(|node| self.node(node, &inside, out));
        }
        out.extend(control.cleanup);
    }

    fn must_save_mask(&mut self, mask: &Control, [then, otherwise]: &[Vec<Node>; 2], around: &Surroundings) -> bool {
        match (&then[..], &otherwise[..]) {
            ([Node::Assign(assignment)], []) if matches!(assignment.store, Store::Plain) => {
                self.disturbs_controls(assignment, &under_mask(around, mask, true))
            }
            _ => around.elements.is_some() || self.may_change(&mask.region, then),
        }
    }

    /// Whether a second evaluation of `region` might differ from the first, once any of `nodes` has stored.
    fn may_change(&mut self, region: &Region, nodes: &[Node]) -> bool {
        let mut survey = Survey::new(&self.cx.body, &mut self.symbols);
        survey.block(&region.setup);
        survey.block(&region.rule.body);
        region.rule.results.iter().for_each(|result| survey.expr(result));
        survey.accesses.iter().any(|access| nodes.iter().any(|node| may_store(&self.cx.body, node, access.touch)))
    }

    /// Evaluates a control in a run of its own, and returns one that recalls the results.
    fn save(&mut self, control: Control, span: Span, around: &Surroundings, out: &mut Block) -> Control {
        let mut frames = self.frames(around, &[(Owner::Control, &control.region)]);
        let mut results = control.region.rule.results;
        if let Some(holds) = self.lift_masks(&mut frames, around, &results) {
            results = results.into_iter().map(|result| holds.clone().select(result, Expr::bool(false))).collect();
        }
        let (mut saves, mut rule, mut cleanup) = (Vec::new(), empty_rule(), Vec::new());
        let mut stack = None;
        if frame::is_rectangular(&frames) {
            let is_ordered = crate::inspect::calls_impure(&control.region.rule.body) || !around.stacks.is_empty();
            frame::loops_mut(&mut frames).for_each(|frame| frame.is_independent = !is_ordered);
            let (indices, shape): (Vec<_>, Vec<_>) =
                frame::loops(&frames).rev().map(|frame| (Expr::from(frame.index), frame.count.clone())).unzip();
            for result in results {
                let ty = self.cx.body.type_of(&result);
                let buffer = self.cx.new_buffer(&shape, self.cx.size_of(ty), (Purpose::Control, span), out);
                let place = buffer.place(indices.iter().cloned(), ty);
                saves.push(store(place.clone(), result));
                rule.results.push(place.load());
                cleanup.push(Stmt::Release(buffer.array));
            }
        } else {
            let saved = Stack::new(self.cx, (Purpose::Control, span), out);
            for result in results {
                let ty = self.cx.body.type_of(&result);
                saved.push_value(self.cx, result, &mut saves);
                let recalled = saved.next_value(self.cx, ty, &mut rule.body);
                rule.results.push(recalled);
            }
            saved.free(self.cx, &mut cleanup);
            stack = Some(saved.handle);
        }
        self.rewind(around, out);
        out.extend(frame::instantiate(self.cx, &frames, saves, span));
        out.extend(control.cleanup);
        Control { region: Region { setup: Vec::new(), rule, cleanup: Vec::new() }, stack, cleanup }
    }

    pub(super) fn rewind(&mut self, around: &Surroundings, out: &mut Block) {
        for stack in &around.stacks {
            self.cx.call_runtime(entry::STACK_REWIND, vec![Argument::new(stack.clone())], out);
        }
    }
}

fn empty_rule() -> Rule {
    Rule { shape: Vec::new(), indices: Vec::new(), body: Vec::new(), results: Vec::new() }
}

/// The surroundings of the nodes that run where `mask` holds, or where it does not.
fn under_mask(around: &Surroundings, mask: &Control, holds: bool) -> Surroundings {
    let Region { setup, rule, cleanup } = &mask.region;
    let mut inside = around.clone();
    inside.stacks.extend(mask.stack.clone());
    if !setup.is_empty() || !cleanup.is_empty() {
        inside.outer.push(Frame::scope(Owner::Control, setup.clone(), cleanup.clone()));
    }
    let guard = Frame::Guard(if holds { rule.results[0].clone() } else { !rule.results[0].clone() });
    match &around.elements {
        Some((indices, _)) => inside.inner.extend([Frame::element(Owner::Control, rule, indices), guard]),
        None => inside.outer.extend([Frame::element(Owner::Control, rule, &[]), guard]),
    }
    inside
}

fn may_store(body: &Body, node: &Node, touch: Touch) -> bool {
    let mut found = false;
    stored_by(node, &mut |stored| found |= stored.meets(touch, body));
    found
}
