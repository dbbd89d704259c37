//! Makes every store keep the marks of `-fcheck=undefined` true: see [`abi::unset`].
//!
//! This comes last, since only then is every store a statement of its own.

use abi::unset::{COPY_MARKS, MARK_SET, PATTERN};
use ir::*;

use crate::context::{Context, store};

pub fn run(cx: &mut Context) {
    if cx.options.keeps_marks {
        cx.replace_stmts(keep_marks);
    }
}

fn keep_marks(cx: &mut Context, stmt: Stmt, out: &mut Block) {
    match stmt {
        Stmt::Store(place, value) if matches!(place.content, Content::Data | Content::Bytes) => {
            return marked_store(cx, *place, value, out);
        }
        Stmt::Copy { ref target, ref source, ref bytes } => {
            let arguments = [target.clone().address(), source.clone().address(), bytes.clone()];
            cx.call_runtime(COPY_MARKS, arguments.map(Argument::new).into(), out);
        }
        Stmt::Fill { ref target, ref bytes, .. } => mark_set(cx, target, bytes.clone(), out),
        _ => {}
    }
    out.push(stmt);
}

fn mark_set(cx: &mut Context, place: &Place, bytes: Expr, out: &mut Block) {
    cx.call_runtime(MARK_SET, [place.clone().address(), bytes].map(Argument::new).into(), out);
}

/// The runtime is needed only by the first store to a place, and by one of the pattern itself.
fn marked_store(cx: &mut Context, place: Place, value: Expr, out: &mut Block) {
    let bytes = cx.size_of(place.ty);
    if let Ty::Record(_) | Ty::Bool | Ty::Ptr = place.ty {
        mark_set(cx, &place, bytes, out);
        return out.push(store(place, value));
    }
    let address = cx.hold(place.clone().address(), out);
    let pinned = Place::new(place.object, address, place.ty, Content::Bytes);
    let had_pattern = cx.hold(pinned.starts_with(PATTERN), out);
    out.push(store(place, value));
    let mut then = Block::new();
    mark_set(cx, &pinned, bytes, &mut then);
    out.push(Stmt::If(had_pattern.or(pinned.starts_with(PATTERN)), then, Block::new()));
}
