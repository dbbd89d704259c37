//! Expressions as linear forms, in which equal computations on equal memory are one atom.

use indexmap::IndexSet;
use ir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Atom, Linear, Touch};
use crate::inspect::has_load;

/// How many writes a load looks back over.
const HORIZON: usize = 48;

#[derive(PartialEq, Eq, Hash)]
enum Operation {
    Leaf(Expr),
    /// With the number of the last write that it may see.
    Load(Ty, usize),
    Address,
    Unary(Unary),
    Binary(Binary, Ty),
    Compare(Relation),
    Convert(Conversion, Ty),
    Select,
    Math(Math),
}

#[derive(Default)]
pub struct Symbols {
    /// Integers narrower than an index may wrap.
    wraps: bool,
    values: FxHashMap<ValueId, Linear>,
    /// The values that are addresses of places whose subscripts read no memory.
    places: FxHashMap<ValueId, Place>,
    symbols: IndexSet<(Operation, Vec<Linear>), FxBuildHasher>,
    /// Each with the depth of loops that it is in.
    writes: Vec<(Touch, u32)>,
}

impl Symbols {
    pub fn new(wraps: bool) -> Symbols {
        Symbols { wraps, ..Symbols::default() }
    }

    /// Takes note of a statement outside the code to be surveyed, whose effect on memory is not followed.
    pub fn pass(&mut self, body: &Body, stmt: &Stmt) {
        stmt.parts(&mut |part| {
            if let Part::Defines(value) = part {
                self.values.remove(value);
            }
        });
        if let Stmt::Let(value, expr) = stmt
            && !has_load(expr)
        {
            self.define(body, *value, expr, 0);
        }
    }

    /// No later load equals an earlier one.
    pub fn forget_memory(&mut self) {
        self.writes.push((Touch::Everything, 0));
    }

    pub(super) fn note_write(&mut self, touch: Touch, depth: u32) {
        self.writes.push((touch, depth));
    }

    /// After a loop, its writes vary only with the loops that are left.
    pub(super) fn leave_loop(&mut self, depth: u32) {
        self.writes.iter_mut().rev().take_while(|write| write.1 > depth).for_each(|write| write.1 = depth);
    }

    pub(super) fn define(&mut self, body: &Body, value: ValueId, expr: &Expr, depth: u32) {
        if let Expr::Address(place) = expr
            && !has_load(expr)
        {
            self.places.insert(value, (**place).clone());
        }
        if matches!(body.values[value], Ty::Int(_) | Ty::Ptr | Ty::Bool) {
            let form = self.linear(body, expr);
            self.values.insert(value, form);
        } else {
            self.define_opaque(value, depth);
        }
    }

    pub(super) fn place_at(&self, address: ValueId) -> Option<&Place> {
        self.places.get(&address)
    }

    pub(super) fn define_opaque(&mut self, value: ValueId, depth: u32) {
        let form = self.symbol(Operation::Leaf(value.into()), Vec::new(), depth);
        self.values.insert(value, form);
    }

    pub(super) fn define_index(&mut self, value: ValueId, level: u32) {
        self.values.insert(value, Atom::Index(level).into());
    }

    pub fn linear(&mut self, body: &Body, expr: &Expr) -> Linear {
        let operation = match expr {
            Expr::Int(value, _) if Linear::from(*value).is_small() => return (*value).into(),
            Expr::Value(value) if self.values.contains_key(value) => return self.values[value].clone(),
            Expr::Int(..) | Expr::Real(..) | Expr::Value(_) => Operation::Leaf(expr.clone()),
            Expr::Slot(_) | Expr::Global(_) | Expr::Function(_) | Expr::Storage(_) => Operation::Leaf(expr.clone()),
            Expr::Load(place) => Operation::Load(place.ty, self.last_write(body, place)),
            Expr::Address(_) => Operation::Address,
            Expr::Unary(operator, _) => Operation::Unary(*operator),
            Expr::Binary(operator, _) => Operation::Binary(*operator, body.type_of(expr)),
            Expr::Compare(relation, _) => Operation::Compare(*relation),
            Expr::Convert(conversion, ty, _) => Operation::Convert(*conversion, *ty),
            Expr::Select(_) => Operation::Select,
            Expr::Math(function, _) => Operation::Math(*function),
        };
        let mut operands = Vec::new();
        expr.operands(&mut |operand| operands.push(self.linear(body, operand)));
        if let Some(form) = self.arithmetic(body, expr, &operands).filter(Linear::is_small) {
            return form;
        }
        let memory_depth = if let Operation::Load(_, write @ 1..) = operation { self.writes[write - 1].1 } else { 0 };
        let depth = operands.iter().map(Linear::depth).fold(memory_depth, u32::max);
        self.symbol(operation, operands, depth)
    }

    fn arithmetic(&self, body: &Body, expr: &Expr, operands: &[Linear]) -> Option<Linear> {
        let Ty::Int(kind) = body.type_of(expr) else { return None };
        let is_exact = !self.wraps || kind == 8;
        match (expr, operands) {
            (Expr::Binary(Binary::Add, _), [left, right]) if is_exact => Some(left.clone() + right.clone()),
            (Expr::Binary(Binary::Subtract, _), [left, right]) if is_exact => Some(left.clone() - right.clone()),
            (Expr::Binary(Binary::Multiply, _), [left, right]) if is_exact => match left.as_constant() {
                Some(factor) => Some(right.clone() * factor),
                None => Some(left.clone() * right.as_constant()?),
            },
            (Expr::Unary(Unary::Negate, _), [operand]) if is_exact => Some(operand.clone() * -1),
            (Expr::Unary(Unary::Parentheses, _) | Expr::Convert(Conversion::Exact, ..), [operand]) => {
                Some(operand.clone())
            }
            (Expr::Convert(Conversion::Numeric, _, narrow), [operand]) => {
                matches!(body.type_of(narrow), Ty::Int(from) if from <= kind).then(|| operand.clone())
            }
            _ => None,
        }
    }

    fn symbol(&mut self, operation: Operation, operands: Vec<Linear>, depth: u32) -> Linear {
        Atom::Symbol { number: self.symbols.insert_full((operation, operands)).0 as u32, depth }.into()
    }

    /// Counted from 1, with 0 for none.
    fn last_write(&mut self, body: &Body, place: &Place) -> usize {
        if place.content == Content::Volatile {
            self.note_write(Touch::of(place), self.writes.last().map_or(0, |write| write.1));
        }
        let horizon = self.writes.len().saturating_sub(HORIZON);
        let seen = self.writes[horizon..].iter().rposition(|write| write.0.meets(Touch::of(place), body));
        seen.map_or(horizon, |position| horizon + position + 1)
    }

    /// Whether `form` is the index of the outermost loop, shifted circularly within that loop's `count`.
    pub fn is_rotation(&self, form: &Linear, count: &Linear) -> bool {
        let (0, [(Atom::Symbol { number, .. }, 1)]) = (form.constant, &form.terms[..]) else { return false };
        let (Operation::Binary(Binary::Wrap, _), operands) = &self.symbols[*number as usize] else { return false };
        let moving = Linear {
            constant: 0,
            terms: operands[0].terms.iter().copied().filter(|term| term.0.depth() > 0).collect(),
        };
        self.positive(operands[1].clone()) == *count
            && (moving == Atom::Index(0).into() || self.is_rotation(&moving, count))
    }

    /// The count of a loop as its body sees it: `max(n, 0)` is `n` there.
    pub fn positive(&self, count: Linear) -> Linear {
        if let (0, [(Atom::Symbol { number, .. }, 1)]) = (count.constant, &count.terms[..])
            && let (Operation::Binary(Binary::Max, _), operands) = &self.symbols[*number as usize]
            && let Some(floor) = operands.iter().position(|operand| operand.as_constant() == Some(0))
        {
            return self.positive(operands[1 - floor].clone());
        }
        count
    }
}
