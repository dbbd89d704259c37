//! Turns the statements that are too large for one piece into smaller ones, labels and jumps.

use ir::*;

use super::{LARGEST_PIECE, weight};
use crate::context::{Context, store};

const CASES_IN_ONE_SWITCH: usize = 256;
const LONGEST_EXPRESSION: usize = 100;
/// By [`weight`]. Choosing and scheduling instructions takes time that grows with the square of a basic block.
const LONGEST_STRAIGHT_RUN: usize = 300;

/// Takes the function's statements.
pub fn into_pieces(cx: &mut Context) -> Vec<Block> {
    let mut flat = Block::new();
    let block = std::mem::take(&mut cx.body.block);
    flatten(cx, block, &mut flat);
    let (mut pieces, mut filled, mut straight) = (vec![Block::new()], 0, 0);
    for stmt in flat {
        // Few values live from one statement of the source to the next, so a cut waits a while for one.
        let slack = if let Stmt::Source(_) = stmt { 1 } else { 2 };
        if filled >= slack * LARGEST_PIECE || straight >= slack * LONGEST_STRAIGHT_RUN {
            pieces.push(Block::new());
            (filled, straight) = (0, 0);
        }
        let added = weight(std::slice::from_ref(&stmt));
        filled += added;
        straight = if matches!(stmt, Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..)) { straight + added } else { 0 };
        pieces.last_mut().expect("there is always one").push(stmt);
    }
    pieces
}

fn flatten(cx: &mut Context, block: Block, out: &mut Block) {
    for stmt in block {
        let is_large = weight(std::slice::from_ref(&stmt)) > LARGEST_PIECE;
        match stmt {
            Stmt::Unlikely => {}
            Stmt::If(condition, then, otherwise) if is_large => {
                let [middle, end] = [(); 2].map(|()| cx.body.labels.push(()));
                out.push(jump_unless(condition, middle));
                flatten(cx, then, out);
                out.extend([Stmt::Goto(end), Stmt::Label(middle)]);
                flatten(cx, otherwise, out);
                out.push(Stmt::Label(end));
            }
            Stmt::Forever(body) if is_large => {
                let start = cx.body.labels.push(());
                out.push(Stmt::Label(start));
                flatten(cx, body, out);
                out.push(Stmt::Goto(start));
            }
            Stmt::Loop(counted) if is_large => {
                let [start, end] = [(); 2].map(|()| cx.body.labels.push(()));
                let (counter, count, index) = (cx.body.new_scalar(INDEX), cx.hold(counted.count, out), counted.index);
                out.extend([store(counter.clone(), Expr::ZERO), Stmt::Label(start)]);
                out.extend([Stmt::Let(index, counter.clone().load()), jump_unless(Expr::from(index).less(count), end)]);
                flatten(cx, counted.body, out);
                out.extend([store(counter, Expr::from(index) + Expr::ONE), Stmt::Goto(start), Stmt::Label(end)]);
            }
            Stmt::Switch(selector, cases, default) if is_large => {
                let selector = cx.hold(selector, out);
                for some in cases.chunks(CASES_IN_ONE_SWITCH) {
                    let rest = cx.body.labels.push(());
                    out.extend([Stmt::Switch(selector.clone(), some.to_vec(), rest), Stmt::Label(rest)]);
                }
                out.push(Stmt::Goto(default));
            }
            mut stmt if is_large => {
                stmt.parts_mut(&mut |part| {
                    if let PartMut::Expr(expr) = part {
                        shorten(cx, expr, out);
                    }
                });
                out.push(stmt);
            }
            _ => out.push(stmt),
        }
    }
}

/// Names the operands of each operation that has grown large, so that a cut can fall inside an expression. Returns the
/// number of operations that are left.
fn shorten(cx: &mut Context, expr: &mut Expr, out: &mut Block) -> usize {
    let mut size = usize::from(!expr.is_atom());
    expr.operands_mut(&mut |operand| size += shorten(cx, operand, out));
    match expr {
        Expr::Binary(_, operands) if size > LONGEST_EXPRESSION => {
            cx.hold_all(&mut operands[..], out);
            1
        }
        _ => size,
    }
}

fn jump_unless(condition: Expr, label: LabelId) -> Stmt {
    Stmt::If(!condition, vec![Stmt::Goto(label)], Block::new())
}
