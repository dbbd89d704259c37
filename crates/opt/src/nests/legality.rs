//! Whether the iterations of a loop may be interleaved.

use ir::*;

use super::scalars::Scalars;
use super::shape::{Nest, Piece};
use crate::RemarkKind;
use crate::analysis::{Access, Dependence, Survey, Symbols, Touch, dependence};
use crate::context::Context;
use crate::rules::{accessed_places, has_loop, values_defined_by};

/// The most loads and stores in a loop that is analysed.
const MOST_ACCESSES: usize = 300;

/// The definitions of the values that are known before the loop in hand.
pub struct Analyser(Symbols);

/// Leave to interleave the iterations of a loop.
pub struct Plan {
    /// The scalars that each iteration needs a copy of.
    pub private: Vec<Place>,
    /// Its iterations share nothing else that they store.
    pub is_parallel: bool,
}

/// What one iteration may hand to another.
pub struct Obstacle(Option<ObjectId>);

impl Obstacle {
    pub fn report(self, cx: &mut Context, nest: &Nest, change: &str) {
        if let Some(object) = self.0.filter(|&object| !cx.body.objects[object].name.is_empty()) {
            let message = format!(
                "this loop is not {change}: its iterations may depend on each other through {}",
                cx.describe(object)
            );
            cx.remark(nest.span(), RemarkKind::Hindered, message);
        }
    }
}

impl Analyser {
    pub fn new(cx: &Context) -> Analyser {
        Analyser(Symbols::new(cx.options.wraps))
    }

    /// Takes note of a statement that the walk goes past or into.
    pub fn pass(&mut self, cx: &Context, stmt: &Stmt) {
        self.0.pass(&cx.body, stmt);
    }

    /// A dependence between iterations is harmless only within a sole inner loop, and only if it goes the same way in
    /// both loops.
    pub fn plan(&mut self, body: &Body, nest: &Nest) -> Result<Plan, Obstacle> {
        let mut structure = nest.pieces.iter().filter(|piece| match piece {
            Piece::Uniform(_) => false,
            Piece::Leaf(block) => has_loop(block),
            Piece::Loop(..) | Piece::If(..) => true,
        });
        let is_flat = |inner: &[Piece]| {
            inner
                .iter()
                .all(|it| matches!(it, Piece::Uniform(_)) || matches!(it, Piece::Leaf(block) if !has_loop(block)))
        };
        let has_sole_loop =
            matches!((structure.next(), structure.next()), (Some(Piece::Loop(_, inner)), None) if is_flat(inner));
        let private = unshared(body, nest.outer, Scalars::of_pieces(&nest.pieces).private());
        let mut is_parallel = true;
        self.each_carried(body, nest.outer, &private, if has_sole_loop { 2 } else { 1 }, |dependence| {
            is_parallel = false;
            matches!(dependence.levels[..], [outer, inner] if !(outer.later && inner.earlier || outer.earlier && inner.later))
        })?;
        Ok(Plan { private, is_parallel })
    }

    /// Whether an innermost loop meets the terms of [`Loop::is_independent`].
    pub fn is_independent(&mut self, body: &Body, counted: &Loop) -> bool {
        let mut private = unshared(body, counted, Scalars::of_block(&counted.body).private());
        private.retain(|place| matches!(place.base, Expr::Slot(_)));
        self.each_carried(body, counted, &private, 1, |_| false).is_ok()
    }

    /// Marks the innermost loops of `block` that are independent, which spares LLVM tests that it may give up on.
    pub fn mark_independent(&mut self, cx: &Context, block: &mut Block) {
        for stmt in block {
            if let Stmt::Loop(counted) = stmt
                && !has_loop(&counted.body)
            {
                counted.is_independent = self.is_independent(&cx.body, counted);
            }
            self.pass(cx, stmt);
            stmt.blocks_mut(&mut |inner| self.mark_independent(cx, inner));
        }
    }

    /// Asks of each dependence between different iterations, over at most `levels` loops, whether it is harmless.
    fn each_carried(
        &mut self,
        body: &Body,
        counted: &Loop,
        private: &[Place],
        levels: usize,
        mut is_harmless: impl FnMut(&Dependence) -> bool,
    ) -> Result<(), Obstacle> {
        self.0.forget_memory();
        let mut survey = Survey::new(body, &mut self.0);
        survey.counted_loop(counted);
        let accesses: Vec<_> = survey.accesses.iter().filter(|access| !access.counts.is_empty()).collect();
        if accesses.len() > MOST_ACCESSES {
            return Err(Obstacle(None));
        }
        let is_private = |access: &Access| private.iter().any(|place| Touch::of(place) == access.touch);
        for write in accesses.iter().filter(|access| access.is_write) {
            for other in accesses.iter().filter(|other| !(other.touch == write.touch && is_private(write))) {
                let found = dependence(body, write, other, levels.min(write.counts.len()).min(other.counts.len()));
                if found.is_some_and(|found| !found.levels[0].is_aligned() && !is_harmless(&found)) {
                    return Err(Obstacle(write.touch.object()));
                }
            }
        }
        Ok(())
    }
}

/// Those of `scalars` that stay at one address, and that nothing else in the loop may overlap.
fn unshared(body: &Body, counted: &Loop, mut scalars: Vec<Place>) -> Vec<Place> {
    for stmt in &counted.body {
        let own = values_defined_by(stmt);
        scalars.retain(|scalar| !crate::rules::uses_one_of(&scalar.base, &own));
        accessed_places(stmt, &mut |place| {
            scalars.retain(|scalar| scalar == place || !body.may_overlap(scalar, place))
        });
    }
    scalars
}
