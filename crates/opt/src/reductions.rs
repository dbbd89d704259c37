//! Turns each reduction into loops around an accumulator.

use ir::array::Reduction;
use ir::*;

use crate::context::{Context, element_loops, store};
use crate::rules::calls_impure;

pub fn run(cx: &mut Context) {
    cx.replace_stmts(|cx, stmt, out| match stmt {
        Stmt::Reduce(reduction) => expand(cx, *reduction, out),
        other => out.push(other),
    });
}

/// `accumulator` combined with `term`, in an order that may be changed.
pub fn accumulated(accumulator: Expr, operator: Binary, term: Expr) -> Expr {
    let operator = match operator {
        Binary::Add => Binary::AddInAnyOrder,
        Binary::Multiply => Binary::MultiplyInAnyOrder,
        other => other,
    };
    Expr::Binary(operator, Box::new([accumulator, term]))
}

fn expand(cx: &mut Context, Reduction { result, operator, initial, mut rule, span }: Reduction, out: &mut Block) {
    cx.hold_all(&mut rule.shape, out);
    let accumulator = cx.body.new_scalar(cx.body.values[result]);
    out.push(store(accumulator.clone(), initial));
    let is_independent = !calls_impure(&rule.body);
    let next = accumulated(accumulator.clone().load(), operator, rule.results.remove(0));
    rule.body.push(store(accumulator.clone(), next));
    out.extend(element_loops(&rule.indices, &rule.shape, rule.body, is_independent, span));
    out.push(Stmt::Let(result, accumulator.load()));
}
