//! What is known of values at one point: which are equal, and which operations have been done.

use cranelift_entity::SecondaryMap;
use ir::*;
use rustc_hash::FxHashMap;

/// Counts up through the text.
pub type Time = u32;

/// How to take back one piece of knowledge.
enum Undo {
    Available(Expr, Option<Expr>),
    Equal(ValueId),
}

#[derive(Default)]
pub struct Known {
    /// The atom that stands for a value.
    replacements: SecondaryMap<ValueId, Option<Expr>>,
    /// The operation on atoms that gives a value.
    definitions: SecondaryMap<ValueId, Option<Expr>>,
    available: FxHashMap<Expr, Expr>,
    log: Vec<(Time, Undo)>,
    time: Time,
}

impl Known {
    pub fn now(&mut self) -> Time {
        self.time += 1;
        self.time
    }

    pub fn forget_since(&mut self, time: Time) {
        while let Some((_, undo)) = self.log.pop_if(|entry| entry.0 >= time) {
            match undo {
                Undo::Available(expr, Some(earlier)) => _ = self.available.insert(expr, earlier),
                Undo::Available(expr, None) => _ = self.available.remove(&expr),
                Undo::Equal(value) => self.replacements[value] = None,
            }
        }
    }

    /// Notes the `Let` of a simplified expression.
    pub fn bind(&mut self, value: ValueId, expr: &Expr) {
        self.replacements[value] = expr.is_atom().then(|| expr.clone());
    }

    /// Notes that `value` is the result of an operation on atoms.
    pub fn define(&mut self, value: ValueId, operation: Expr) {
        self.definitions[value] = Some(operation.clone());
        self.make_available(operation, value.into());
    }

    /// Notes where a value came from, without making it available.
    pub fn describe(&mut self, value: ValueId, load: Expr) {
        self.definitions[value] = Some(load);
    }

    fn make_available(&mut self, operation: Expr, result: Expr) {
        let earlier = self.available.insert(operation.clone(), result);
        self.log.push((self.time, Undo::Available(operation, earlier)));
    }

    pub fn result_of(&self, operation: &Expr) -> Option<Expr> {
        self.available.get(operation).map(|atom| self.resolve(atom))
    }

    pub fn resolve(&self, atom: &Expr) -> Expr {
        match atom {
            Expr::Value(value) if let Some(replacement) = &self.replacements[*value] => self.resolve(replacement),
            _ => atom.clone(),
        }
    }

    pub fn definition(&self, atom: &Expr) -> Option<&Expr> {
        if let Expr::Value(value) = atom { self.definitions[*value].as_ref() } else { None }
    }

    /// Takes it that a condition holds, or that it does not, until this is forgotten.
    pub fn assume(&mut self, body: &Body, condition: &Expr, holds: bool) {
        let condition = self.resolve(condition);
        let definition = self.definition(&condition).cloned();
        self.equate(&condition, &Expr::bool(holds));
        match definition {
            Some(Expr::Unary(Unary::Not, operand)) => self.assume(body, &operand, !holds),
            Some(Expr::Binary(Binary::And, operands)) if holds => {
                operands.iter().for_each(|it| self.assume(body, it, true))
            }
            Some(Expr::Binary(Binary::Or, operands)) if !holds => {
                operands.iter().for_each(|it| self.assume(body, it, false))
            }
            Some(Expr::Compare(relation @ (Relation::Equal | Relation::NotEqual), operands)) => {
                let are_equal = holds == (relation == Relation::Equal);
                self.make_available(Expr::Compare(Relation::Equal, operands.clone()), Expr::bool(are_equal));
                self.make_available(Expr::Compare(Relation::NotEqual, operands.clone()), Expr::bool(!are_equal));
                // Equal addresses may still belong to different objects.
                if are_equal && (body.type_of(&operands[0]) != Ty::Ptr || operands.contains(&Expr::NULL)) {
                    self.equate(&operands[0], &operands[1]);
                }
            }
            _ => {}
        }
    }

    fn equate(&mut self, first: &Expr, second: &Expr) {
        let (value, replacement) = match (self.resolve(first), self.resolve(second)) {
            (Expr::Value(one), Expr::Value(other)) if one != other => (one.max(other), one.min(other).into()),
            (Expr::Value(value), constant @ Expr::Int(..)) | (constant @ Expr::Int(..), Expr::Value(value)) => {
                (value, constant)
            }
            _ => return,
        };
        self.replacements[value] = Some(replacement);
        self.log.push((self.time, Undo::Equal(value)));
    }
}
