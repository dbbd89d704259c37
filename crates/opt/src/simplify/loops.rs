//! Loops: what stays known throughout one, and what can be computed before it.

use ir::*;
use rustc_hash::FxHashSet;

use super::Simplifier;
use crate::analysis::Touch;
use crate::inspect::{is_speculable, uses_one_of, values_defined_by};

/// Each trial may be repeated, so their nesting is limited.
const DEEPEST_TRIAL: u32 = 3;

impl Simplifier<'_, '_> {
    pub(super) fn counted_loop(&mut self, mut counted: Loop, out: &mut Block) {
        self.expr(&mut counted.count, out);
        counted.count = self.cx.hold(counted.count.take(), out);
        if counted.count.as_int().is_some_and(|count| count <= 0) {
            return self.discard(&counted.body);
        }
        let was_reachable = self.is_reachable;
        let outer_start = std::mem::replace(&mut self.loop_start, self.known.now());
        let writes = self.repeated(&mut counted.body);
        (self.loop_start, self.is_reachable) = (outer_start, was_reachable);
        self.hoist(&mut counted.body, FxHashSet::from_iter([counted.index]), &writes, out);
        out.push(Stmt::Loop(Box::new(counted)));
    }

    pub(super) fn forever(&mut self, mut body: Block, out: &mut Block) {
        let mut from_outside = 0;
        let mut own = Vec::new();
        walk_block(&body, &mut |stmt| {
            if let Stmt::Label(label) = stmt {
                from_outside += self.labels[*label].unseen + u32::from(self.labels[*label].seen.is_some());
                own.push(*label);
            }
        });
        walk_block(&body, &mut |stmt| stmt.targets(&mut |label| from_outside -= u32::from(own.contains(&label))));
        if from_outside > 0 {
            self.forget_all();
            self.is_reachable = true;
        }
        let writes = self.repeated(&mut body);
        if from_outside == 0 {
            self.hoist(&mut body, FxHashSet::default(), &writes, out);
        }
        self.is_reachable = false;
        out.push(Stmt::Forever(body));
    }

    /// Simplifies a block that runs any number of times, and returns what it writes.
    ///
    /// An assignment to an allocatable array seldom reallocates it. So the block is first tried on the assumption that
    /// none does, which stands if under it every reallocation that would break it turns out to be needless.
    fn repeated(&mut self, block: &mut Block) -> Vec<Touch> {
        let all_writes = self.writes(block, true);
        self.overwrite_all(&self.writes(block, false));
        for _ in 0..2 {
            let assumed = self.memory.clone();
            self.overwrite_all(&all_writes);
            if self.memory.len() == assumed.len() || self.trials == DEEPEST_TRIAL {
                break;
            }
            let (mut trial, labels) = (block.clone(), self.labels.clone());
            self.memory = assumed.clone();
            self.trials += 1;
            self.scoped(|this| this.in_place(&mut trial));
            self.trials -= 1;
            let writes = self.writes(&trial, true);
            self.overwrite_all(&writes);
            if self.memory.len() == assumed.len() {
                *block = trial;
                return writes;
            }
            self.labels = labels;
        }
        self.overwrite_all(&all_writes);
        self.scoped(|this| this.in_place(block));
        all_writes
    }

    /// Moves to `out` the integers and addresses that are the same in every iteration.
    fn hoist(&self, block: &mut Block, mut varying: FxHashSet<ValueId>, writes: &[Touch], out: &mut Block) {
        let body = &self.cx.body;
        let mut is_changed = |node: &Expr| match node {
            Expr::Load(place) => writes.iter().any(|write| write.meets(Touch::of(place), body)),
            other => matches!(other, Expr::Storage(_)),
        };
        for stmt in std::mem::take(block) {
            if let Stmt::Let(value, expr) = &stmt
                && matches!(body.values[*value], Ty::Int(_) | Ty::Ptr | Ty::Bool)
                && !uses_one_of(expr, &varying)
                && is_speculable(body, expr)
                && !expr.any(&mut is_changed)
            {
                out.push(stmt);
            } else {
                varying.extend(values_defined_by(&stmt));
                block.push(stmt);
            }
        }
    }
}
