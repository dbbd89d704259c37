//! Turns an allocation into a buffer, if its address goes nowhere and it is freed in the block that made it.
//!
//! That is the fate of the allocatable results and components of inlined functions, and of many local allocatable
//! arrays. As a buffer it is one object however often it was moved, and it can be contracted.

use cranelift_entity::SecondaryMap;
use ir::array::{Definition, DefinitionKind, Purpose};
use ir::*;
use source::Span;

use crate::context::{ALLOCATORS, Context, FREE};
use crate::inspect::{accessed_bases, count_uses};

/// An address is tested once and freed once.
const OTHER_USES: i32 = 2;

pub fn run(cx: &mut Context) {
    // The uses of each value other than as the base of a load or a store.
    let mut other_uses = count_uses(&cx.body.block);
    for stmt in &cx.body.block {
        accessed_bases(stmt, &mut |base| other_uses[base] -= 1);
    }
    let mut has_changed = false;
    cx.with_block(|cx, block| visit(cx, block, &other_uses, &mut has_changed));
    if has_changed {
        crate::simplify::run(cx);
    }
}

fn visit(cx: &mut Context, block: &mut Block, other_uses: &SecondaryMap<ValueId, i32>, has_changed: &mut bool) {
    if is_unlikely(block) {
        return;
    }
    for start in 0..block.len() {
        block[start].blocks_mut(&mut |inner| visit(cx, inner, other_uses, has_changed));
        if let Stmt::Call(call) = &block[start]
            && let Some(address) =
                call.result.filter(|&address| cx.calls(call, ALLOCATORS) && other_uses[address] == OTHER_USES)
            && let Some(length) = lifetime(cx, &block[start..], address)
        {
            localize(cx, &mut block[start..=start + length], address);
            *has_changed = true;
        }
    }
}

/// The position of the `free`, in statements that begin with a `malloc` whose failure ends the program.
fn lifetime(cx: &Context, stmts: &[Stmt], address: ValueId) -> Option<usize> {
    let [_, Stmt::Let(has_failed, test), Stmt::If(condition, failure, _), ..] = stmts else { return None };
    let is_checked = *test == Expr::from(address).equals(Expr::NULL)
        && *condition == (*has_failed).into()
        && matches!(failure.last(), Some(Stmt::Unreachable));
    let frees = |stmt: &Stmt| matches!(stmt, Stmt::Call(call) if cx.calls(call, FREE) && call.arguments[0].value == address.into());
    stmts.iter().position(frees).filter(|_| is_checked)
}

fn localize(cx: &mut Context, stmts: &mut [Stmt], address: ValueId) {
    let [Stmt::Call(allocation), Stmt::Let(_, test), inside @ .., free] = stmts else {
        unreachable!("its lifetime was found")
    };
    let (array, object) = (cx.body.arrays.push(()), cx.body.new_object(Origin::Local));
    let kind =
        DefinitionKind::Buffer { shape: Vec::new(), element_size: allocation.arguments[0].value.take(), alignment: 16 };
    (*test, *free) = (Expr::bool(false), Stmt::Release(array));
    let mut rename = |place: &mut Place| {
        if place.base == address.into() {
            cx.body.objects[object].name = cx.body.objects[place.object].name.clone();
            (place.object, place.base) = (object, Expr::Storage(array));
        }
    };
    inside.iter_mut().for_each(|stmt| stmt.parts_mut(&mut |part| part.rewrite_places(&mut rename)));
    stmts[0] =
        Stmt::Define(array, Box::new(Definition { kind, object, purpose: Purpose::Variable, span: Span::default() }));
}
