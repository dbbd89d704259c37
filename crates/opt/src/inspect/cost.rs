//! How large some code is, and how much it computes.

use ir::array::Rule;
use ir::*;

/// What a loop or a call counts for in [`cost`].
pub const HEAVY: u32 = 1000;

/// Roughly the arithmetic instructions in `part`. Addresses count for nothing.
pub fn cost(body: &Body, part: Part) -> u32 {
    let mut total = 0;
    match part {
        Part::Expr(Expr::Load(_) | Expr::Address(_)) | Part::Place(_) | Part::Defines(_) => {}
        Part::Expr(expr) => {
            total = match expr {
                Expr::Math(..) => 20,
                Expr::Binary(Binary::Divide | Binary::Remainder, _) => 8,
                Expr::Binary(_, operands) => u32::from(body.type_of(&operands[1]) != INDEX),
                _ => 0,
            };
            expr.operands(&mut |operand| total += cost(body, Part::Expr(operand)));
        }
        Part::Block(block) => {
            for stmt in block {
                let is_heavy = matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_) | Stmt::Call(_) | Stmt::Reduce(_));
                total += if is_heavy { HEAVY } else { 0 };
                stmt.parts(&mut |part| total += cost(body, part));
            }
        }
    }
    total
}

pub fn rule_cost(body: &Body, rule: &Rule) -> u32 {
    cost(body, Part::Block(&rule.body)) + rule.results.iter().map(|it| cost(body, Part::Expr(it))).sum::<u32>()
}

/// The statements and operations in `block`: a measure of its code.
pub fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    for stmt in block {
        stmt.walk(&mut |stmt| size += usize::from(!matches!(stmt, Stmt::Source(_))));
        stmt.walk_exprs(&mut |expr| size += usize::from(!expr.is_atom()));
    }
    size
}

/// The number of elements in a shape that is constant.
pub fn constant_size(shape: &[Expr]) -> Option<i128> {
    shape.iter().try_fold(1i128, |size, extent| size.checked_mul(extent.as_int()?))
}
