//! Gives each buffer its storage: the stack if its size is small and constant, else the runtime's pool.

use abi::entry;
use ir::array::{Definition, DefinitionKind, Purpose};
use ir::*;
use rustc_hash::FxHashMap;

use crate::RemarkKind;
use crate::context::{Context, remove_releases, store};
use crate::inspect::{constant_size, leaves, uses_one_of, values_defined_by};

/// The largest buffer on the stack, and the most that all of a function's buffers take there.
const LARGEST_ON_STACK: u64 = 16 << 10;
const STACK_BUDGET: u64 = 128 << 10;
const RECURSIVE_STACK_BUDGET: u64 = 2 << 10;

pub fn run(cx: &mut Context) {
    cx.replace_stmts(hoist_buffers);
    let mut addresses = FxHashMap::default();
    let mut budget = if cx.body.is_recursive { RECURSIVE_STACK_BUDGET } else { STACK_BUDGET };
    let mut may_be_null = Vec::new();
    cx.replace_stmts(|cx, stmt, out| match stmt {
        Stmt::Define(array, definition) => {
            if is_usually_empty(&definition) {
                may_be_null.push(array);
            }
            addresses.insert(array, allocate(cx, *definition, &mut budget, out));
        }
        Stmt::Release(array) => {
            if let Some(address @ Expr::Value(_)) = addresses.get(&array) {
                let mut free = Vec::new();
                cx.call_runtime(entry::TEMPORARY_FREE, vec![Argument::new(address.clone())], &mut free);
                if may_be_null.contains(&array) {
                    free = vec![Stmt::If(address.clone().differs(Expr::NULL), free, Vec::new())];
                }
                out.append(&mut free);
            }
        }
        other => out.push(other),
    });
    PartMut::Block(&mut cx.body.block).rewrite_exprs(&mut |expr| {
        if let Expr::Storage(array) = expr {
            *expr = addresses[array].clone();
        }
    });
}

/// Lets the iterations of a loop share the variables of one size that each defines and releases.
fn hoist_buffers(cx: &mut Context, mut stmt: Stmt, out: &mut Block) {
    let mut releases = Vec::new();
    if matches!(&stmt, Stmt::Loop(it) if it.body.iter().any(|it| matches!(it, Stmt::Define(..))) && !leaves(&it.body)) {
        let own = values_defined_by(&stmt);
        let Stmt::Loop(counted) = &mut stmt else { unreachable!("it is a loop") };
        counted.count = cx.hold(counted.count.take(), out);
        let runs = Expr::ZERO.less(counted.count.clone());
        let is_steady = |size: &Expr| size.is_atom() && !uses_one_of(size, &own);
        for mut inner in std::mem::take(&mut counted.body) {
            if let Stmt::Define(array, definition) = &mut inner
                && let (DefinitionKind::Buffer { shape, element_size, .. }, Purpose::Variable) =
                    (&mut definition.kind, definition.purpose)
                && shape.iter().chain([&*element_size]).all(is_steady)
            {
                if shape.iter().chain([&*element_size]).any(|size| size.as_int().is_none()) {
                    *element_size = cx.hold(runs.clone().select(element_size.take(), Expr::ZERO), out);
                }
                releases.push(*array);
                counted.is_independent = false;
                out.push(inner);
            } else {
                counted.body.push(inner);
            }
        }
        remove_releases(&mut counted.body, &|array| releases.contains(&array));
    }
    out.push(stmt);
    out.extend(releases.into_iter().map(Stmt::Release));
}

/// Such a buffer costs no call when it is empty.
fn is_usually_empty(definition: &Definition) -> bool {
    matches!(definition.purpose, Purpose::CopyIn | Purpose::StridedTarget(_))
}

fn allocate(cx: &mut Context, definition: Definition, budget: &mut u64, out: &mut Block) -> Expr {
    let DefinitionKind::Buffer { shape, element_size, alignment } = &definition.kind else {
        unreachable!("only buffers are left")
    };
    let size =
        constant_size(&[shape, std::slice::from_ref(element_size)].concat()).and_then(|it| u64::try_from(it).ok());
    explain(cx, &definition, shape.len(), size);
    if let Some(size) = size.filter(|&size| size <= LARGEST_ON_STACK.min(*budget) || size <= 256) {
        *budget = budget.saturating_sub(size);
        return Expr::Slot(cx.body.slots.push(Slot { size, alignment: *alignment }));
    }
    let bytes = cx.hold(Expr::product(shape) * element_size.clone(), out);
    if !is_usually_empty(&definition) {
        return cx.call_runtime(entry::TEMPORARY_ALLOCATE, vec![Argument::new(bytes)], out);
    }
    let (cell, mut then) = (cx.body.new_scalar(Ty::Ptr), Vec::new());
    let address = cx.call_runtime(entry::TEMPORARY_ALLOCATE, vec![Argument::new(bytes.clone())], &mut then);
    then.push(store(cell.clone(), address));
    out.push(Stmt::If(bytes.differs(Expr::ZERO), then, vec![store(cell.clone(), Expr::NULL)]));
    cx.hold(cell.load(), out)
}

fn explain(cx: &mut Context, definition: &Definition, rank: usize, size: Option<u64>) {
    use RemarkKind::{ConditionalTemporary, Temporary, Window};
    let (kind, reason) = match definition.purpose {
        Purpose::Variable => return,
        _ if rank == 0 || size == Some(0) => return,
        Purpose::Intrinsic(name) => (Temporary, format!("for {}", name.to_uppercase())),
        Purpose::Argument => (Temporary, "for the value of an expression".into()),
        Purpose::CopyIn if size.is_some() => (Temporary, "for an argument that is not contiguous".into()),
        Purpose::CopyIn => (ConditionalTemporary, "if the argument is not contiguous".into()),
        Purpose::StridedTarget(object) => {
            (ConditionalTemporary, format!("if the part of {} is not contiguous", cx.describe(object)))
        }
        Purpose::FunctionResult => (Temporary, "for a function's result".into()),
        Purpose::Constructor => (Temporary, "for an array constructor".into()),
        Purpose::Elements => (Temporary, "for strings or structures".into()),
        Purpose::Control => (Temporary, "for a mask or bounds that must keep their values".into()),
        Purpose::Overlap(object) => {
            (Temporary, format!("because elements of {} may be read after they are overwritten", cx.describe(object)))
        }
        Purpose::Window(object) => {
            (Window, format!("for just the part of {} that is still to be read", cx.describe(object)))
        }
        Purpose::PossibleOverlap(object) => {
            (ConditionalTemporary, format!("if {} overlaps the right side at run time", cx.describe(object)))
        }
    };
    let amount = size.map_or(format!("rank {rank}"), |size| format!("{size} bytes"));
    cx.remark(definition.span, kind, format!("an array temporary of {amount} is made {reason}"));
}
