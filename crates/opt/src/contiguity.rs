//! Gives a loop over assumed-shape or pointer arrays a second form, for when their columns are contiguous.
//!
//! LLVM vectorises a loop only if it knows the strides, and it does not guess that one in bytes is an element's size.

use cranelift_entity::SecondaryMap;
use ir::*;
use rustc_hash::FxHashSet;

use crate::RemarkKind;
use crate::context::{Context, all};
use crate::inspect::{
    Definitions, accessed_places, calls_impure, count_uses, has_loop, size, uses_any, values_defined_by, viewed_object,
};

/// The largest loop that is copied, and the largest constant count at which the test costs more than it saves.
const LARGEST: usize = 1000;
const SHORT: i128 = 4;

/// Whether a loop of `body` may have something to gain. No loop of Fortran 77 has.
pub fn has_unknown_strides(body: &Body) -> bool {
    let mut found = false;
    for stmt in body.block.iter().filter(|stmt| has_loop(std::slice::from_ref(stmt))) {
        accessed_places(stmt, &mut |place| found |= has_unknown_stride(body, place));
    }
    found
}

/// Whether the first stride of `place` is probably the size of what it holds, but is not known to be.
fn has_unknown_stride(body: &Body, place: &Place) -> bool {
    let is_component = matches!(body.objects[viewed_object(body, place.object)].origin, Origin::Part { .. });
    place.indices.first().is_some_and(|first| first.stride.as_int().is_none())
        && place.content == Content::Data
        && place.offset == Expr::ZERO
        && !matches!(place.ty, Ty::Record(_))
        && !is_component
}

pub fn run(cx: &mut Context) {
    if !cx.options.for_size {
        let uses = (cx.options.level >= 3).then(|| count_uses(&cx.body.block));
        cx.with_block(|cx, block| visit(cx, block, uses.as_ref()));
    }
}

type Uses = SecondaryMap<ValueId, i32>;

/// Loops with no count are copied only if the `uses` of the whole body are given.
fn visit(cx: &mut Context, block: &mut Block, uses: Option<&Uses>) {
    if is_unlikely(block) {
        return;
    }
    for stmt in block {
        let guesses = match (&*stmt, uses) {
            (Stmt::Forever(_), Some(uses)) => search_guesses(&cx.body, stmt, uses),
            _ => guesses(&cx.body, stmt),
        };
        if guesses.is_empty() {
            stmt.blocks_mut(&mut |inner| visit(cx, inner, uses));
            continue;
        }
        let mut renamer = Renamer::default();
        guesses.iter().for_each(|(stride, size)| renamer.substitute(*stride, size.clone()));
        let fast = renamer.copy_block(&mut cx.body, std::slice::from_ref(stmt));
        if let Stmt::Loop(counted) = stmt {
            cx.remark(counted.span, RemarkKind::Versioned, "this loop has a form for contiguous arrays");
        }
        let holds = all(guesses.into_iter().map(|(stride, size)| Expr::from(stride).equals(size)));
        *stmt = Stmt::If(holds, fast, vec![Stmt::Unlikely, std::mem::replace(stmt, Stmt::Unlikely)]);
    }
}

/// The strides that an innermost loop walks along, each with its likely value.
fn guesses(body: &Body, stmt: &Stmt) -> Vec<(ValueId, Expr)> {
    let Stmt::Loop(counted) = stmt else { return Vec::new() };
    let is_short = |count: &Expr| count.as_int().is_some_and(|count| count <= SHORT);
    let has_long_loop = any_stmt(&counted.body, &mut |stmt| match stmt {
        Stmt::Loop(inner) => inner.count.as_int().is_none_or(|count| count > crate::reductions::SHORT_REDUCTION),
        other => matches!(other, Stmt::Forever(_)),
    });
    if has_long_loop || calls_impure(&counted.body) || is_short(&counted.count) || size(&counted.body) > LARGEST {
        return Vec::new();
    }
    let (definitions, own) = (Definitions::of(&counted.body), values_defined_by(stmt));
    let mut indices = Vec::new();
    stmt.walk(&mut |stmt| {
        if let Stmt::Loop(inner) = stmt {
            indices.push(inner.index)
        }
    });
    strides_in(body, stmt, &own, |index| definitions.expand(index).is_some_and(|index| uses_any(&index, &indices)))
}

/// As [`guesses`], for a nest of loops with no counts. A product with a stride delays each branch of such a search.
fn search_guesses(body: &Body, stmt: &Stmt, uses: &Uses) -> Vec<(ValueId, Expr)> {
    let block = std::slice::from_ref(stmt);
    let is_unsuited = any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Loop(_) | Stmt::Call(_)));
    let (own, uses_inside) = (values_defined_by(stmt), count_uses(block));
    if is_unsuited || size(block) > LARGEST || own.iter().any(|&value| uses[value] != uses_inside[value]) {
        return Vec::new();
    }
    strides_in(body, stmt, &own, |_| true)
}

/// Those that `stmt` does not define, of the places whose first subscript `moves`.
fn strides_in(
    body: &Body,
    stmt: &Stmt,
    own: &FxHashSet<ValueId>,
    moves: impl Fn(&Expr) -> bool,
) -> Vec<(ValueId, Expr)> {
    let mut guesses: Vec<(ValueId, Expr)> = Vec::new();
    accessed_places(stmt, &mut |place| {
        if has_unknown_stride(body, place)
            && let Index { index, stride: Expr::Value(stride) } = &place.indices[0]
            && !own.contains(stride)
            && guesses.iter().all(|guess| guess.0 != *stride)
            && moves(index)
        {
            guesses.push((*stride, Expr::size(place.ty.scalar_size())));
        }
    });
    guesses
}
