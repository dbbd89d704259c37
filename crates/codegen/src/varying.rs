//! Which values change from one iteration of a loop to the next.

use cranelift_entity::EntitySet;
use ir::{Binary, Expr, Index, Place, ValueId};
use rustc_hash::FxHashMap;

/// The values that change with a loop's index, and those of them that change by one. Outside a loop it is empty.
#[derive(Default)]
pub struct Varying<'a> {
    varying: EntitySet<ValueId>,
    stepping: EntitySet<ValueId>,
    definitions: FxHashMap<ValueId, &'a Expr>,
    /// The loop adds reals to one variable, in order.
    pub has_running_sum: bool,
}

impl<'a> Varying<'a> {
    pub fn in_loop(index: ValueId) -> Self {
        let mut values = EntitySet::new();
        values.insert(index);
        Varying { varying: values.clone(), stepping: values, ..Varying::default() }
    }

    pub fn define(&mut self, value: ValueId, expr: &'a Expr) {
        if self.varying.is_empty() {
            return;
        }
        self.definitions.insert(value, expr);
        if self.varies(expr) {
            if self.steps(expr) {
                self.stepping.insert(value);
            }
            self.varying.insert(value);
        }
    }

    pub fn varies(&self, expr: &Expr) -> bool {
        expr.any(&mut |node| matches!(node, Expr::Value(value) if self.varying.contains(*value)))
    }

    /// Whether there is a loop, and each iteration comes back to `place`.
    pub fn is_fixed(&self, place: &Place) -> bool {
        let mut is_fixed = !self.varying.is_empty();
        place.operands(&mut |operand| is_fixed = is_fixed && !self.varies(operand));
        is_fixed
    }

    /// What the loop has defined `expr` as, if that is one of its values.
    pub fn definition(&self, expr: &Expr) -> Option<&'a Expr> {
        if let Expr::Value(value) = expr { self.definitions.get(value).copied() } else { None }
    }

    /// Whether `expr` is likely to be what the iteration before has stored to `target`, or a sum with that.
    pub fn is_carried(&self, expr: &Expr, target: &Place) -> bool {
        let is_level = |(read, stored): (&Index, &Index)| read == stored || self.varies(&stored.index);
        let reads = |expr: &Expr| match self.definition(expr).unwrap_or(expr) {
            Expr::Load(source) => {
                source.object == target.object && source.indices.iter().zip(&target.indices).all(is_level)
            }
            _ => false,
        };
        match self.definition(expr).unwrap_or(expr) {
            Expr::Binary(Binary::Add | Binary::Subtract, terms) => terms.iter().any(reads),
            other => reads(other),
        }
    }

    pub fn steps(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Value(value) => self.stepping.contains(*value),
            Expr::Convert(_, _, operand) => self.steps(operand),
            Expr::Binary(Binary::Add | Binary::Subtract, terms) => {
                self.steps(&terms[0]) && !self.varies(&terms[1]) || self.steps(&terms[1]) && !self.varies(&terms[0])
            }
            _ => false,
        }
    }
}
