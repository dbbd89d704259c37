//! Reorders nests of loops: interchange, with the distribution that it needs, and unroll-and-jam.
//!
//! Both interleave the iterations of one outer loop, and both keep the order of what each iteration does, so every sum
//! is formed as the program wrote it. The nest need not be perfect: see [`Nest`].

mod interchange;
mod jam;
mod legality;
mod scalars;
mod shape;

pub use interchange::interchange;
use ir::*;
pub use jam::unroll_and_jam;
use shape::Nest;

use crate::rules::has_loop;

/// Whether `body` has a loop that these passes would look at.
pub fn has_nest(body: &Body) -> bool {
    any_stmt(&body.block, &mut |stmt| as_nest(stmt).is_some())
}

/// A loop with loops in it, and nothing else but loads, stores and conditions.
fn as_nest(stmt: &Stmt) -> Option<&Loop> {
    let Stmt::Loop(counted) = stmt else { return None };
    let is_plain =
        |stmt: &Stmt| matches!(stmt, Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..) | Stmt::If(..) | Stmt::Loop(_));
    (has_loop(&counted.body) && !any_stmt(&counted.body, &mut |stmt| !is_plain(stmt))).then_some(counted)
}
