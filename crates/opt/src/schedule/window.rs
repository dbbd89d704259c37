//! Assignments whose stores have to wait only a few columns: stencils, and circular shifts of whole columns.
//!
//! Each column or plane is computed into a ring, and stored once nothing still reads what it replaces.

use ir::array::Purpose;
use ir::*;

use super::Scheduler;
use super::assign::Run;
use super::frame::{self, Frame, LoopFrame};
use super::stage::{Halves, Medium, halves, split_frames};
use crate::analysis::{Atom, Linear};
use crate::context::store;
use crate::inspect::{substituted, target_place};

/// The elements of an innermost loop that are computed at a time, so that it can still be vectorised.
const STRIP: i64 = 512;
/// The most columns or planes that a store may wait.
const LONGEST_DELAY: i128 = 16;

/// A run cut into parts, each of which is stored `delay` steps after it is computed.
struct Ring {
    /// Around the loop of steps.
    outer: Vec<Frame>,
    parts: Expr,
    delay: i64,
    /// The number of the part that `frames` walk.
    part: ValueId,
    frames: Vec<Frame>,
    /// The most that a loop of `frames` counts, if that is not its count.
    longest: Option<Expr>,
    /// The last statements of each step.
    advance: Block,
}

impl Scheduler<'_, '_> {
    /// For reads that are at most `reach` iterations of the loop at `level` behind the stores.
    pub(super) fn roll(&mut self, run: &Run, level: usize, reach: i128, out: &mut Block) -> bool {
        let (outer, staged) = run.frames.split_at(frame::position_of_loop(&run.frames, level));
        let LoopFrame { index, count, .. } = staged[0].as_loop().expect("an obstacle with a reach is a loop").clone();
        let is_innermost = frame::loops(staged).count() == 1;
        let (unit, delay, farthest) =
            if is_innermost { (STRIP, 1, STRIP.into()) } else { (1, reach as i64, LONGEST_DELAY) };
        if reach > farthest || count.as_int().is_some_and(|count| count <= ((delay + 1) * unit).into()) {
            return false;
        }
        let (part, within) = (self.cx.new_index(), self.cx.new_index());
        let parts = self.cx.hold((count.clone() + Expr::index(unit - 1)).divide(Expr::index(unit)), out);
        let start = Expr::from(part) * Expr::index(unit);
        let longest = is_innermost.then_some(Expr::index(unit));
        let mut frames = match &longest {
            Some(longest) => {
                let length = (count - start.clone()).min(longest.clone());
                vec![Frame::counted(within, length), Frame::binding(index, start + within.into())]
            }
            None => vec![Frame::binding(index, start)],
        };
        frames.extend_from_slice(&staged[1..]);
        self.ring(run, Ring { outer: outer.to_vec(), parts, delay, part, frames, longest, advance: Vec::new() }, out);
        true
    }

    /// For a value whose column `j` is made from column `j + s` of the target, circularly. Going round each cycle of
    /// that shift backwards, a column is last read by the next one to be computed.
    pub(super) fn rotate(&mut self, run: &Run, out: &mut Block) -> bool {
        let (outer, staged) = run.frames.split_at(frame::position_of_loop(&run.frames, 0));
        let Some(shift) = self.rotation(run).filter(|_| frame::loops(staged).count() > 1) else { return false };
        let LoopFrame { index, count, .. } = staged[0].as_loop().expect("a rotation is of a loop").clone();
        let shift = self.cx.hold(shift, out);
        let part = self.cx.new_index();
        // The columns of even and of odd parts, and the one that began the cycle.
        let [even, odd, leader] = [(); 3].map(|()| self.cx.body.new_scalar(INDEX));
        out.extend([&even, &odd, &leader].map(|place| store(place.clone(), Expr::ZERO)));
        let is_even = |number: ValueId| Expr::from(number).binary(Binary::And, Expr::ONE).equals(Expr::ZERO);
        let column = is_even(part).select(even.clone().load(), odd.clone().load());

        let mut advance = Vec::new();
        let next =
            self.cx.hold((column.clone() + count.clone() - shift).binary(Binary::Wrap, count.clone()), &mut advance);
        let is_closed = self.cx.hold(next.clone().equals(leader.clone().load()), &mut advance);
        let next = self.cx.hold(is_closed.clone().select(next.clone() + Expr::ONE, next), &mut advance);
        advance.push(Stmt::If(is_closed, vec![store(leader, next.clone())], Vec::new()));
        advance.push(Stmt::If(is_even(part), vec![store(odd, next.clone())], vec![store(even, next)]));
        let frames = [&[Frame::binding(index, column)], &staged[1..]].concat();
        self.ring(
            run,
            Ring { outer: outer.to_vec(), parts: count, delay: 1, part, frames, longest: None, advance },
            out,
        );
        true
    }

    /// The circular shift along the outermost loop, if every read of the target has that one or none.
    fn rotation(&self, run: &Run) -> Option<Expr> {
        let store = &run.conflicts.store;
        let (stored, count) = (store.element.as_ref()?, store.counts.first()?.as_ref()?);
        let start = |subscript: &Linear| subscript.clone() - Atom::Index(0).into();
        let dimension = stored.subscripts.iter().position(|subscript| start(subscript).depth() == 0)?;
        let mut shifted =
            run.conflicts.list.iter().filter(|it| !it.dependence.levels.first().is_some_and(|it| it.is_aligned()));
        let form = |conflict: &super::conflict::Conflict| {
            let read = conflict.read.element.as_ref().filter(|_| conflict.dependence.is_same_array)?;
            Some(read.subscripts[dimension].clone() - start(&stored.subscripts[dimension]))
        };
        let first = shifted.next()?;
        let rotation = form(first).filter(|form| self.symbols.is_rotation(form, count))?;
        shifted.all(|other| form(other).as_ref() == Some(&rotation)).then_some(())?;
        let subscript = |place: &Place| place.indices[dimension].index.clone();
        let distance = frame::closed_form(
            &run.frames,
            &(subscript(first.read.place.as_ref()?) - subscript(store.place.as_ref()?)),
        )?;
        let indices: Vec<_> = frame::loops(&run.frames).map(|frame| frame.index).collect();
        Some(substituted(&distance, &indices, &vec![Expr::ZERO; indices.len()]))
    }

    fn ring(&mut self, run: &Run, ring: Ring, out: &mut Block) {
        let Ring { mut outer, parts, delay, part, frames, longest, mut advance } = ring;
        let extent = |frame: &LoopFrame| longest.clone().unwrap_or(frame.count.clone());
        let (mut indices, mut shape): (Vec<_>, Vec<_>) =
            frame::loops(&frames).rev().map(|it| (Expr::from(it.index), extent(it))).unzip();
        indices.push(Expr::from(part).binary(Binary::Remainder, Expr::index(delay + 1)));
        shape.push(Expr::index(delay + 1));
        let purpose = Purpose::Window(target_place(run.assignment).object);
        let medium = Medium::Buffers { shape: &shape, indices: [indices.clone(), indices], purpose, definitions: out };
        let Halves { save, restore, releases } = halves(self.cx, run.assignment, medium, false);

        let (step, span) = (self.cx.new_index(), run.assignment.span);
        let [mut saving, mut storing] = split_frames(run, &frames, false);
        saving.splice(..0, [Frame::Guard(Expr::from(step).less(parts.clone())), Frame::binding(part, step.into())]);
        let waited = Expr::from(step) - Expr::index(delay);
        storing.splice(..0, [Frame::Guard(Expr::index(-1).less(waited.clone())), Frame::binding(part, waited)]);
        let mut body = frame::instantiate(self.cx, &saving, save, span);
        body.extend(frame::instantiate(self.cx, &storing, restore, span));
        advance.insert(0, Stmt::Let(part, step.into()));
        body.append(&mut advance);
        outer.push(Frame::counted(step, parts + Expr::index(delay)));
        frame::loops_mut(&mut outer).for_each(|frame| frame.is_independent = false);
        out.extend(frame::instantiate(self.cx, &outer, body, span).into_iter().chain(releases));
    }
}
