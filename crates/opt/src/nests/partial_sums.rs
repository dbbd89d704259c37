//! Gives each column or strip of a SUM a sum of its own, and adds those up in order.
//!
//! The result is then the same whether one thread forms the parts or several do.

use ir::*;

use super::legality::Own;
use super::scalars::{Scalars, replace_places};
use super::{LARGEST, part_of, strips};
use crate::context::{Context, store, zero};
use crate::inspect::{has_loop, has_unordered_step, size};

const STRIP: i64 = 2048;
/// A sum of constant length below this is never worth threads.
const SHORT: i128 = 1 << 15;

pub fn partial_sums(cx: &mut Context) {
    cx.with_block(visit);
}

fn visit(cx: &mut Context, block: &mut Block) {
    for stmt in block {
        let Stmt::Loop(counted) = stmt else {
            stmt.blocks_mut(&mut |inner| visit(cx, inner));
            continue;
        };
        let sums = sums_of(cx, counted);
        if sums.is_empty() {
            // Its own iterations are the parts that threads would share.
            if !counted.is_independent && counted.promise == Promise::None {
                visit(cx, &mut counted.body);
            }
        } else if has_loop(&counted.body) {
            counted.body = with_own_sums(cx, std::mem::take(&mut counted.body), &sums);
        } else if counted.count.is_atom() && counted.count.as_int().is_none_or(|count| count >= SHORT) {
            *stmt = strips(cx, [counted.count.clone(), Expr::index(STRIP)], counted.span, |cx, range| {
                let strip = part_of(cx, counted, range, &counted.body);
                with_own_sums(cx, vec![strip], &sums)
            });
        }
    }
}

fn sums_of(cx: &Context, counted: &Loop) -> Vec<Place> {
    let has_sum = has_unordered_step(&cx.body, &counted.body);
    if !has_sum || counted.promise == Promise::Simd || !super::is_plain(&counted.body) || size(&counted.body) > LARGEST
    {
        return Vec::new();
    }
    let gathering = super::accumulators::Gathering::Operator(Binary::AddInAnyOrder);
    let own = Own::new(&cx.body, counted, &Scalars::of_block(&counted.body), |it| {
        it.gathering == gathering && !it.is_exact(cx.options)
    });
    own.accumulators.into_iter().map(|it| it.place).filter(|place| matches!(place.base, Expr::Slot(_))).collect()
}

fn with_own_sums(cx: &mut Context, mut block: Block, sums: &[Place]) -> Block {
    let pairs: Vec<_> = sums.iter().map(|sum| (sum.clone(), cx.body.new_scalar(sum.ty))).collect();
    replace_places(&mut block, &pairs);
    for (sum, part) in pairs {
        block.insert(0, store(part.clone(), zero(sum.ty)));
        block.push(store(sum.clone(), sum.load() + part.load()));
    }
    block
}
