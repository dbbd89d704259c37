//! Running sums. A loop that adds to one variable in order waits for each addition, and a fused multiply-add takes
//! about twice as long as an addition. So the products are left unfused, and are computed while the sum waits.

use ir::{Binary, Expr, Place, Ty};

use crate::function::Writer;
use crate::operand::Value;
pub use crate::varying::Varying;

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
