//! Splits an innermost loop where the subscripts of a CSHIFT wrap, so that each piece walks memory in a straight line.
//!
//! One copy of the body serves all the pieces: each runs from where the last ended, up to the nearest wrap.

use ir::*;
use rustc_hash::FxHashSet;

use crate::context::{Context, store};
use crate::inspect::{Definitions, has_load, has_loop, substituted, uses_one_of, values_defined_by};

/// A loop of constant count up to this is unrolled, which does away with its wraps.
const SHORT: i128 = 16;

pub fn run(cx: &mut Context) {
    cx.replace_stmts(|cx, mut stmt, out| {
        let wraps = match &stmt {
            Stmt::Loop(it) if !has_loop(&it.body) && it.count.as_int().is_none_or(|count| count > SHORT) => {
                wraps_in(&stmt, it)
            }
            _ => Vec::new(),
        };
        match &mut stmt {
            Stmt::Loop(whole) if !wraps.is_empty() => split(cx, whole, &wraps, out),
            _ => out.push(stmt),
        }
    });
}

/// Each wrap that moves in step with the loop: as it is written, and in terms of the index and of invariants.
fn wraps_in(stmt: &Stmt, whole: &Loop) -> Vec<(Expr, Expr)> {
    let (definitions, mut wraps) = (Definitions::of(&whole.body), Vec::new());
    let own = values_defined_by(stmt);
    stmt.walk_exprs(&mut |expr| {
        if matches!(expr, Expr::Binary(Binary::Wrap, _))
            && let Some(expanded) = definitions.expand(expr).filter(|it| moves_in_step(it, whole.index, &own))
        {
            wraps.push((expr.clone(), expanded));
        }
    });
    wraps
}

/// Whether `expr` grows by one with `index`, except where it wraps.
fn moves_in_step(expr: &Expr, index: ValueId, own: &FxHashSet<ValueId>) -> bool {
    let is_fixed = |expr: &Expr| {
        !uses_one_of(expr, own)
            && !has_load(expr)
            && !expr.any(&mut |it| matches!(it, Expr::Binary(Binary::Divide | Binary::Remainder, _)))
    };
    match expr {
        Expr::Value(value) => *value == index,
        Expr::Binary(Binary::Add, terms) if is_fixed(&terms[0]) => moves_in_step(&terms[1], index, own),
        Expr::Binary(Binary::Add | Binary::Subtract | Binary::Wrap, pair) => {
            is_fixed(&pair[1]) && moves_in_step(&pair[0], index, own)
        }
        _ => false,
    }
}

fn split(cx: &mut Context, whole: &mut Loop, wraps: &[(Expr, Expr)], out: &mut Block) {
    let (position, done, step) = (cx.body.new_scalar(INDEX), cx.body.labels.push(()), cx.new_index());
    let count = cx.hold(whole.count.take(), out);
    out.push(store(position.clone(), Expr::ZERO));
    let mut piece = Vec::new();
    let start = cx.hold(position.clone().load(), &mut piece);
    let mut length = cx.hold(count - start.clone(), &mut piece);
    piece.push(Stmt::If(length.clone().less(Expr::ONE), vec![Stmt::Goto(done)], Vec::new()));
    let mut replacements = Vec::new();
    for (written, expanded) in wraps {
        let Expr::Binary(_, operands) = expanded else { unreachable!("a wrap is a binary operation") };
        let first = cx.hold(substituted(expanded, &[whole.index], std::slice::from_ref(&start)), &mut piece);
        length = length.min(operands[1].clone() - first.clone());
        replacements.push((written, first + step.into()));
    }
    // Under a mask, a wrap may be out of its range where it is not used.
    let length = cx.hold(length.max(Expr::ONE), &mut piece);
    whole.body.iter_mut().for_each(|stmt| stmt.parts_mut(&mut |part| replace(part, &replacements)));
    whole.body.insert(0, Stmt::Let(whole.index, start.clone() + step.into()));
    piece.push(Stmt::counted(step, length.clone(), std::mem::take(&mut whole.body), whole.is_independent, whole.span));
    piece.push(store(position, start + length));
    out.extend([Stmt::Forever(piece), Stmt::Label(done)]);
}

/// Outer expressions go first, so that a wrap of a wrap is still as it was written.
fn replace(part: PartMut, replacements: &[(&Expr, Expr)]) {
    match part {
        PartMut::Expr(expr) => match replacements.iter().find(|(written, _)| *written == expr) {
            Some((_, replacement)) => *expr = replacement.clone(),
            None => expr.operands_mut(&mut |operand| replace(PartMut::Expr(operand), replacements)),
        },
        PartMut::Place(place) => place.operands_mut(&mut |operand| replace(PartMut::Expr(operand), replacements)),
        PartMut::Block(block) => {
            block.iter_mut().for_each(|stmt| stmt.parts_mut(&mut |part| replace(part, replacements)))
        }
        PartMut::Defines(_) => {}
    }
}
