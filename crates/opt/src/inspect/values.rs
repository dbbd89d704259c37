//! Which values some code defines and uses.

use cranelift_entity::SecondaryMap;
use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The values that some code names by [`Stmt::Let`], for writing expressions without them.
#[derive(Default)]
pub struct Definitions<'a>(FxHashMap<ValueId, &'a Expr>);

impl<'a> Definitions<'a> {
    pub fn add(&mut self, block: &'a [Stmt]) {
        walk_block(block, &mut |stmt| {
            if let Stmt::Let(value, expr) = stmt {
                self.0.insert(*value, expr);
            }
        });
    }

    pub fn of(block: &'a [Stmt]) -> Definitions<'a> {
        let mut definitions = Definitions::default();
        definitions.add(block);
        definitions
    }

    pub fn of_value(&self, value: ValueId) -> Option<&'a Expr> {
        self.0.get(&value).copied()
    }

    /// `expr` without these values. `None` if that would be unreasonably long.
    pub fn expand(&self, expr: &Expr) -> Option<Expr> {
        let (mut copy, mut budget) = (expr.clone(), 64);
        self.expand_in_place(&mut copy, &mut budget);
        (budget >= 0).then_some(copy)
    }

    fn expand_in_place(&self, expr: &mut Expr, budget: &mut i32) {
        expr.rewrite(&mut |node| {
            if let Expr::Value(value) = node
                && let Some(&definition) = self.0.get(value)
                && *budget >= 0
            {
                *budget -= 1;
                *node = definition.clone();
                self.expand_in_place(node, budget);
            }
        });
    }
}

/// Visits each value that `part` defines, at any depth.
pub fn defined_values(part: Part, visit: &mut impl FnMut(ValueId)) {
    match part {
        Part::Defines(value) => visit(*value),
        Part::Block(block) => block.iter().for_each(|stmt| stmt.parts(&mut |part| defined_values(part, visit))),
        Part::Expr(_) | Part::Place(_) => {}
    }
}

/// The values that `stmt` defines, at any depth.
pub fn values_defined_by(stmt: &Stmt) -> FxHashSet<ValueId> {
    let mut values = FxHashSet::default();
    stmt.parts(&mut |part| defined_values(part, &mut |value| _ = values.insert(value)));
    values
}

/// Visits each use of a value in `part`, at any depth.
pub fn used_values(part: Part, visit: &mut impl FnMut(ValueId)) {
    part.walk_exprs(&mut |expr| {
        if let Expr::Value(value) = expr {
            visit(*value);
        }
    });
}

/// How often `block` uses each value.
pub fn count_uses(block: &[Stmt]) -> SecondaryMap<ValueId, i32> {
    let mut uses = SecondaryMap::new();
    block.iter().for_each(|stmt| stmt.parts(&mut |part| used_values(part, &mut |value| uses[value] += 1)));
    uses
}

pub fn uses_any(expr: &Expr, values: &[ValueId]) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Value(value) if values.contains(value)))
}

pub fn uses_one_of(expr: &Expr, values: &FxHashSet<ValueId>) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Value(value) if values.contains(value)))
}

/// Whether `stmt` mentions `atom` in an expression, at any depth.
pub fn mentions(stmt: &Stmt, atom: &Expr) -> bool {
    any_expr(std::slice::from_ref(stmt), |expr| expr == atom)
}

/// Whether `test` holds for an expression in `block`, at any depth.
pub fn any_expr(block: &[Stmt], mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    block.iter().for_each(|stmt| stmt.walk_exprs(&mut |expr| found = found || test(expr)));
    found
}

/// Whether `block` has a step of a real sum or product whose order is left open.
pub fn has_unordered_step(body: &Body, block: &[Stmt]) -> bool {
    any_expr(block, |expr| {
        matches!(expr, Expr::Binary(Binary::AddInAnyOrder | Binary::MultiplyInAnyOrder, _))
            && !matches!(body.type_of(expr), Ty::Int(_))
    })
}
