//! The calls, loops and jumps in some code.

use ir::*;
use rustc_hash::FxHashSet;

pub fn calls_or_stops(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Call(call) if !is_pure(call)))
}

pub fn is_pure(call: &Call) -> bool {
    matches!(call.reach, Reach::Arguments | Reach::ReadsAll)
}

pub fn calls_impure(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Call(call) if call.reach == Reach::Anything))
}

pub fn has_call(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Call(_)))
}

/// Whether `stmt` calls a procedure, or control may enter or leave it other than at its ends.
pub fn has_calls_or_jumps(stmt: &Stmt) -> bool {
    stmt.any(&mut |stmt| matches!(stmt, Stmt::Call(_) | Stmt::Label(_)) || stmt.is_terminator())
}

/// Whether control may leave `block` other than at its end.
pub fn leaves(block: &[Stmt]) -> bool {
    let mut labels = FxHashSet::default();
    walk_block(block, &mut |stmt| labels.extend(if let Stmt::Label(label) = stmt { Some(*label) } else { None }));
    any_stmt(block, &mut |stmt| {
        let mut leaves = matches!(stmt, Stmt::Return(_));
        stmt.targets(&mut |label| leaves |= !labels.contains(&label));
        leaves
    })
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_)))
}
