//! Assignments whose sides may overlap in a way that only their addresses tell.
//!
//! A read is safe if its bytes are apart from those stored. It is also safe if both move through memory upwards in
//! step, and the loops run so that the read leads, as in `memmove`. Only when neither holds is a temporary made.

use ir::array::Purpose;
use ir::*;

use super::Scheduler;
use super::assign::Run;
use super::frame;
use crate::analysis::Access;
use crate::context::all;
use crate::inspect::{is_affine, start_and_steps, target_place};

/// The most reads that are tested.
const MOST_TESTS: usize = 8;

/// The addresses that an access takes, as integers.
struct Sweep {
    start: Expr,
    /// For each loop, the outermost first.
    steps: Vec<Expr>,
    size: Expr,
    /// The first byte, and the one after the last.
    low: Expr,
    high: Expr,
}

impl Scheduler<'_, '_> {
    pub(super) fn test_overlap(&mut self, run: &Run, out: &mut Block) -> bool {
        let conflicts = run.conflicts.list.iter().filter(|it| !it.dependence.is_aligned());
        let is_hopeless = |it: &super::conflict::Conflict| {
            let store = run.conflicts.store.element.as_ref().filter(|_| it.dependence.is_same_array);
            let shifts =
                store.zip(it.read.element.as_ref()).map(|(one, other)| one.subscripts.iter().zip(&other.subscripts));
            // Where the subscripts hold no symbol, the analysis has already seen all that a test would.
            shifts.is_some_and(|mut shifts| {
                shifts.all(|(one, other)| (one.clone() - other.clone()).without_indices().terms.is_empty())
            })
        };
        if self.cx.options.for_size || conflicts.clone().count() > MOST_TESTS || conflicts.clone().all(is_hopeless) {
            return false;
        }
        let mut tests = Vec::new();
        let Some(stored) = self.sweep(run, &run.conflicts.store, &mut tests) else { return false };
        let Some(reads) = conflicts.map(|it| self.sweep(run, &it.read, &mut tests)).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let counts: Vec<_> = frame::loops(&run.frames).map(|frame| frame.count.clone()).collect();
        let rises = self.cx.hold(stored.rises(&counts), &mut tests);
        let is_safe = |lead: Relation| all(reads.iter().map(|read| read.is_safe(&stored, &rises, lead)));

        let mut fallback = Vec::new();
        self.stage(run, 0, Purpose::PossibleOverlap(target_place(run.assignment).object), &mut fallback);
        if run.conflicts.list.iter().any(|it| it.dependence.is_same_array && !it.dependence.is_aligned()) {
            let mut reversed = run.frames.clone();
            frame::loops_mut(&mut reversed).for_each(|frame| frame.is_reversed = true);
            fallback =
                vec![Stmt::If(is_safe(Relation::LessEqual), self.direct_run(run.assignment, &reversed), fallback)];
        }
        out.append(&mut tests);
        out.push(Stmt::If(is_safe(Relation::GreaterEqual), self.direct_run(run.assignment, &run.frames), fallback));
        true
    }

    /// `None` unless the access is affine in the run's loops, and can be worked out before them.
    fn sweep(&mut self, run: &Run, access: &Access, out: &mut Block) -> Option<Sweep> {
        let indices: Vec<_> = frame::loops(&run.frames).map(|frame| frame.index).collect();
        let address = frame::closed_form(&run.frames, &Expr::Address(access.place.clone()?))?;
        let is_known = is_affine(&address, &indices);
        let (Expr::Address(place), true) = (&address, is_known && access.counts.len() == indices.len()) else {
            return None;
        };
        let size = Expr::Int(access.element.as_ref()?.size?, INDEX);
        let (start, mut steps) = start_and_steps(place, &indices);
        let start = self.cx.hold(self.cx.body.convert(Conversion::Bits, INDEX, start), out);
        self.cx.hold_all(&mut steps, out);
        let (mut low, mut high) = (start.clone(), start.clone() + size.clone());
        for (step, frame) in steps.iter().zip(frame::loops(&run.frames)) {
            let span = self.cx.hold(step.clone() * (frame.count.clone() - Expr::ONE), out);
            (low, high) = (low + span.clone().min(Expr::ZERO), high + span.max(Expr::ZERO));
        }
        Some(Sweep { start, steps, size, low: self.cx.hold(low, out), high: self.cx.hold(high, out) })
    }
}

impl Sweep {
    /// Whether each iteration lies wholly above the one before.
    fn rises(&self, counts: &[Expr]) -> Expr {
        let mut covered = self.size.clone();
        all(self.steps.iter().zip(counts).rev().map(|(step, count)| {
            let clears = covered.clone().compare(Relation::LessEqual, step.clone());
            covered = covered.take() + step.clone() * (count.clone() - Expr::ONE);
            clears
        }))
    }

    /// `lead` is how this read's start must compare with the store's, if the two move in step.
    fn is_safe(&self, store: &Sweep, rises: &Expr, lead: Relation) -> Expr {
        let is_below = |one: &Sweep, other: &Sweep| one.high.clone().compare(Relation::LessEqual, other.low.clone());
        let pairs = self.steps.iter().zip(&store.steps).chain([(&self.size, &store.size)]);
        let is_in_step = all(pairs.map(|(one, other)| one.clone().equals(other.clone())));
        let leads = rises.clone().and(self.start.clone().compare(lead, store.start.clone()));
        let is_identical = self.start.clone().equals(store.start.clone());
        is_below(self, store).or(is_below(store, self)).or(is_in_step.and(leads.or(is_identical)))
    }
}
