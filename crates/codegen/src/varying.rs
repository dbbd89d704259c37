//! Which values change from one iteration of a loop to the next.

use cranelift_entity::EntitySet;
use ir::{Binary, Expr, Place, ValueId};

/// The values that change with a loop's index, and those of them that change by one. Outside a loop it is empty.
#[derive(Default)]
pub struct Varying {
    varying: EntitySet<ValueId>,
    stepping: EntitySet<ValueId>,
}

impl Varying {
    pub fn in_loop(index: ValueId) -> Varying {
        let mut values = EntitySet::new();
        values.insert(index);
        Varying { varying: values.clone(), stepping: values }
    }

    pub fn define(&mut self, value: ValueId, expr: &Expr) {
        if !self.varying.is_empty() && self.varies(expr) {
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
