//! Writes a counter that each iteration steps by the same amount in terms of the loop's index.
//!
//! Old code keeps many, as in `jx = jx + incx`. Each would otherwise tie every iteration to the one before.

use ir::*;

use super::is_plain;
use crate::context::{Context, store};
use crate::inspect::{accessed_places, uses_one_of, values_defined_by};

/// `Let(value, counter)` and `Store(counter, value + step)`, at these positions of a loop's body.
struct Induction {
    counter: Place,
    step: Expr,
    load: usize,
    store: usize,
}

pub fn substitute_inductions(cx: &mut Context) {
    if cx.options.wraps {
        return;
    }
    let mut has_changed = false;
    cx.replace_stmts(|cx, mut stmt, out| {
        let mut after = Vec::new();
        while let Some(induction) = find(&cx.body, &stmt) {
            let Stmt::Loop(counted) = &mut stmt else { unreachable!("an induction belongs to a loop") };
            after.push(substitute(cx, counted, induction, out));
            has_changed = true;
        }
        out.push(stmt);
        out.append(&mut after);
    });
    if has_changed {
        crate::simplify::run(cx);
    }
}

fn find(body: &Body, stmt: &Stmt) -> Option<Induction> {
    let Stmt::Loop(counted) = stmt else { return None };
    let definition = |atom: &Expr| {
        counted.body.iter().enumerate().find_map(|(at, it)| match it {
            Stmt::Let(value, expr) if *atom == (*value).into() => Some((at, expr)),
            _ => None,
        })
    };
    counted.body.iter().enumerate().find_map(|(store, candidate)| {
        let Stmt::Store(counter, next) = candidate else { return None };
        let is_integer =
            matches!(counter.ty, Ty::Int(..=8)) && counter.content == Content::Data && counter.indices.is_empty();
        (is_integer && matches!(counter.base, Expr::Slot(_))).then_some(())?;
        let (_, Expr::Binary(operator @ (Binary::Add | Binary::Subtract), terms)) = definition(next)? else {
            return None;
        };
        let (load, _) =
            definition(&terms[0]).filter(|(_, expr)| matches!(expr, Expr::Load(place) if place == counter))?;
        let mut accesses = 0;
        accessed_places(stmt, &mut |place| accesses += usize::from(body.may_overlap(place, counter)));
        let own = values_defined_by(stmt);
        let is_steady = terms[1].is_atom() && !uses_one_of(&terms[1], &own) && counter.offset.as_int().is_some();
        (accesses == 2 && load < store && is_steady && is_plain(&counted.body)).then(|| {
            let step = Expr::ZERO.binary(*operator, body.convert(Conversion::Numeric, INDEX, terms[1].clone()));
            Induction { counter: (**counter).clone(), step, load, store }
        })
    })
}

/// Returns the statement that gives the counter its last value.
fn substitute(cx: &mut Context, counted: &mut Loop, induction: Induction, before: &mut Block) -> Stmt {
    let Induction { counter, step, .. } = induction;
    counted.count = cx.hold(counted.count.take(), before);
    let start = cx.hold(cx.body.convert(Conversion::Numeric, INDEX, counter.clone().load()), before);
    let after_steps =
        |steps: Expr| cx.body.convert(Conversion::Exact, counter.ty, start.clone() + steps * step.clone());
    if let Stmt::Let(_, expr) = &mut counted.body[induction.load] {
        *expr = after_steps(counted.index.into());
    }
    counted.body.remove(induction.store);
    let last = after_steps(counted.count.clone().max(Expr::ZERO));
    store(counter, last)
}
