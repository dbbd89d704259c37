//! Takes statements apart, so that what need not wait is in statements of its own.

use ir::*;

use crate::analysis::Touch;
use crate::context::{Context, store, zero};
use crate::inspect::{accessed_places, has_call, uses_one_of, values_defined_by};
use crate::nests::scalars::Scalars;

struct Namer<'a> {
    /// What the part of the loop that keeps its order stores to.
    tied: &'a [Touch],
    private: &'a mut Vec<Place>,
    out: Block,
}

/// `block`, with a `Let` for each largest part of an expression that reads nothing that is `tied`.
pub fn with_named_values(cx: &mut Context, block: &[Stmt], tied: &[Touch], private: &mut Vec<Place>) -> Block {
    let mut namer = Namer { tied, private, out: Vec::new() };
    for stmt in block {
        for part in namer.separated(cx, stmt).unwrap_or_else(|| vec![stmt.clone()]) {
            namer.stmt(cx, part);
        }
    }
    namer.out
}

impl Namer<'_> {
    fn is_tied(&self, body: &Body, place: &Place) -> bool {
        self.tied.iter().any(|touch| touch.meets(Touch::of(place), body))
    }

    fn reads_tied(&self, body: &Body, expr: &Expr) -> bool {
        expr.any(&mut |node| matches!(node, Expr::Load(place) if self.is_tied(body, place)))
    }

    fn touches_tied(&self, body: &Body, stmt: &Stmt) -> bool {
        let mut found = false;
        accessed_places(stmt, &mut |place| found |= self.is_tied(body, place));
        found
    }

    /// Hands each largest part of `expr` that is not tied to `name`.
    fn free_parts(&self, cx: &mut Context, expr: &mut Expr, name: &mut impl FnMut(&mut Context, Expr) -> Expr) {
        if self.reads_tied(&cx.body, expr) {
            expr.operands_mut(&mut |operand| self.free_parts(cx, operand, name));
        } else {
            *expr = name(cx, expr.take());
        }
    }

    fn stmt(&mut self, cx: &mut Context, mut stmt: Stmt) {
        let calls = has_call(std::slice::from_ref(&stmt));
        let is_named = matches!(stmt, Stmt::Let(..)) && !self.touches_tied(&cx.body, &stmt);
        let (stored, mut lets) = (Scalars::of_block(std::slice::from_ref(&stmt)).stored, Vec::new());
        let mut hold = |cx: &mut Context, expr| cx.hold(expr, &mut lets);
        stmt.parts_mut(&mut |part| match part {
            _ if calls || is_named => {}
            PartMut::Expr(expr) => self.free_parts(cx, expr, &mut hold),
            PartMut::Place(place) => place.operands_mut(&mut |operand| self.free_parts(cx, operand, &mut hold)),
            // A private scalar can be read whether or not the branch is taken.
            PartMut::Block(_) => part.rewrite_exprs(&mut |expr| {
                if matches!(expr, Expr::Load(place) if self.private.contains(place) && !stored.contains(place)) {
                    self.free_parts(cx, expr, &mut hold);
                }
            }),
            PartMut::Defines(_) => {}
        });
        self.out.extend(lets.into_iter().chain([stmt]));
    }

    /// A choice whose tied statements are all stores becomes two: the first finds what they need, and the second does
    /// them.
    fn separated(&mut self, cx: &mut Context, stmt: &Stmt) -> Option<Block> {
        let Stmt::If(condition, then, otherwise) = stmt else { return None };
        let calls = has_call(std::slice::from_ref(stmt));
        (!calls && self.touches_tied(&cx.body, stmt) && !self.reads_tied(&cx.body, condition)).then_some(())?;
        let (mut out, mut cells, own) = (Vec::new(), Vec::new(), values_defined_by(stmt));
        let condition = cx.hold(condition.clone(), &mut out);
        let [mut first, mut second] = [[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]];
        for (side, inner) in
            [then, otherwise].into_iter().enumerate().flat_map(|(at, it)| it.iter().map(move |it| (at, it)))
        {
            if !self.touches_tied(&cx.body, inner) {
                first[side].push(inner.clone());
                continue;
            }
            let Stmt::Store(mut place, mut value) = inner.clone() else { return None };
            self.is_tied(&cx.body, &place).then_some(())?;
            let mut is_storable = true;
            let mut keep = |cx: &mut Context, expr: Expr| match cx.body.type_of(&expr) {
                _ if expr.is_atom() && !uses_one_of(&expr, &own) => expr,
                Ty::Ptr | Ty::Record(_) => {
                    is_storable = false;
                    expr
                }
                ty => {
                    let cell = cx.body.new_scalar(ty);
                    first[side].push(store(cell.clone(), expr));
                    cells.push(cell.clone());
                    cell.load()
                }
            };
            self.free_parts(cx, &mut value, &mut keep);
            place.operands_mut(&mut |operand| self.free_parts(cx, operand, &mut keep));
            is_storable.then_some(())?;
            second[side].push(Stmt::Store(place, value));
        }
        out.extend(cells.iter().map(|cell| store(cell.clone(), zero(cell.ty))));
        self.private.extend(cells);
        out.extend([first, second].map(|[then, otherwise]| Stmt::If(condition.clone(), then, otherwise)));
        Some(out)
    }
}
