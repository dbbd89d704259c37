//! What a load may find changed, if it is moved across some code.

use ir::*;
use rustc_hash::FxHashSet;

use super::{Touch, all_touches};

pub struct Writes(FxHashSet<Touch>);

impl Writes {
    pub fn of(block: &[Stmt]) -> Writes {
        let mut writes = FxHashSet::default();
        for stmt in block {
            all_touches(stmt, &mut |touch, is_write| writes.extend(is_write.then_some(touch)));
        }
        Writes(writes)
    }

    pub fn may_change(&self, body: &Body, place: &Place) -> bool {
        place.content == Content::Volatile || self.0.iter().any(|write| write.meets(Touch::of(place), body))
    }

    /// Whether `expr` loads anything that may change.
    pub fn may_affect(&self, body: &Body, expr: &Expr) -> bool {
        expr.any(&mut |node| matches!(node, Expr::Load(place) if self.may_change(body, place)))
    }
}
