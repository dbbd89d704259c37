//! Fills a buffer with the elements of an array value.

use ir::array::{Definition, DefinitionKind, Reduction, Rule};
use ir::*;
use source::Span;

use super::Array;
use crate::context::{Buffer, Context, element_loops, store, values};
use crate::inspect::{Definitions, calls_impure, constant_size, uses_any};
use crate::reductions::{SHORT_REDUCTION, accumulated};

/// The type of a rule's elements, and the type that keeps them in memory.
fn element_types(cx: &Context, rule: &Rule, logical_kind: u8) -> (Ty, Ty) {
    let ty = cx.body.type_of(&rule.results[0]);
    (ty, if ty == Ty::Bool { Ty::Int(logical_kind) } else { ty })
}

pub fn rule(cx: &mut Context, array: ArrayId, definition: Definition, out: &mut Block) -> Array {
    let Definition { kind: DefinitionKind::Rule { mut rule, logical_kind }, object, purpose, span } = definition else {
        unreachable!("the definition is a rule")
    };
    let (ty, kept) = element_types(cx, &rule, logical_kind);
    cx.hold_all(&mut rule.shape, out);
    let buffer = cx.define_buffer((array, object), &rule.shape, cx.size_of(kept), (purpose, span), out);
    if prefers_accumulation(&rule) && ty == kept {
        accumulate(cx, &buffer, rule, span, out);
    } else {
        let is_independent = !calls_impure(&rule.body);
        let element = cx.body.convert(Conversion::Numeric, kept, rule.results.remove(0));
        rule.body.push(store(buffer.place(values(&rule.indices), kept), element));
        out.extend(element_loops(&rule.indices, &rule.shape, rule.body, is_independent, span));
    }
    Array::Stored(buffer, ty, kept)
}

/// The reduction that is all of a rule, apart from index arithmetic before it.
fn sole_reduction(rule: &Rule) -> Option<&Reduction> {
    let (Stmt::Reduce(reduction), before) = rule.body.split_last()? else { return None };
    let mut own = rule.indices.clone();
    for stmt in before {
        let Stmt::Let(value, _) = stmt else { return None };
        own.push(*value);
    }
    let is_rectangular = !reduction.rule.shape.iter().chain([&reduction.initial]).any(|expr| uses_any(expr, &own));
    (is_rectangular && rule.results[..] == [reduction.result.into()]).then_some(reduction)
}

/// Whether a rule reduces across columns, so that memory is better walked with the reduction's loop outside.
pub fn prefers_accumulation(rule: &Rule) -> bool {
    let (Some(reduction), Some(&first)) = (sole_reduction(rule), rule.indices.first()) else { return false };
    let is_short = |shape| constant_size(shape).is_some_and(|size| size <= SHORT_REDUCTION);
    if is_short(&reduction.rule.shape) || constant_size(&rule.shape[..1]).is_some_and(|rows| rows < 4) {
        return false;
    }
    let definitions = Definitions::of(&rule.body);
    let mut votes = 0;
    reduction.rule.parts(&mut |part| {
        part.walk_exprs(&mut |expr| {
            if let Expr::Load(place) = expr
                && let [leading, _, ..] = &place.indices[..]
                && let Some(subscript) = definitions.expand(&leading.index)
            {
                votes += 2 * i32::from(uses_any(&subscript, &[first]));
                votes -= i32::from(uses_any(&subscript, &reduction.rule.indices));
            }
        });
    });
    votes > 0 && !calls_impure(&rule.body)
}

/// Sets each column to the initial value, then combines the terms into it one column at a time.
fn accumulate(cx: &mut Context, buffer: &Buffer, mut rule: Rule, span: Span, out: &mut Block) {
    let Some(Stmt::Reduce(reduction)) = rule.body.pop() else { unreachable!("the rule ends with its reduction") };
    let Reduction { result, operator, initial, rule: mut terms, .. } = *reduction;
    let element = buffer.place(values(&rule.indices), cx.body.values[result]);
    let (row, rows) = (&rule.indices[..1], &rule.shape[..1]);
    let mut column = cx.fresh(element_loops(row, rows, vec![store(element.clone(), initial)], true, span));
    rule.body.append(&mut terms.body);
    rule.body.push(store(element.clone(), accumulated(element.load(), operator, terms.results.remove(0))));
    let step = element_loops(row, rows, rule.body, true, span);
    column.extend(element_loops(&terms.indices, &terms.shape, step, false, span));
    out.extend(element_loops(&rule.indices[1..], &rule.shape[1..], column, true, span));
}

pub fn pack(cx: &mut Context, array: ArrayId, definition: Definition, out: &mut Block) -> Array {
    let Definition { kind: DefinitionKind::Pack { mut rule, count, logical_kind }, object, purpose, span } = definition
    else {
        unreachable!("the definition is a PACK")
    };
    let (ty, kept) = element_types(cx, &rule, logical_kind);
    cx.hold_all(&mut rule.shape, out);
    let count = cx.hold(count, out);
    let buffer = cx.define_buffer((array, object), &[count], cx.size_of(kept), (purpose, span), out);
    let (counter, spare) = (cx.body.new_scalar(INDEX), cx.body.new_scalar(kept));
    out.push(store(counter.clone(), Expr::ZERO));
    let is_kept = cx.hold(rule.results.remove(1), &mut rule.body);
    let element = cx.body.convert(Conversion::Numeric, kept, rule.results.remove(0));
    // An element that is not kept goes to a spare slot, so that there is no branch to mispredict.
    let address = is_kept.clone().select(buffer.place([counter.clone().load()], kept).address(), spare.address());
    rule.body.push(store(Place::new(object, address, kept, Content::Data), element));
    rule.body.push(store(counter.clone(), counter.load() + cx.body.convert(Conversion::Numeric, INDEX, is_kept)));
    out.extend(element_loops(&rule.indices, &rule.shape, rule.body, false, span));
    Array::Stored(buffer, ty, kept)
}
