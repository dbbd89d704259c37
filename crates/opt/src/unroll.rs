//! Writes out the loops over small fixed shapes, so that their elements become scalars and the loop around them is an
//! innermost one.

use ir::*;

use crate::context::Context;
use crate::inspect::{has_calls_or_jumps, has_loop, size};

/// The most iterations of one loop, and the most code that they may come to.
const MOST_ITERATIONS: i128 = 4;
const LARGEST: i128 = 600;

pub fn run(cx: &mut Context) {
    let mut has_unrolled = false;
    cx.replace_stmts(|cx, stmt, out| match &stmt {
        Stmt::Loop(counted)
            if let Some(count) =
                small_count(counted).filter(|_| !cx.options.for_size && !has_calls_or_jumps(&stmt)) =>
        {
            for index in 0..count {
                let mut renamer = Renamer::default();
                renamer.substitute(counted.index, Expr::Int(index, INDEX));
                out.extend(renamer.copy_block(&mut cx.body, &counted.body));
            }
            has_unrolled = true;
        }
        _ => out.push(stmt),
    });
    if has_unrolled {
        crate::simplify::run(cx);
    }
}

fn small_count(counted: &Loop) -> Option<i128> {
    let count = counted.count.as_int().filter(|&count| count <= MOST_ITERATIONS && !has_loop(&counted.body))?;
    (count * size(&counted.body) as i128 <= LARGEST).then_some(count)
}
