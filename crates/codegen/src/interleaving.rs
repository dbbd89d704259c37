//! LLVM analyses no dependence in a loop that is marked parallel, and so may reorder the strided accesses of one
//! iteration when it groups them. Such a loop must not be marked.

use cranelift_entity::EntitySet;
use ir::{Binary, Body, Expr, Loop, Place, Stmt, Ty, ValueId, walk_block};

/// Whether an iteration comes back to an array that it has stored to, and does not simply walk along it.
pub fn may_be_reordered(body: &Body, counted: &Loop) -> bool {
    let mut walk = Walk { varying: EntitySet::new(), stepping: EntitySet::new() };
    walk.varying.insert(counted.index);
    walk.stepping.insert(counted.index);
    let (mut stored, mut found) = (Vec::<(&Place, bool)>::new(), false);
    walk_block(&counted.body, &mut |stmt| {
        let mut note = |place: &Place| {
            let is_dense = walk.is_dense(place);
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
                stored.push((place, walk.is_dense(place)));
            }
            Stmt::Let(value, expr) if walk.varies(expr) => {
                if walk.steps(expr) {
                    walk.stepping.insert(*value);
                }
                walk.varying.insert(*value);
            }
            _ => {}
        }
    });
    found
}

/// The values that change with a loop's index, and those of them that change by one.
struct Walk {
    varying: EntitySet<ValueId>,
    stepping: EntitySet<ValueId>,
}

impl Walk {
    fn varies(&self, expr: &Expr) -> bool {
        expr.any(&mut |node| matches!(node, Expr::Value(value) if self.varying.contains(*value)))
    }

    fn steps(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Value(value) => self.stepping.contains(*value),
            Expr::Convert(_, _, operand) => self.steps(operand),
            Expr::Binary(Binary::Add | Binary::Subtract, terms) => {
                self.steps(&terms[0]) && !self.varies(&terms[1]) || self.steps(&terms[1]) && !self.varies(&terms[0])
            }
            _ => false,
        }
    }

    fn is_dense(&self, place: &Place) -> bool {
        let Some((first, others)) = place.indices.split_first() else { return false };
        matches!(place.ty, Ty::Bool | Ty::Int(_) | Ty::Real(_))
            && first.stride == Expr::size(place.ty.scalar_size())
            && self.steps(&first.index)
            && !others.iter().any(|other| self.varies(&other.index))
    }
}
