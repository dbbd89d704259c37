//! Turns each reduction into loops around an accumulator, or a short one into an expression.

use ir::array::Reduction;
use ir::*;

use crate::context::{Context, element_loops, store};
use crate::inspect::{calls_impure, constant_size, has_loop, size};

/// The most terms that are written out one by one, and the most code that they may come to.
pub const SHORT_REDUCTION: i128 = 16;
const LARGEST_WRITTEN_OUT: i128 = 400;
/// How many terms make a chain. A chain of products is one of fused operations; a tree of chains has a short path.
const CHAIN: usize = 3;

pub fn run(cx: &mut Context) {
    cx.replace_stmts(|cx, stmt, out| match stmt {
        Stmt::Reduce(reduction) if is_short(cx, &reduction) => write_out(cx, *reduction, out),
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

fn is_short(cx: &Context, reduction: &Reduction) -> bool {
    let rule = &reduction.rule;
    let fits =
        |count| (1..=SHORT_REDUCTION).contains(&count) && count * (size(&rule.body) as i128 + 4) <= LARGEST_WRITTEN_OUT;
    cx.options.level > 0
        && !cx.options.for_size
        && constant_size(&rule.shape).is_some_and(fits)
        && !has_loop(&rule.body)
}

fn write_out(cx: &mut Context, Reduction { result, operator, initial, rule, .. }: Reduction, out: &mut Block) {
    let mut terms = Vec::new();
    for mut position in 0..constant_size(&rule.shape).expect("its shape is constant") {
        let mut renamer = Renamer::default();
        for (&index, extent) in rule.indices.iter().zip(rule.shape.iter().filter_map(Expr::as_int)) {
            renamer.substitute(index, Expr::Int(position % extent, INDEX));
            position /= extent;
        }
        out.extend(renamer.copy_block(&mut cx.body, &rule.body));
        terms.push(cx.hold(renamer.copy_expr(&rule.results[0]), out));
    }
    // Regrouped integers may overflow on the way to a sum that does not.
    let is_integer = matches!(cx.body.values[result], Ty::Int(_));
    let combine =
        |left: Expr, right| if is_integer { accumulated(left, operator, right) } else { left.binary(operator, right) };
    let first = std::mem::replace(&mut terms[0], Expr::ZERO);
    terms[0] = combine(initial, first);
    while terms.len() > 1 {
        terms = terms.chunks(CHAIN).flat_map(|chain| chain.iter().cloned().reduce(combine)).collect();
    }
    out.push(Stmt::Let(result, terms.remove(0)));
}
