//! Cuts a huge function into pieces, since many of LLVM's passes take time that grows faster than a function does.
//!
//! The function is first made a flat list of statements of moderate size. Each piece of that list becomes a function
//! that takes a *state*, which says where to start, and returns the next. The original keeps the storage that they
//! share, and calls one after another. A loop of ordinary size stays whole, and is optimised as it would have been.

mod flatten;
mod piece;
mod sharing;

use cranelift_entity::SecondaryMap;
use ir::*;

use self::sharing::Shared;
use crate::Options;
use crate::context::{Context, store};
use crate::inspect::size;

pub const NAME: &str = "split";

/// By [`weight`]. Some 2,000 lines of plain statements.
const LARGEST_FUNCTION: usize = 20_000;
const LARGEST_PIECE: usize = 2_000;

/// A state is the number of a piece, shifted by this, plus the number of a label in it; or 0 for its start.
const PIECE_SHIFT: u32 = 32;
const FINISHED: i64 = -1;

/// A call counts for more, as it may be inlined, and so does each way out of a switch.
fn weight(block: &[Stmt]) -> usize {
    let mut costly = 0;
    walk_block(block, &mut |stmt| match stmt {
        Stmt::Call(_) => costly += 1,
        Stmt::Switch(_, cases, _) => costly += cases.len(),
        _ => {}
    });
    size(block) + 4 * costly
}

/// One whose variables a debugger is to see stays whole.
fn is_huge(body: &Body) -> bool {
    body.debug_variables.is_empty() && weight(&body.block) > LARGEST_FUNCTION
}

/// Returns the functions that it has changed or made.
pub fn run(module: &mut Module, options: &Options) -> Vec<FunctionId> {
    let mut changed = Vec::new();
    for function in module.functions.keys() {
        let Some(body) = module.functions[function].body.take_if(|body| is_huge(body)) else {
            continue;
        };
        let name = module.functions[function].name.clone();
        let mut cx = Context { module, body, options, remarks: &mut Vec::new() };
        changed.extend(split(&mut cx, &name).into_iter().chain([function]));
        module.functions[function].body = Some(cx.body);
    }
    changed
}

fn split(cx: &mut Context, name: &str) -> Vec<FunctionId> {
    let mut pieces = flatten::into_pieces(cx);
    let mut homes = SecondaryMap::new();
    for (number, piece) in pieces.iter().enumerate() {
        walk_block(piece, &mut |stmt| {
            if let Stmt::Label(label) = stmt {
                homes[*label] = number;
            }
        });
    }
    let shared = Shared::arrange(cx, &mut pieces, &homes);
    let bodies = piece::into_bodies(&cx.body, pieces, &homes, &shared);
    let define = |(number, body)| {
        let name = format!("{name}.piece{number}");
        cx.module.functions.push(Function { name, linkage: Linkage::Private, effect: None, body: Some(body) })
    };
    let functions: Vec<_> = bodies.into_iter().enumerate().map(define).collect();
    let table = cx.module.globals.push(table_of(&functions, format!("{name}.pieces")));
    cx.body.block = dispatcher(cx, table, &shared);
    functions
}

/// Calling through a table also keeps LLVM from putting the pieces back together.
fn table_of(functions: &[FunctionId], name: String) -> Global {
    let entry = |(number, &function): (u64, _)| Piece { offset: 8 * number, data: Data::Function(function) };
    Global {
        name,
        linkage: Linkage::Private,
        size: 8 * functions.len() as u64,
        alignment: 8,
        is_constant: true,
        has_identity: false,
        is_thread_local: false,
        contents: (0..).zip(functions).map(entry).collect(),
    }
}

fn dispatcher(cx: &mut Context, table: GlobalId, shared: &Shared) -> Block {
    cx.body.slots.clear();
    let mut block = vec![Stmt::Source(cx.body.span)];
    block.extend(shared.frames.iter().map(|frame| Stmt::Let(frame.base, Expr::Slot(cx.body.slots.push(frame.slot)))));
    block.extend(cx.body.parameters.iter().filter_map(|parameter| shared.saving(parameter.value)));
    let (state, next) = (cx.body.new_scalar(INDEX), cx.new_index());
    block.push(store(state.clone(), Expr::ZERO));

    let number = state.clone().load().binary(Binary::ShiftRightLogical, Expr::size(PIECE_SHIFT.into()));
    let first =
        Place::new(cx.body.new_object(Origin::Static(table)), Expr::Global(table), Ty::Ptr, Content::Descriptor);
    let callee = Place { offset: number * Expr::size(8), ..first }.load();
    let pointers = shared.parameters().map(|parameter| parameter.value.into());
    let arguments = pointers.chain([state.clone().load()]).map(Argument::new).collect();
    let finish = Stmt::Return(shared.result.clone().map(Place::load));
    block.push(Stmt::Forever(vec![
        Stmt::Call(Box::new(Call { callee, arguments, result: Some(next), reach: Reach::Anything })),
        Stmt::If(Expr::from(next).equals(Expr::index(FINISHED)), vec![finish], Block::new()),
        store(state, next.into()),
    ]));
    block
}
