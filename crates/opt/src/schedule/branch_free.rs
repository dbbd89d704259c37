//! WHERE without branches: every element is computed, and the mask chooses between it and the old one.
//!
//! That vectorises on any processor, and lets fused statements pass values in registers. It is done only where nothing
//! can go wrong for an element that the mask excludes. The arrays of a WHERE conform, so each has that element.

use ir::array::Store;
use ir::*;

use super::Scheduler;
use super::assign::Run;
use super::frame::{self, Frame, Surroundings};
use crate::context::store;
use crate::inspect::{cost, has_load, target_place};

/// The most that an element may cost, if it is computed where it is not wanted.
const AFFORDABLE: u32 = 100;

impl Scheduler<'_, '_> {
    pub(super) fn branch_free_run(&mut self, run: &mut Run, around: &Surroundings) -> Option<Block> {
        let (assignment, target) = (run.assignment, target_place(run.assignment));
        if !matches!(assignment.store, Store::Plain) || !frame::loops(&run.frames).all(|frame| frame.is_independent) {
            return None;
        }
        let choices = [assignment.value.rule.results[0].clone(), target.clone().load()];
        let holds = self.lift_masks(&mut run.frames, around, &choices)?;
        let [new, old] = choices;
        Some(frame::instantiate(
            self.cx,
            &run.frames,
            vec![store(target.clone(), holds.select(new, old))],
            assignment.span,
        ))
    }

    /// Takes the guards of a WHERE out of `frames` and returns their conjunction, if what they guard is harmless.
    pub(super) fn lift_masks(&self, frames: &mut Vec<Frame>, around: &Surroundings, results: &[Expr]) -> Option<Expr> {
        let options = self.cx.options;
        if around.inner.is_empty() || options.level < 2 || options.traps {
            return None;
        }
        let start = frames.iter().rposition(|frame| frame.as_loop().is_some())? + 1;
        let (mut exprs, mut loaded): (Vec<&Expr>, Vec<ValueId>) = (results.iter().collect(), Vec::new());
        for frame in &frames[start..] {
            match frame {
                Frame::Guard(condition) => exprs.push(condition),
                Frame::Scope { enter, leave, .. } => {
                    for stmt in enter.iter().chain(leave).filter(|stmt| !matches!(stmt, Stmt::Source(_))) {
                        let Stmt::Let(value, expr) = stmt else { return None };
                        exprs.push(expr);
                        if has_load(expr) || crate::inspect::uses_any(expr, &loaded) {
                            loaded.push(*value);
                        }
                    }
                }
                Frame::Loop(_) => unreachable!("the last loop comes before"),
            }
        }
        let body = &self.cx.body;
        let total: u32 = exprs.iter().map(|expr| cost(body, Part::Expr(expr))).sum();
        if total > AFFORDABLE || exprs.iter().any(|expr| expr.any(&mut |node| !is_harmless(body, node, &loaded))) {
            return None;
        }
        let guards = frames.extract_if(start.., |frame| matches!(frame, Frame::Guard(_)));
        let conditions =
            guards.filter_map(|frame| if let Frame::Guard(condition) = frame { Some(condition) } else { None });
        // An inner mask may have no value where an outer one is false, so this is a choice and not an `And`.
        conditions.reduce(|outer, inner| outer.select(inner, Expr::bool(false)))
    }
}

/// `loaded` are the values that come from memory, and so might be anything where the mask is false.
fn is_harmless(body: &Body, node: &Expr, loaded: &[ValueId]) -> bool {
    match node {
        Expr::Load(place) => {
            let mut is_regular = place.content == Content::Data && !place.indices.is_empty();
            place.operands(&mut |operand| {
                is_regular &= !has_load(operand) && !crate::inspect::uses_any(operand, loaded)
            });
            is_regular && matches!(place.ty, Ty::Bool | Ty::Int(..=8) | Ty::Real(..=8) | Ty::Complex(..=8))
        }
        Expr::Binary(Binary::Divide | Binary::Remainder, operands) if matches!(body.type_of(node), Ty::Int(_)) => {
            operands[1].as_int().is_some_and(|divisor| divisor > 0)
        }
        Expr::Binary(Binary::IntegerPower, operands) => operands[1].as_int().is_some(),
        Expr::Math(..) => matches!(body.type_of(node), Ty::Real(..=8)),
        _ => true,
    }
}
