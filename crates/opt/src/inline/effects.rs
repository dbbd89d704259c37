//! Narrows what each call is said to reach, where the callee's body shows that it reaches less.

use ir::*;
use rustc_hash::FxHashMap;

use crate::analysis::{Touch, all_touches};
use crate::context::Context;

/// What a procedure does beyond its arguments and its own variables.
#[derive(Clone, Copy, Default)]
struct Effects {
    reads: bool,
    writes: bool,
    uses_runtime: bool,
}

pub fn note_effects(cx: &mut Context) {
    let mut known = FxHashMap::default();
    cx.replace_stmts(|cx, mut stmt, out| {
        if let Stmt::Call(call) = &mut stmt
            && let Expr::Function(function) = call.callee
            && let Some(callee) = &cx.module.functions[function].body
            && matches!(call.reach, Reach::ReadsAll | Reach::Anything)
        {
            let Effects { reads, writes, uses_runtime } =
                *known.entry(function).or_insert_with(|| effects(cx.module, callee));
            call.reach = match (call.reach, reads || writes) {
                (Reach::Anything, _) if writes || uses_runtime => Reach::Anything,
                (_, true) => Reach::ReadsAll,
                (_, false) => Reach::Arguments,
            };
        }
        out.push(stmt);
    });
}

fn effects(module: &Module, body: &Body) -> Effects {
    let is_constant =
        |object| matches!(body.root_origin(object), Origin::Static(global) if module.globals[global].is_constant);
    let is_own = |object| matches!(body.root_origin(object), Origin::Local | Origin::Dummy) || is_constant(object);
    let mut effects = Effects::default();
    for stmt in &body.block {
        all_touches(stmt, &mut |touch, is_write| match touch {
            Touch::Outside | Touch::Everything => effects.uses_runtime = true,
            _ if touch.object().is_some_and(is_own) => {}
            _ if is_write => effects.writes = true,
            _ => effects.reads = true,
        });
    }
    let mut is_volatile = false;
    let mut note = |place: &Place| is_volatile |= place.content == Content::Volatile;
    body.block.iter().for_each(|stmt| crate::inspect::accessed_places(stmt, &mut note));
    Effects { uses_runtime: effects.uses_runtime || is_volatile, ..effects }
}
