//! Arrays that each iteration fills before it reads them, so that iterations which overlap can each have their own.
//!
//! Every iteration stores the same elements. The last one uses the array itself, and so leaves it as it should be.

use ir::*;

use super::forms::Forms;
use super::legality::{Analyser, Obstacle, Own};
use crate::analysis::{Access, Atom, Linear, Touch};
use crate::context::Context;
use crate::inspect::{is_speculable, substituted};

#[derive(Clone)]
pub struct WorkArray {
    pub object: ObjectId,
    pub base: Expr,
    /// How far from its base the stores reach.
    pub bytes: Expr,
}

/// The first and the last index of what has been stored.
type Filled = Option<[Linear; 2]>;

impl WorkArray {
    pub fn relocate(&self, block: &mut Block, object: ObjectId, base: &Expr) {
        PartMut::Block(block).rewrite_places(&mut |place| {
            if (place.object, &place.base) == (self.object, &self.base) {
                (place.object, place.base) = (object, base.clone());
            }
        });
    }
}

/// Repeats `test` with one more work array among `own`, for as long as that is what stands in its way.
pub fn allowing_work_arrays<T>(
    cx: &Context,
    analyser: &mut Analyser,
    counted: &Loop,
    own: &mut Own,
    mut test: impl FnMut(&mut Analyser, &Own) -> Result<T, Obstacle>,
) -> Result<(T, Vec<WorkArray>), Obstacle> {
    let mut arrays = Vec::new();
    loop {
        let obstacle = match test(analyser, own) {
            Ok(answer) => return Ok((answer, arrays)),
            Err(obstacle) => obstacle,
        };
        let has_jumps = any_stmt(&counted.body, &mut Stmt::is_terminator);
        let (&Obstacle::Object { object, .. }, false) = (&obstacle, has_jumps) else { return Err(obstacle) };
        arrays.push(find(cx, counted, &analyser.accesses(&cx.body, counted), object).ok_or(obstacle)?);
        own.objects.push(object);
    }
}

fn find(cx: &Context, counted: &Loop, accesses: &[Access], object: ObjectId) -> Option<WorkArray> {
    let own: Vec<_> = accesses.iter().filter(|it| it.touch.meets(Touch::Deep(object), &cx.body)).collect();
    let (model, element) = own.first().and_then(|first| first.place.as_deref().zip(first.element.as_ref()))?;
    let is_alike = |it: &&Access| {
        it.place.as_ref().is_some_and(|place| (place.object, &place.base, place.ty) == (object, &model.base, model.ty))
            && it.element.as_ref().is_some_and(|it| it.strides == element.strides && it.offset == 0.into())
    };
    let forms = Forms::new(counted);
    let is_dense = model.indices[0].stride == Expr::size(model.ty.size(cx.module));
    (own.iter().all(is_alike) && is_dense && model.base.is_atom() && forms.is_free(&model.base)).then_some(())?;
    let bytes = match model.indices.len() {
        1 => filled_in_order(cx, counted, &forms, &own)? * model.indices[0].stride.clone(),
        _ => filled_at_once(cx, &counted.body[own[0].position], model, &own)?,
    };
    Some(WorkArray { object, base: model.base.clone(), bytes })
}

/// For a local array of constant size whose first use is a perfect nest that stores to every element.
fn filled_at_once(cx: &Context, mut stmt: &Stmt, model: &Place, own: &[&Access]) -> Option<Expr> {
    let Expr::Slot(slot) = model.base else { return None };
    let mut bytes = i128::from(cx.body.slots[slot].size);
    for dimension in model.indices.iter().rev() {
        let Stmt::Loop(counted) = stmt else { return None };
        let stride = dimension.stride.as_int()?;
        (dimension.index == counted.index.into() && counted.count.as_int()? * stride == bytes).then_some(())?;
        (stmt, bytes) = (counted.body.last()?, stride);
    }
    let is_alone = own[1..].iter().all(|other| other.position != own[0].position);
    (is_alone && matches!(stmt, Stmt::Store(place, _) if **place == *model))
        .then(|| Expr::size(cx.body.slots[slot].size))
}

/// For a vector that single stores and loops fill upwards, with no read ahead of them: how many elements it needs.
fn filled_in_order(cx: &Context, counted: &Loop, forms: &Forms, own: &[&Access]) -> Option<Expr> {
    let (mut filled, mut length): (Filled, _) = (None, Expr::ZERO);
    let mut others: Vec<&Access> = Vec::new();
    for group in own.chunk_by(|one, other| one.position == other.position) {
        let stmt = &counted.body[group[0].position];
        let filling = group.iter().find(|it| it.is_write && is_sure(stmt, it) && continues(&filled, it));
        for access in group.iter().filter(|it| !it.is_write) {
            let behind = |write: &&&Access| is_behind(&filled, write, access);
            (is_within(&filled, access) || filling.filter(behind).is_some()).then_some(())?;
        }
        others.extend(group.iter().filter(|it| it.is_write && filling.is_none_or(|write| write.order != it.order)));
        if let Some(write) = filling {
            let [first, last] = range(write)?;
            filled = Some([filled.map_or(first, |filled| filled[0].clone()), last]);
            let mut end = forms.closed(cx, &write.place.as_ref()?.indices[0].index)?;
            if let Stmt::Loop(inner) = stmt {
                end = substituted(&end, &[inner.index], &[forms.count(cx, inner)? - Expr::ONE]);
            }
            length = length.max(Some(end + Expr::ONE).filter(|end| is_speculable(&cx.body, end))?);
        }
    }
    others.into_iter().all(|access| is_within(&filled, access)).then_some(length)
}

fn subscript(access: &Access) -> Option<&Linear> {
    Some(&access.element.as_ref()?.subscripts[0]).filter(|it| it.is_affine() && it.coefficient(Atom::Index(0)) == 0)
}

fn range(access: &Access) -> Option<[Linear; 2]> {
    let subscript = subscript(access)?;
    let mut ends = [subscript.without_indices(), subscript.without_indices()];
    for (level, count) in (0..).zip(&access.counts) {
        let step = subscript.coefficient(Atom::Index(level));
        if step != 0 {
            let end = &mut ends[usize::from(step > 0)];
            *end = end.clone() + (count.clone()? - 1.into()) * step;
        }
    }
    Some(ends)
}

fn is_at_most(first: &Linear, second: &Linear) -> bool {
    (second.clone() - first.clone()).as_constant().is_some_and(|gap| gap >= 0)
}

/// No index is negative.
fn is_from(start: &Linear, index: &Linear) -> bool {
    *start == 0.into() || is_at_most(start, index)
}

fn is_within(filled: &Filled, access: &Access) -> bool {
    filled
        .as_ref()
        .zip(range(access))
        .is_some_and(|([first, last], [low, high])| is_from(first, &low) && is_at_most(&high, last))
}

/// Whether the store is made each time that `stmt` runs: once, or for each index of a loop.
fn is_sure(stmt: &Stmt, write: &Access) -> bool {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Store(place, _) if write.place.as_ref() == Some(place));
    match stmt {
        Stmt::Loop(inner) => {
            let steps = subscript(write).is_some_and(|it| it.coefficient(Atom::Index(1)) == 1);
            let mut stores = 0;
            stmt.walk(&mut |stmt| stores += usize::from(is_it(stmt)));
            steps && stores == 1 && inner.body.iter().any(is_it)
        }
        _ => is_it(stmt),
    }
}

fn continues(filled: &Filled, write: &Access) -> bool {
    range(write).is_some_and(|[first, _]| filled.as_ref().is_none_or(|filled| first == filled[1].clone() + 1.into()))
}

/// Whether a read in the loop of `write` is of what that loop, or the code before it, has stored.
fn is_behind(filled: &Filled, write: &Access, read: &Access) -> bool {
    let (Some(stored), Some(loaded), Some([first, _]), Some([low, _])) =
        (subscript(write), subscript(read), range(write), range(read))
    else {
        return false;
    };
    let lag = i128::from(read.order < write.order);
    let start = filled.as_ref().map_or(&first, |filled| &filled[0]);
    write.counts.len() == 2 && is_at_most(&(loaded.clone() + lag.into()), stored) && is_from(start, &low)
}
