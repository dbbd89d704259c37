//! Assignments in which each element needs only itself and a partner: reversals and transpositions.
//!
//! Half of the iterations are run, and each computes both partners before it stores either.

use ir::array::Purpose;
use ir::*;

use super::Scheduler;
use super::assign::{Run, perform};
use super::frame::{self, Frame, LoopFrame, Owner};
use crate::RemarkKind;
use crate::analysis::{Atom, Linear};
use crate::context::store;
use crate::inspect::target_place;

#[derive(Clone, Copy)]
enum Mirror {
    /// The partner is as far from the other end of the loop at this level.
    Reverse(usize),
    /// The partner has the indices of these two levels exchanged.
    Transpose(usize, usize),
}

impl Mirror {
    /// The partner's value of an atom.
    fn map(self, atom: Atom, counts: &[Option<Linear>]) -> Linear {
        match (self, atom) {
            (Mirror::Reverse(level), Atom::Index(it)) if it as usize == level => {
                counts[level].clone().unwrap_or_default() - 1.into() - atom.into()
            }
            (Mirror::Transpose(outer, inner), Atom::Index(it)) if it as usize == outer => {
                Atom::Index(inner as u32).into()
            }
            (Mirror::Transpose(outer, inner), Atom::Index(it)) if it as usize == inner => {
                Atom::Index(outer as u32).into()
            }
            _ => atom.into(),
        }
    }

    fn explains(self, run: &Run) -> bool {
        let store = &run.conflicts.store;
        let Some(stored) = &store.element else { return false };
        let partner: Vec<_> =
            stored.subscripts.iter().map(|it| it.substitute(|atom| self.map(atom, &store.counts))).collect();
        store.counts.iter().all(Option::is_some)
            && stored.subscripts.iter().all(Linear::is_affine)
            && stored.offset.depth() == 0
            && run.conflicts.list.iter().all(|conflict| {
                let is_whole = conflict.read.counts.len() == store.counts.len() && conflict.dependence.is_same_array;
                let is_partner = conflict.read.element.as_ref().is_some_and(|read| read.subscripts == partner);
                is_whole && (conflict.dependence.is_aligned() || is_partner)
            })
    }
}

impl Scheduler<'_, '_> {
    pub(super) fn mirror(&mut self, run: &Run, out: &mut Block) -> bool {
        let loops: Vec<_> = frame::loops(&run.frames).cloned().collect();
        let levels = 0..loops.len();
        let transpositions =
            levels.clone().flat_map(|inner| (0..inner).map(move |outer| Mirror::Transpose(outer, inner)));
        let Some(mirror) = levels.map(Mirror::Reverse).chain(transpositions).find(|it| it.explains(run)) else {
            return false;
        };
        let is_record = matches!(target_place(run.assignment).ty, Ty::Record(_));
        if is_record || run.frames.iter().any(|frame| matches!(frame, Frame::Guard(_))) {
            return false;
        }
        let (object, span) = (target_place(run.assignment).object, run.assignment.span);
        let message =
            format!("the elements of {} are assigned in pairs, so it needs no temporary", self.cx.describe(object));
        self.cx.remark(span, RemarkKind::InPlace, message);
        let pairs = self.pairs(run, &loops, mirror);
        match mirror {
            Mirror::Transpose(outer, inner) if loops[outer].count != loops[inner].count => {
                let mut oblong = Vec::new();
                self.stage(run, 0, Purpose::PossibleOverlap(object), &mut oblong);
                out.push(Stmt::If(loops[outer].count.clone().equals(loops[inner].count.clone()), pairs, oblong));
            }
            Mirror::Reverse(_) | Mirror::Transpose(..) => out.extend(pairs),
        }
        true
    }

    fn pairs(&mut self, run: &Run, loops: &[LoopFrame], mirror: Mirror) -> Block {
        let (assignment, span) = (run.assignment, run.assignment.span);
        let indices: Vec<_> = loops.iter().map(|_| self.cx.new_index()).collect();
        let own = crate::context::values(&indices);
        let (mut partner, mut counts) = (own.clone(), loops.iter().map(|it| it.count.clone()).collect::<Vec<_>>());
        match mirror {
            Mirror::Reverse(level) => {
                partner[level] = counts[level].clone() - Expr::ONE - own[level].clone();
                counts[level] = (counts[level].take() + Expr::ONE).divide(Expr::index(2));
            }
            Mirror::Transpose(outer, inner) => {
                partner.swap(outer, inner);
                counts[inner] = own[outer].clone() + Expr::ONE;
            }
        }
        let at = |indices: Vec<Expr>| {
            let mut indices = indices.into_iter();
            let bind = |frame: &Frame| match frame.as_loop().and_then(|it| Some(Stmt::Let(it.index, indices.next()?))) {
                Some(binding) => Frame::scope(Owner::Control, vec![binding], Vec::new()),
                None => frame.clone(),
            };
            run.frames.iter().map(bind).collect::<Vec<_>>()
        };
        let (own, partner) = (at(own), at(partner));
        let (target, value) = (&assignment.target.rule.results, &assignment.value.rule.results);
        let waiting = self.cx.body.new_scalar(target_place(assignment).ty);
        let mut block = frame::instantiate(self.cx, &own, vec![store(waiting.clone(), value[0].clone())], span);
        block.extend(self.direct_run(assignment, &partner));
        let storing: Vec<_> = own.into_iter().filter(|frame| frame.owner() != Owner::Value).collect();
        block.extend(frame::instantiate(self.cx, &storing, perform(assignment, target, &[waiting.load()]), span));
        indices
            .into_iter()
            .zip(counts)
            .rev()
            .fold(block, |block, (index, count)| vec![Stmt::counted(index, count, block, false, span)])
    }
}
