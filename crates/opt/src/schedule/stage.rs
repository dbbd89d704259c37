//! Assignments whose values wait in a temporary: a buffer, or a stack if their number or size is not known.

use abi::entry;
use ir::array::{Assignment, CustomStore, Purpose, Store};
use ir::*;
use source::Span;

use super::Scheduler;
use super::assign::{Run, perform};
use super::frame::{self, Frame, Owner};
use crate::RemarkKind;
use crate::context::{Context, store};
use crate::inspect::{target_place, uses_any};

/// One of the runtime's stacks: filled by pushing, and read back in the same order.
pub struct Stack {
    pub handle: Expr,
    object: ObjectId,
}

impl Stack {
    pub fn new(cx: &mut Context, (purpose, span): (Purpose, Span), out: &mut Block) -> Stack {
        let what = if purpose == Purpose::Control { "the masks or bounds" } else { "the values" };
        cx.remark(span, RemarkKind::Temporary, format!("a temporary that grows keeps {what} of all iterations"));
        Stack { handle: cx.call_runtime(entry::STACK_NEW, Vec::new(), out), object: cx.body.new_object(Origin::Local) }
    }

    fn cell(&self, cx: &mut Context, entry: entry::Entry, bytes: Expr, out: &mut Block) -> Place {
        let handle = Argument { object: Some(self.object), ..Argument::new(self.handle.clone()) };
        let address = cx.call_runtime(entry, vec![handle, Argument::new(bytes)], out);
        Place::new(self.object, address, Ty::Int(1), Content::Bytes)
    }

    pub fn push_value(&self, cx: &mut Context, value: Expr, out: &mut Block) {
        let ty = cx.body.type_of(&value);
        let cell = self.cell(cx, entry::STACK_PUSH, cx.size_of(ty), out);
        out.push(store(Place { ty, ..cell }, value));
    }

    pub fn next_value(&self, cx: &mut Context, ty: Ty, out: &mut Block) -> Expr {
        let cell = self.cell(cx, entry::STACK_NEXT, cx.size_of(ty), out);
        cx.hold(Place { ty, ..cell }.load(), out)
    }

    pub fn free(&self, cx: &mut Context, out: &mut Block) {
        let handle = Argument { object: Some(self.object), ..Argument::new(self.handle.clone()) };
        cx.call_runtime(entry::STACK_FREE, vec![handle], out);
    }
}

/// Where the iterations' results wait.
pub enum Medium<'a> {
    /// A buffer for each result, defined in `definitions`. It is written at the first indices and read at the second.
    Buffers {
        shape: &'a [Expr],
        indices: [Vec<Expr>; 2],
        purpose: Purpose,
        definitions: &'a mut Block,
    },
    Stack(&'a Stack),
}

/// The two halves of an iteration, and what follows the last.
#[derive(Default)]
pub struct Halves {
    pub save: Block,
    pub restore: Block,
    pub releases: Block,
}

impl Halves {
    /// Room for `bytes`, which the second half knows as `recalled_bytes`: its place in each half.
    fn room(
        &mut self,
        cx: &mut Context,
        medium: &mut Medium,
        [bytes, recalled_bytes]: [Expr; 2],
        span: Span,
    ) -> [Place; 2] {
        match medium {
            Medium::Buffers { shape, indices, purpose, definitions } => {
                let buffer = cx.new_buffer(shape, bytes, (*purpose, span), definitions);
                self.releases.push(Stmt::Release(buffer.array));
                indices.clone().map(|indices| buffer.place(indices, Ty::Int(1)))
            }
            Medium::Stack(stack) => [
                stack.cell(cx, entry::STACK_PUSH, bytes, &mut self.save),
                stack.cell(cx, entry::STACK_NEXT, recalled_bytes, &mut self.restore),
            ],
        }
    }

    /// Saves a scalar, and returns what stands for it in the second half.
    fn carry(&mut self, cx: &mut Context, medium: &mut Medium, value: &Expr, span: Span) -> Expr {
        if matches!(value, Expr::Int(..) | Expr::Real(..)) {
            return value.clone();
        }
        let ty = cx.body.type_of(value);
        let [written, read] = self.room(cx, medium, [(); 2].map(|()| cx.size_of(ty)), span);
        self.save.push(store(Place { ty, ..written }, value.clone()));
        cx.hold(Place { ty, ..read }.load(), &mut self.restore)
    }

    /// Saves a deep copy of a value in memory, and returns the results that stand for it in the second half.
    fn carry_reference(
        &mut self,
        cx: &mut Context,
        medium: &mut Medium,
        assignment: &Assignment,
        custom: &CustomStore,
    ) -> Vec<Expr> {
        let (span, original) = (assignment.span, &assignment.value.rule.results);
        let Expr::Address(source) = &original[0] else { unreachable!("a reference is a place") };
        let mut recalled: Vec<_> = original[1..].iter().map(|result| self.carry(cx, medium, result, span)).collect();
        let room = self.room(cx, medium, [original[1].clone(), recalled[0].clone()], span);
        let [written, read] = room.map(|place| Place { content: Content::Bytes, ..place });
        self.save.push(Stmt::Copy {
            target: Box::new(written.clone()),
            source: source.clone(),
            bytes: original[1].clone(),
        });
        let clone = &custom.reference.as_ref().expect("the value is in memory").clone;
        if !clone.is_empty() {
            // The blocks take the copy for the object that it was made from.
            self.save.push(Stmt::Transfer(written.clone().address()));
            let parameters = &custom.parameters[assignment.target.rule.results.len()..];
            let results = [written.address()].into_iter().chain(original[1..].iter().cloned());
            let bindings = parameters.iter().zip(results).map(|(&parameter, result)| Stmt::Let(parameter, result));
            self.save.extend(cx.fresh(bindings.chain(clone.iter().cloned()).collect()));
        }
        recalled.insert(0, read.address());
        recalled
    }
}

pub fn halves(cx: &mut Context, assignment: &Assignment, mut medium: Medium, saves_target: bool) -> Halves {
    let (mut halves, span) = (Halves::default(), assignment.span);
    let mut target = assignment.target.rule.results.clone();
    if saves_target {
        target.iter_mut().for_each(|result| *result = halves.carry(cx, &mut medium, result, span));
        let Place { object, ty, content, .. } = *target_place(assignment);
        target[0] = Place::new(object, target[0].take(), ty, content).address();
    }
    match &assignment.store {
        Store::Custom(custom) if let Some(reference) = &custom.reference => {
            let value = halves.carry_reference(cx, &mut medium, assignment, custom);
            halves.restore.push(Stmt::Transfer(value[0].clone()));
            halves.restore.extend(perform(assignment, &target, &value));
            halves.restore.extend(reference.release.iter().cloned());
            halves.restore.push(Stmt::Transfer(value[0].clone()));
        }
        Store::Plain | Store::Custom(_) => {
            let results = assignment.value.rule.results.iter();
            let value: Vec<_> = results.map(|result| halves.carry(cx, &mut medium, result, span)).collect();
            halves.restore.extend(perform(assignment, &target, &value));
        }
    }
    halves
}

/// The frames of the run that saves and of the run that stores. Each leaves out what only the other needs.
pub fn split_frames(run: &Run, frames: &[Frame], saves_target: bool) -> [Vec<Frame>; 2] {
    let idle_when_saving = |frame: &Frame| !saves_target && frame.owner() == Owner::Target;
    let idle_when_storing =
        |frame: &Frame| frame.owner() == Owner::Value || saves_target && frame.owner() == Owner::Target;
    let mut saving: Vec<_> = frames.iter().filter(|frame| !idle_when_saving(frame)).cloned().collect();
    let mut storing: Vec<_> = frames.iter().filter(|frame| !idle_when_storing(frame)).cloned().collect();
    let is_free = !run.conflicts.is_ordered;
    frame::loops_mut(&mut saving).for_each(|frame| frame.is_independent = is_free);
    frame::loops_mut(&mut storing).for_each(|frame| frame.is_independent = is_free);
    [saving, storing]
}

impl Scheduler<'_, '_> {
    /// Computes everything inside the loop at `level` before storing any of it.
    pub(super) fn stage(&mut self, run: &Run, level: usize, purpose: Purpose, out: &mut Block) {
        let (assignment, span) = (run.assignment, run.assignment.span);
        let (outer, staged) =
            run.frames.split_at(if level == 0 { 0 } else { frame::position_of_loop(&run.frames, level) });
        let own = frame::own_values(&run.frames);
        let has_varying_size = matches!(&assignment.store, Store::Custom(custom) if custom.reference.is_some())
            && assignment.value.rule.results[1].any(&mut |node| matches!(node, Expr::Load(_)) || uses_any(node, &own));
        if !frame::is_rectangular(&run.frames) || has_varying_size {
            return self.stage_on_stack(run, out);
        }
        let saves_target = run.conflicts.list.iter().any(|conflict| conflict.owner == Owner::Target);
        let (indices, shape): (Vec<_>, Vec<_>) =
            frame::loops(staged).rev().map(|frame| (Expr::from(frame.index), frame.count.clone())).unzip();
        let medium = Medium::Buffers { shape: &shape, indices: [indices.clone(), indices], purpose, definitions: out };
        let Halves { save, restore, releases } = halves(self.cx, assignment, medium, saves_target);
        let [saving, storing] = split_frames(run, staged, saves_target);
        let mut both = frame::instantiate(self.cx, &saving, save, span);
        both.extend(frame::instantiate(self.cx, &storing, restore, span));
        let mut outer = outer.to_vec();
        frame::loops_mut(&mut outer).for_each(|frame| frame.is_independent = false);
        out.extend(frame::instantiate(self.cx, &outer, both, span).into_iter().chain(releases));
    }

    /// Pushes the target and the value of each iteration, then replays them in one flat loop.
    pub(super) fn stage_on_stack(&mut self, run: &Run, out: &mut Block) {
        let span = run.assignment.span;
        let stack = Stack::new(self.cx, (Purpose::Overlap(target_place(run.assignment).object), span), out);
        let Halves { mut save, restore, .. } = halves(self.cx, run.assignment, Medium::Stack(&stack), true);
        let count = self.cx.body.new_scalar(INDEX);
        out.push(store(count.clone(), Expr::ZERO));
        save.push(store(count.clone(), count.clone().load() + Expr::ONE));
        out.extend(frame::instantiate(self.cx, &run.frames, save, span));
        let replay = Stmt::counted(self.cx.new_index(), count.load(), restore, false, span);
        out.extend(self.cx.fresh(vec![replay]));
        stack.free(self.cx, out);
    }
}
