//! Makes a few iterations of a triangular nest rectangular, by splitting off what they do not all do.

use ir::*;

use super::forms::Forms;
use super::part_of;
use crate::context::Context;
use crate::inspect::{accessed_places, constant_slope, has_load, has_loop, substituted};

/// A group of iterations. Each inner loop whose count follows the outer index has become two: one with the least count
/// in the group, and one for the rest.
pub struct Square {
    pub before: Block,
    /// It holds unless the group is at the triangle's tip.
    pub is_valid: Expr,
    pub group: Stmt,
}

/// How the count of an innermost loop follows the index of the loop around it.
struct Side {
    count: Expr,
    grows: bool,
    /// The iterations have their ends in common, and not their starts.
    is_aligned_at_end: bool,
}

fn side(cx: &Context, forms: &Forms, outer: &Loop, stmt: &Stmt) -> Option<Side> {
    let Stmt::Loop(inner) = stmt else { return None };
    let count = forms.count(cx, inner).filter(|count| !has_loop(&inner.body) && !has_load(count))?;
    let slope = constant_slope(&count, outer.index).filter(|slope| slope.abs() == 1)?;
    let divides = count.any(&mut |node| matches!(node, Expr::Binary(Binary::Divide | Binary::Remainder, _)));
    let mut is_aligned_at_end = false;
    accessed_places(stmt, &mut |place| {
        for subscript in place.indices.iter().filter_map(|it| forms.closed(cx, &it.index)) {
            let slopes = [outer.index, inner.index].map(|index| constant_slope(&subscript, index));
            is_aligned_at_end |= matches!(slopes, [Some(by_outer), Some(step @ (1 | -1))] if by_outer == -slope * step);
        }
    });
    (!divides).then_some(Side { count, grows: slope > 0, is_aligned_at_end })
}

/// For the `copies` iterations of `outer` from `first`. `None` if it has no such inner loop.
pub fn square(cx: &mut Context, outer: &Loop, first: &Expr, copies: i64) -> Option<Square> {
    let (forms, mut before, mut body, mut is_valid) = (Forms::new(outer), Vec::new(), Vec::new(), None::<Expr>);
    for stmt in &outer.body {
        let (Some(side), Stmt::Loop(inner)) = (side(cx, &forms, outer, stmt), stmt) else {
            body.push(stmt.clone());
            continue;
        };
        let shortest = first.clone() + Expr::index(if side.grows { 0 } else { copies - 1 });
        let common = cx.hold(substituted(&side.count, &[outer.index], &[shortest]), &mut before);
        let rest = cx.hold(side.count - common.clone(), &mut body);
        is_valid = Some(is_valid.unwrap_or(Expr::bool(true)).and(Expr::ZERO.less(common.clone())));
        let lengths = if side.is_aligned_at_end { [rest, common] } else { [common, rest] };
        body.push(part_of(cx, inner, [Expr::ZERO, lengths[0].clone()], &inner.body));
        body.push(part_of(cx, inner, lengths, &inner.body));
    }
    Some(Square { is_valid: is_valid?, before, group: part_of(cx, outer, [first.clone(), Expr::index(copies)], &body) })
}
