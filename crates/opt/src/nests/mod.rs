//! Reorders nests of loops: interchange, with the distribution that it needs, and unroll-and-jam.
//!
//! Both interleave the iterations of one outer loop, and both keep the order of what each iteration does, so every sum
//! is formed as the program wrote it. The nest need not be perfect: see [`Nest`].

mod inductions;
mod interchange;
mod jam;
mod legality;
mod scalars;
mod shape;

pub use inductions::substitute_inductions;
pub use interchange::interchange;
use ir::*;
pub use jam::unroll_and_jam;
use shape::Nest;

use crate::rules::has_loop;

/// Whether `body` has a loop that these passes would look at.
pub fn has_nest(body: &Body) -> bool {
    any_stmt(&body.block, &mut |stmt| as_nest(stmt).is_some())
}

/// A plain loop with loops in it.
fn as_nest(stmt: &Stmt) -> Option<&Loop> {
    let Stmt::Loop(counted) = stmt else { return None };
    (has_loop(&counted.body) && is_plain(&counted.body)).then_some(counted)
}

/// Whether `block` has nothing but loads, stores, conditions and counted loops.
fn is_plain(block: &[Stmt]) -> bool {
    !any_stmt(block, &mut |stmt| {
        !matches!(stmt, Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..) | Stmt::If(..) | Stmt::Loop(_))
    })
}
