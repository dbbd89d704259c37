//! What a loop computes, written with nothing but its indices and what is known before it.

use ir::*;
use rustc_hash::FxHashSet;

use crate::analysis::Writes;
use crate::context::{Context, store, zero};
use crate::inspect::{Definitions, is_speculable, values_defined_by};

pub struct Forms<'a> {
    definitions: Definitions<'a>,
    /// What the loop defines, other than indices.
    own: FxHashSet<Expr>,
    writes: Writes,
}

impl<'a> Forms<'a> {
    pub fn new(counted: &'a Loop) -> Forms<'a> {
        let mut own: FxHashSet<_> = counted.body.iter().flat_map(values_defined_by).map(Expr::Value).collect();
        walk_block(&counted.body, &mut |stmt| match stmt {
            Stmt::Loop(inner) => _ = own.remove(&inner.index.into()),
            Stmt::Define(array, _) => _ = own.insert(Expr::Storage(*array)),
            _ => {}
        });
        Forms { definitions: Definitions::of(&counted.body), own, writes: Writes::of(&counted.body) }
    }

    /// Whether `expr` uses nothing that the loop defines but indices.
    pub fn is_free(&self, expr: &Expr) -> bool {
        !expr.any(&mut |node| node.is_atom() && self.own.contains(node))
    }

    /// `expr` as it could be evaluated before the loop, given the indices.
    pub fn closed(&self, cx: &Context, expr: &Expr) -> Option<Expr> {
        let expanded = self.definitions.expand(expr).filter(|expanded| self.is_free(expanded))?;
        (!self.writes.may_affect(&cx.body, &expanded)).then(|| widened(cx, expanded))
    }

    /// The count of a loop, which may be negative.
    pub fn count(&self, cx: &Context, counted: &Loop) -> Option<Expr> {
        self.closed(cx, &counted.count).map(without_floor)
    }
}

pub fn without_floor(count: Expr) -> Expr {
    match count {
        Expr::Binary(Binary::Max, mut operands) if operands[1] == Expr::ZERO => without_floor(operands[0].take()),
        count => count,
    }
}

/// `expr` with its subscripts worked out at the width of an index, where they can be seen to be linear.
pub fn widened(cx: &Context, mut expr: Expr) -> Expr {
    fn wide(cx: &Context, narrow: Expr) -> Expr {
        match narrow {
            Expr::Binary(operator @ (Binary::Add | Binary::Subtract | Binary::Multiply), operands)
                if !cx.options.wraps =>
            {
                let [left, right] = operands.map(|operand| wide(cx, operand));
                left.binary(operator, right)
            }
            Expr::Unary(Unary::Negate, operand) if !cx.options.wraps => wide(cx, *operand).unary(Unary::Negate),
            other => cx.body.convert(Conversion::Numeric, INDEX, other),
        }
    }
    expr.rewrite(&mut |node| match node {
        Expr::Convert(Conversion::Numeric, INDEX, narrow) if matches!(cx.body.type_of(narrow), Ty::Int(..8)) => {
            *node = wide(cx, narrow.take())
        }
        _ => {}
    });
    expr
}

/// The value of `expr` where `condition` holds, as an atom. Elsewhere it is evaluated only if that is harmless.
pub fn hold_if(cx: &mut Context, condition: &Expr, expr: Expr, out: &mut Block) -> Expr {
    if is_speculable(&cx.body, &expr) {
        return cx.hold(expr, out);
    }
    let cell = cx.body.new_scalar(cx.body.type_of(&expr));
    out.push(Stmt::If(condition.clone(), vec![store(cell.clone(), expr)], vec![store(cell.clone(), zero(cell.ty))]));
    cx.hold(cell.load(), out)
}
