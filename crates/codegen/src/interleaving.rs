//! LLVM analyses no dependence in a loop that is marked parallel, and so may reorder the strided accesses of one
//! iteration when it groups them. Such a loop must not be marked.

use ir::{Body, Expr, Loop, Place, Stmt, Ty, walk_block};

use crate::varying::Varying;

/// Whether an iteration comes back to an array that it has stored to, and does not simply walk along it or stay put.
pub fn may_be_reordered(body: &Body, counted: &Loop) -> bool {
    let mut varying = Varying::in_loop(counted.index);
    let (mut stored, mut found) = (Vec::<(&Place, bool)>::new(), false);
    walk_block(&counted.body, &mut |stmt| {
        let mut note = |place: &Place| {
            let is_dense = is_dense(&varying, place) || varying.is_fixed(place);
            found |= stored.iter().any(|&(earlier, dense)| !(dense && is_dense) && body.may_overlap(earlier, place));
        };
        stmt.walk_exprs(&mut |expr| {
            if let Expr::Load(place) = expr {
                note(place);
            }
        });
        match stmt {
            Stmt::Store(place, _) if !place.indices.is_empty() => {
                note(place);
                stored.push((place, is_dense(&varying, place)));
            }
            Stmt::Let(value, expr) => varying.define(*value, expr),
            _ => {}
        }
    });
    found
}

fn is_dense(varying: &Varying, place: &Place) -> bool {
    let Some((first, others)) = place.indices.split_first() else { return false };
    matches!(place.ty, Ty::Bool | Ty::Int(_) | Ty::Real(_))
        && first.stride == Expr::size(place.ty.scalar_size())
        && varying.steps(&first.index)
        && !others.iter().any(|other| varying.varies(&other.index))
}
