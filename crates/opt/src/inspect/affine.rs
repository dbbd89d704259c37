//! Expressions that are linear in the indices of loops.

use ir::*;

use super::uses_any;

/// `expr` with each of `values` replaced, and constants folded.
pub fn substituted(expr: &Expr, values: &[ValueId], replacements: &[Expr]) -> Expr {
    let mut copy = expr.clone();
    copy.rewrite(&mut |node| match node {
        Expr::Value(value) => {
            if let Some(position) = values.iter().position(|candidate| candidate == value) {
                *node = replacements[position].clone();
            }
        }
        Expr::Binary(operator, operands) => *node = operands[0].take().binary(*operator, operands[1].take()),
        _ => {}
    });
    copy
}

/// Whether `expr` is a sum of multiples of `indices`, and of something that does not use them.
pub fn is_affine(expr: &Expr, indices: &[ValueId]) -> bool {
    let is_scaled = |term: &Expr, factor: &Expr| is_affine(term, indices) && !uses_any(factor, indices);
    match expr {
        Expr::Value(_) => true,
        Expr::Binary(Binary::Add | Binary::Subtract, terms) => terms.iter().all(|term| is_affine(term, indices)),
        Expr::Binary(Binary::Multiply, pair) => is_scaled(&pair[0], &pair[1]) || is_scaled(&pair[1], &pair[0]),
        Expr::Unary(Unary::Negate, operand) => is_affine(operand, indices),
        Expr::Address(place) => {
            !uses_any(&place.base, indices)
                && is_affine(&place.offset, indices)
                && place.indices.iter().all(|it| is_scaled(&it.index, &it.stride))
        }
        _ => !uses_any(expr, indices),
    }
}

/// For an address that is affine in `indices`: where it starts, and the bytes that a step of each index adds.
pub fn start_and_steps(place: &Place, indices: &[ValueId]) -> (Expr, Vec<Expr>) {
    let origin = vec![Expr::ZERO; indices.len()];
    let step = |index| {
        let change = |expr: &Expr| slope(expr, index);
        place.indices.iter().fold(change(&place.offset), |sum, it| sum + change(&it.index) * it.stride.clone())
    };
    (substituted(&place.clone().address(), indices, &origin), indices.iter().copied().map(step).collect())
}

/// How much an affine expression grows with `index`.
fn slope(expr: &Expr, index: ValueId) -> Expr {
    match expr {
        _ if !uses_any(expr, &[index]) => Expr::ZERO,
        Expr::Binary(Binary::Multiply, pair) if uses_any(&pair[0], &[index]) => {
            slope(&pair[0], index) * pair[1].clone()
        }
        Expr::Binary(Binary::Multiply, pair) => pair[0].clone() * slope(&pair[1], index),
        Expr::Binary(operator, terms) => slope(&terms[0], index).binary(*operator, slope(&terms[1], index)),
        Expr::Unary(operator, operand) => slope(operand, index).unary(*operator),
        _ => Expr::ONE,
    }
}

/// How much `expr` grows with `index`, if that is a constant.
pub fn constant_slope(expr: &Expr, index: ValueId) -> Option<i128> {
    match expr {
        _ if !uses_any(expr, &[index]) => Some(0),
        Expr::Address(_) => None,
        _ => is_affine(expr, &[index]).then(|| slope(expr, index).as_int())?,
    }
}
