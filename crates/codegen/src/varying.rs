//! Which values change from one iteration of a loop to the next.

use cranelift_entity::EntitySet;
use ir::{Binary, Expr, Index, Place, Ty, ValueId};

/// The values that change with a loop's index, and those of them that change by one. Outside a loop it is empty.
#[derive(Default)]
pub struct Varying {
    varying: EntitySet<ValueId>,
    stepping: EntitySet<ValueId>,
    /// The integers in memory that each value comes straight from.
    sources: Vec<(ValueId, Place)>,
}

impl Varying {
    pub fn in_loop(index: ValueId) -> Varying {
        let mut values = EntitySet::new();
        values.insert(index);
        Varying { varying: values.clone(), stepping: values, sources: Vec::new() }
    }

    pub fn define(&mut self, value: ValueId, expr: &Expr) {
        if self.varying.is_empty() {
            return;
        }
        self.sources.extend(integer_source(expr).map(|place| (value, place.clone())));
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

    /// Whether `expr` is likely to come from what the iteration before has stored to `target`.
    pub fn is_carried(&self, expr: &Expr, target: &Place) -> bool {
        let held = || self.sources.iter().rfind(|(value, _)| *expr == Expr::Value(*value)).map(|(_, place)| place);
        let is_level = |(read, stored): (&Index, &Index)| read == stored || self.varies(&stored.index);
        integer_source(expr).or_else(held).is_some_and(|source| {
            source.object == target.object && source.indices.iter().zip(&target.indices).all(is_level)
        })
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

/// The integer in memory that `expr` is, or adds something to.
fn integer_source(expr: &Expr) -> Option<&Place> {
    match expr {
        Expr::Load(place) if matches!(place.ty, Ty::Int(_)) => Some(place),
        Expr::Binary(Binary::Add | Binary::Subtract, terms) => terms.iter().find_map(integer_source),
        _ => None,
    }
}
