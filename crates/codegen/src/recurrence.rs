//! Shortens the chain of operations that each iteration of a loop has to wait for.
//!
//! A loop that adds to one variable in order waits for each addition, and a fused multiply-add takes
//! about twice as long as an addition. So the products are left unfused, and are computed while the sum waits.

use ir::{Binary, Expr, Place, Ty};

use crate::function::Writer;
use crate::operand::Value;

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
        if is_in_order && self.varying.is_fixed(place) {
            self.running_sum(place, expr)
        } else {
            self.extreme(place, expr)
        }
    }

    /// The value of `expr`, which goes to `place`. If it is the greatest or least of some integers, what the iteration
    /// before has stored is compared last, as suits the tables of dynamic programming.
    pub fn extreme(&mut self, place: &Place, expr: &'a Expr) -> Value<'a> {
        let (Ty::Int(_), &Expr::Binary(operator @ (Binary::Max | Binary::Min), _)) = (place.ty, expr) else {
            return self.expr(expr);
        };
        let (mut operands, mut rest) = (Vec::new(), expr);
        while let Expr::Binary(inner, pair) = rest
            && *inner == operator
        {
            operands.push(&pair[1]);
            // Values alone are the same now as when the definition ran.
            let is_link = |it: &&Expr| matches!(it, Expr::Binary(inner, pair) if *inner == operator && pair.iter().all(Expr::is_atom));
            rest = self.varying.definition(&pair[0]).filter(is_link).unwrap_or(&pair[0]);
        }
        operands.push(rest);
        operands.reverse();
        let (carried, early): (Vec<_>, Vec<_>) = operands.iter().partition(|it| self.varying.is_carried(it, place));
        let extreme = |this: &mut Self, first: Option<Value<'a>>, operands: &[&'a Expr]| {
            operands.iter().fold(first, |best, operand| {
                let value = this.expr(operand);
                Some(best.map_or(value, |best| this.binary(operator, best, value)))
            })
        };
        let mut best = extreme(self, None, &early);
        if let Some(value) = best.filter(|_| early.len() > 1 && !carried.is_empty()) {
            // Or LLVM would move a constant to the end.
            best = Some(Value::new(value.ty, value!(self, "freeze {value}")));
        }
        extreme(self, best, &carried).expect("there are operands")
    }

    fn running_sum(&mut self, place: &Place, expr: &'a Expr) -> Value<'a> {
        match expr {
            Expr::Binary(operator @ (Binary::Add | Binary::Subtract), terms) if adds_to(place, expr) => {
                let [left, right] = terms.each_ref().map(|term| self.running_sum(place, term));
                self.varying.has_running_sum = true;
                let instruction = if *operator == Binary::Add { "fadd" } else { "fsub" };
                Value::new(left.ty, value!(self, "{instruction} {left}, {}", right.first))
            }
            _ => self.expr(expr),
        }
    }
}
