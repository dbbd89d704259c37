//! Where a construct may stand, and what it may hold (OpenMP 5.2, 17.1).

use hir::openmp::{Cancelled, Flags, Kind};
use hir::visit::walk_block;
use hir::{Assignment, Block, ExprKind, StmtKind};
use rustc_hash::FxHashSet;
use source::{Diagnostic, Span};
use syntax::ast::openmp::{Directive, Leaf};

use super::Frame;
use crate::checker::{Checked, Checker};

/// Whether `inner` is barred from a region of `outer` with no `parallel` between them.
fn is_barred_closely(inner: Leaf, outer: Leaf) -> bool {
    use Leaf::*;
    let is_partial = matches!(outer, Do | Sections | Single | Workshare | Loop | Task | Taskloop);
    match inner {
        Do | Sections | Single | Workshare | Scope | Barrier => {
            is_partial || matches!(outer, Critical | Ordered | Masked)
        }
        Masked => is_partial,
        Ordered => matches!(outer, Critical | Ordered | Loop | Task | Taskloop),
        _ => false,
    }
}

/// Whether `inner` is barred from standing directly in `outer`.
fn is_barred_strictly(inner: Leaf, directive: &Directive, outer: &Frame) -> bool {
    use Leaf::*;
    match (inner, outer.leaf) {
        _ if outer.construct.flags.contains(Flags::SIMD) => {
            !matches!(inner, Simd | Loop | Atomic | Scan) && directive.clause("simd").is_none()
        }
        (Teams, outer) => outer != Target,
        (Distribute, outer) => outer != Teams,
        (_, Teams) => !matches!(inner, Parallel | Loop | Atomic),
        (_, Loop) => !matches!(inner, Parallel | Loop | Simd | Atomic),
        _ => false,
    }
}

impl Checker<'_> {
    fn misplaced(&mut self, frame: &Frame, outer: usize, fault: &str) -> Checked<()> {
        let outer = &self.body.openmp[outer];
        let message = format!("`{}` cannot stand in {fault}`{}`", frame.leaf.spelling(), outer.leaf.spelling());
        Err(self.report(Diagnostic::error(frame.span, message).secondary(outer.span, "the enclosing construct")))
    }

    pub(super) fn check_nesting(&mut self, frame: &Frame, directive: &Directive) -> Checked<()> {
        let (frames, kind) = (&self.body.openmp, &frame.construct.kind);
        let close =
            frames.iter().rposition(|it| matches!(it.leaf, Leaf::Parallel | Leaf::Target)).map_or(0, |at| at + 1);
        if let Some(outer) = (close..frames.len()).rfind(|&at| is_barred_closely(frame.leaf, frames[at].leaf)) {
            return self.misplaced(frame, outer, "");
        }
        if frames.last().is_some_and(|outer| is_barred_strictly(frame.leaf, directive, outer)) {
            return self.misplaced(frame, frames.len() - 1, "");
        }
        match kind {
            Kind::Critical(_) if let Some(outer) = frames.iter().position(|outer| outer.construct.kind == *kind) => {
                self.misplaced(frame, outer, "another of the same name, as it would wait for ever for that ")
            }
            Kind::Ordered if directive.clause("simd").is_none() || directive.clause("threads").is_some() => {
                match frames.iter().rposition(|outer| matches!(outer.leaf, Leaf::Do | Leaf::Parallel)) {
                    Some(outer) if !frames[outer].construct.flags.contains(Flags::ORDERED) => {
                        self.misplaced(frame, outer, "anything but a loop with a plain `ordered` clause, unlike this ")
                    }
                    _ => Ok(()),
                }
            }
            Kind::Cancel(cancelled) | Kind::CancellationPoint(cancelled) => self.check_cancel(frame, *cancelled),
            Kind::ScanInput if !frames.last().is_some_and(|outer| outer.construct.flags.contains(Flags::SERIAL)) => {
                bail!(self, frame.span, "`scan` belongs in a loop with an `inscan` reduction")
            }
            _ => Ok(()),
        }
    }

    fn check_cancel(&mut self, frame: &Frame, cancelled: Cancelled) -> Checked<()> {
        let Some(outer) = self.body.openmp.last_mut() else {
            bail!(self, frame.span, "`{}` must be inside the construct that it names", frame.leaf.spelling())
        };
        let is_named = match cancelled {
            Cancelled::Parallel => outer.leaf == Leaf::Parallel,
            Cancelled::Do => outer.leaf == Leaf::Do,
            Cancelled::Sections => outer.leaf == Leaf::Sections,
            Cancelled::Taskgroup => matches!(outer.leaf, Leaf::Task | Leaf::Taskloop),
        };
        outer.construct.flags |= Flags::CANCELLABLE;
        let is_barred = outer.construct.flags.intersects(Flags::NO_WAIT | Flags::ORDERED | Flags::DOACROSS);
        let outer = self.body.openmp.len() - 1;
        match (is_named, is_barred && frame.leaf == Leaf::Cancel) {
            (false, _) => self.misplaced(frame, outer, "a construct that it does not name, such as this "),
            (true, true) => self.misplaced(frame, outer, "a construct with `nowait` or `ordered`, such as this "),
            (true, false) => Ok(()),
        }
    }

    /// No jump leaves the block. That none enters it is checked with the labels.
    pub(super) fn check_structured(&mut self, block: &Block, directive: Span) -> Checked<()> {
        let (mut labels, mut leaving) = (FxHashSet::default(), Vec::new());
        walk_block(block, &mut |stmt| {
            if let StmtKind::Label(label) = stmt.kind {
                labels.insert(label);
            }
        });
        walk_block(block, &mut |stmt| {
            stmt.for_each_jump(&mut |label| leaving.extend((!labels.contains(&label)).then_some(stmt.span)));
            leaving.extend(matches!(stmt.kind, StmtKind::Return(_)).then_some(stmt.span));
        });
        self.each(leaving, |this, span| {
            let error =
                Diagnostic::error(span, "this leaves an OpenMP construct, or one of the loops that it shares out");
            Err::<(), _>(this.report(error.secondary(directive, "the construct starts here")))
        })?;
        Ok(())
    }

    pub(super) fn check_target(&mut self, frame: &Frame) -> Checked<()> {
        let block = &frame.construct.block;
        match block.iter().find(|stmt| stmt.as_openmp().is_some_and(|inner| inner.kind == Kind::Teams)) {
            Some(teams) if block.len() > 1 => {
                let error = Diagnostic::error(teams.span, "`teams` must be all that its `target` holds");
                Err(self.report(error.secondary(frame.span, "the enclosing construct")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_workshare(&mut self, block: &Block) -> Checked<()> {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Assign(assignment) if !matches!(**assignment, Assignment::Pointer { .. }) => {}
                StmtKind::OpenMp(inner) if matches!(inner.kind, Kind::Atomic(_) | Kind::Parallel(_)) => continue,
                StmtKind::OpenMp(inner) if matches!(inner.kind, Kind::Critical(_)) => {
                    self.check_workshare(&inner.block)?
                }
                _ => bail!(self, stmt.span, "`workshare` holds only assignments, `atomic`, `critical` and `parallel`"),
            }
            let mut calls = Vec::new();
            stmt.for_each_expr(&mut |expr| {
                expr.walk(&mut |part| {
                    if let ExprKind::Call(call) = &part.kind {
                        calls.push((&self.program.procedures[call.interface], part.span));
                    }
                });
            });
            if let Some(&(_, span)) = calls.iter().find(|(callee, _)| !callee.is_elemental || !callee.is_pure) {
                bail!(self, span, "a function in `workshare` must be pure and elemental");
            }
        }
        Ok(())
    }
}
