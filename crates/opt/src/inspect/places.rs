//! The memory that some code names.

use cranelift_entity::SecondaryMap;
use ir::array::{Assignment, Rule};
use ir::*;

use super::{Definitions, is_affine};

/// An atom plus a constant.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub base: Expr,
    pub offset: i128,
}

impl Address {
    pub fn of(place: &Place) -> Option<Address> {
        let term =
            |it: &Index| if it.index == Expr::ZERO { Some(0) } else { Some(it.index.as_int()? * it.stride.as_int()?) };
        let offset =
            place.indices.iter().try_fold(place.offset.as_int()?, |sum, index| sum.checked_add(term(index)?))?;
        place.base.is_atom().then(|| Address { base: place.base.clone(), offset })
    }

    /// Whether two scalars lie at constant distances from one base, and share no byte.
    pub fn are_apart(first: &Place, second: &Place) -> bool {
        Address::of(first).zip(Address::of(second)).is_some_and(|(one, other)| {
            let gap = other.offset - one.offset;
            one.base == other.base && (gap >= first.ty.scalar_size().into() || -gap >= second.ty.scalar_size().into())
        })
    }
}

/// The scalar at an address in constant data.
pub fn constant_at(module: &Module, address: &Address, ty: Ty) -> Option<Expr> {
    let (Expr::Global(global), Ty::Int(size @ ..=8) | Ty::Real(size @ ..=8)) = (&address.base, ty) else { return None };
    let global = Some(&module.globals[*global]).filter(|it| it.is_constant && it.linkage != Linkage::Imported)?;
    let start = u64::try_from(address.offset).ok().filter(|start| start + u64::from(size) <= global.size)?;
    let byte = |at: u64| match global.contents[..global.contents.partition_point(|piece| piece.offset <= at)].last() {
        Some(Piece { offset, data: Data::Bytes { bytes, repeat } }) if at - offset < bytes.len() as u64 * repeat => {
            Some(bytes[(at - offset) as usize % bytes.len()])
        }
        Some(Piece { data: Data::Global(..) | Data::Function(_), .. }) => None,
        _ => Some(0),
    };
    let bits =
        (start..start + u64::from(size)).rev().try_fold(0u128, |bits, at| Some(bits << 8 | u128::from(byte(at)?)))?;
    Some(if ty == Ty::Real(size) { Expr::Real(bits, size) } else { Expr::wrapped(bits as i128, ty) })
}

pub fn has_load(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Load(_)))
}

/// Visits each place that `stmt` reads or writes, at any depth.
pub fn accessed_places<'a>(stmt: &'a Stmt, visit: &mut impl FnMut(&'a Place)) {
    stmt.walk_exprs(&mut |expr| {
        if let Expr::Load(place) = expr {
            visit(place)
        }
    });
    stmt.walk(&mut |stmt| {
        if let Stmt::Store(place, _) = stmt {
            visit(place)
        }
    });
}

/// Visits the base of each of those places, where it is a value.
pub fn accessed_bases(stmt: &Stmt, visit: &mut impl FnMut(ValueId)) {
    accessed_places(stmt, &mut |place| {
        if let Expr::Value(base) = place.base {
            visit(base);
        }
    });
}

/// Visits each place that `block` reads, writes or takes the address of, at any depth.
pub fn named_places<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Place)) {
    walk_block(block, &mut |stmt| {
        stmt.parts(&mut |part| match part {
            Part::Place(place) => visit(place),
            Part::Expr(_) | Part::Block(_) | Part::Defines(_) => {}
        });
    });
    for stmt in block {
        stmt.walk_exprs(&mut |expr| {
            if let Expr::Load(place) | Expr::Address(place) = expr {
                visit(place)
            }
        });
    }
}

/// How often `block` names each slot.
pub fn count_slots(block: &Block) -> SecondaryMap<SlotId, i32> {
    let mut counts = SecondaryMap::new();
    Part::Block(block).walk_exprs(&mut |expr| {
        if let Expr::Slot(slot) = expr {
            counts[*slot] += 1
        }
    });
    counts
}

pub fn target_place(assignment: &Assignment) -> &Place {
    let Expr::Address(place) = &assignment.target.rule.results[0] else { unreachable!("a target is a place") };
    place
}

/// The place that a rule reads, if the rule is just a section or a transposition of an array in memory.
pub fn viewed_place(rule: &Rule) -> Option<Place> {
    if !rule.body.iter().all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Source(_))) {
        return None;
    }
    let Expr::Load(place) = Definitions::of(&rule.body).expand(&rule.results[0])? else { return None };
    (place.content == Content::Data && is_affine(&place.clone().address(), &rule.indices)).then_some(*place)
}

/// The origin of an object that is all of `whole`, but has subscripts of its own.
pub fn view_of(whole: ObjectId) -> Origin {
    Origin::Part { whole, offset: 0, size: u64::MAX }
}

/// The object that `object` is a view of, or else itself.
pub fn viewed_object(body: &Body, object: ObjectId) -> ObjectId {
    body.parent(object)
        .filter(|&whole| body.objects[object].origin == view_of(whole))
        .map_or(object, |whole| viewed_object(body, whole))
}

/// Whether evaluating `expr` is harmless even where the program does not ask for it.
pub fn is_speculable(body: &Body, expr: &Expr) -> bool {
    !expr.any(&mut |node| match node {
        Expr::Load(place) => !is_readable(body, place),
        Expr::Binary(Binary::Divide | Binary::Remainder, operands) => operands[1].as_int().is_none_or(|it| it < 1),
        Expr::Binary(_, operands) => matches!(body.type_of(&operands[1]), Ty::Real(_) | Ty::Complex(_)),
        Expr::Math(..) => true,
        _ => false,
    })
}

/// Whether `place` exists throughout the function.
pub fn is_readable(body: &Body, place: &Place) -> bool {
    let Some(offset) = place.offset.as_int() else { return false };
    let exists = match place.base {
        Expr::Slot(_) | Expr::Global(_) => true,
        Expr::Value(base) => body
            .parameters
            .iter()
            .any(|it| it.value == base && (it.role == Role::Chain || offset < it.promises.readable.into())),
        _ => false,
    };
    exists && place.indices.is_empty() && place.content != Content::Volatile
}
