//! Writes out as sums the matrix products that the runtime's kernel would not do faster, or cannot do.

use ir::array::{DefinitionKind, Reduction, Rule};
use ir::*;
use source::Span;

use crate::context::{Context, values, zero};
use crate::inspect::constant_size;

/// The most multiplications in a product of constant shape that is written out.
const SMALL: i128 = 1000;

pub fn run(cx: &mut Context) {
    cx.replace_stmts(|cx, mut stmt, out| {
        if let Stmt::Define(_, definition) = &mut stmt
            && let DefinitionKind::Matmul { left, left_shape, right, right_shape, ty } = &definition.kind
        {
            let work = constant_size(&[&left_shape[..], &right_shape[1..]].concat());
            let has_kernel = matches!(ty, Ty::Real(4 | 8) | Ty::Complex(4 | 8));
            if !has_kernel || left_shape.len() + right_shape.len() < 4 || work.is_some_and(|work| work <= SMALL) {
                let rule = sum_of_products(cx, (*left, left_shape), (*right, right_shape), *ty, definition.span);
                definition.kind = DefinitionKind::Rule { rule, logical_kind: 4 };
            }
        }
        out.push(stmt);
    });
}

fn sum_of_products(cx: &mut Context, left: (ArrayId, &[Expr]), right: (ArrayId, &[Expr]), ty: Ty, span: Span) -> Rule {
    let (inner_extent, rows) = left.1.split_last().expect("an operand is an array");
    let shape = [rows, &right.1[1..]].concat();
    let indices: Vec<_> = shape.iter().map(|_| cx.new_index()).collect();
    let (row, column) = indices.split_at(rows.len());
    let inner = cx.new_index();
    let [first, second, result] = [(); 3].map(|()| cx.body.values.push(ty));
    let terms = Rule {
        shape: vec![if right.1[0].as_int().is_some() { &right.1[0] } else { inner_extent }.clone()],
        indices: vec![inner],
        body: vec![
            Stmt::Element(first, left.0, values(&[row, &[inner]].concat())),
            Stmt::Element(second, right.0, values(&[&[inner], column].concat())),
        ],
        results: vec![Expr::from(first) * second.into()],
    };
    let sum = Reduction { result, operator: Binary::Add, initial: zero(ty), rule: terms, span };
    Rule { shape, indices, body: vec![Stmt::Reduce(Box::new(sum))], results: vec![result.into()] }
}
