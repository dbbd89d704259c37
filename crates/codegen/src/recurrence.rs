//! Running sums. A loop that adds to one variable in order waits for each addition, and a fused multiply-add takes
//! about twice as long as an addition. So the products are left unfused, and are computed while the sum waits.

use cranelift_entity::EntitySet;
use ir::{Binary, Expr, Place, Ty, ValueId};

use crate::function::Writer;
use crate::operand::Value;

/// The values that change from one iteration of the innermost loop to the next.
#[derive(Default)]
pub struct Varying(Option<EntitySet<ValueId>>);

impl Varying {
    pub fn in_loop(index: ValueId) -> Varying {
        let mut values = EntitySet::new();
        values.insert(index);
        Varying(Some(values))
    }

    pub fn define(&mut self, value: ValueId, expr: &Expr) {
        if let Some(values) = &mut self.0
            && mentions(values, expr)
        {
            values.insert(value);
        }
    }

    fn is_fixed(&self, place: &Place) -> bool {
        self.0.as_ref().is_some_and(|values| !place_mentions(values, place))
    }
}

fn mentions(values: &EntitySet<ValueId>, expr: &Expr) -> bool {
    let mut found = matches!(expr, Expr::Value(value) if values.contains(*value));
    expr.operands(&mut |operand| found = found || mentions(values, operand));
    found
}

fn place_mentions(values: &EntitySet<ValueId>, place: &Place) -> bool {
    let mut found = false;
    place.operands(&mut |operand| found = found || mentions(values, operand));
    found
}

/// Whether `expr` adds terms to what `place` holds.
fn adds_to(place: &Place, expr: &Expr) -> bool {
    match expr {
        Expr::Load(source) => source.object == place.object,
        Expr::Binary(Binary::Add | Binary::Subtract, terms) => terms.iter().any(|term| adds_to(place, term)),
        _ => false,
    }
}

impl<'a> Writer<'a, '_> {
    /// The value to store to `place`.
    pub fn stored_value(&mut self, place: &Place, expr: &'a Expr) -> Value<'a> {
        let is_in_order = self.real_flags() == "contract " && matches!(place.ty, Ty::Real(4 | 8));
        if is_in_order && self.varying.is_fixed(place) { self.running_sum(place, expr) } else { self.expr(expr) }
    }

    fn running_sum(&mut self, place: &Place, expr: &'a Expr) -> Value<'a> {
        match expr {
            Expr::Binary(operator @ (Binary::Add | Binary::Subtract), terms) if adds_to(place, expr) => {
                let [left, right] = terms.each_ref().map(|term| self.running_sum(place, term));
                let instruction = if *operator == Binary::Add { "fadd" } else { "fsub" };
                Value::new(left.ty, value!(self, "{instruction} {left}, {}", right.first))
            }
            _ => self.expr(expr),
        }
    }
}
