//! Expressions: each is folded, found among those already computed, or given a value of its own.

use ir::*;

use super::Simplifier;
use crate::inspect::{Address, constant_at, viewed_object};

impl Simplifier<'_, '_> {
    /// Any `Let` that it needs goes at the end of `out`.
    pub(super) fn expr(&mut self, expr: &mut Expr, out: &mut Block) {
        match expr {
            Expr::Load(place) => {
                self.place(place, out);
                if let Some(value) = self.load(place, out) {
                    *expr = value;
                }
            }
            Expr::Address(place) => {
                self.place(place, out);
                match Address::of(place) {
                    Some(Address { base: base @ (Expr::Value(_) | Expr::Int(..)), offset: 0 }) => *expr = base,
                    _ => *expr = self.number(expr.take(), out),
                }
            }
            _ if expr.is_atom() => *expr = self.known.resolve(expr),
            _ => {
                expr.operands_mut(&mut |operand| self.expr(operand, out));
                *expr = self.operation(expr.take(), out);
            }
        }
    }

    /// As [`Self::expr`], where the address of a place has to stay one.
    pub(super) fn keeping_address(&mut self, expr: &mut Expr, out: &mut Block) {
        if let Expr::Address(place) = expr { self.place(place, out) } else { self.expr(expr, out) }
    }

    pub(super) fn place(&mut self, place: &mut Place, out: &mut Block) {
        place.operands_mut(&mut |operand| self.expr(operand, out));
        if let Some(Expr::Address(start)) = self.known.definition(&place.base)
            && let Some(Address { base, offset }) = Address::of(start)
            && (offset == 0 || place.indices.is_empty())
        {
            place.base = self.known.resolve(&base);
            place.offset = place.offset.take() + Expr::Int(offset, INDEX);
        } else if let Some(Expr::Address(element)) = self.known.definition(&place.base)
            && (place.ty, place.content, &place.offset) == (element.ty, element.content, &Expr::ZERO)
            && place.indices.is_empty()
            && viewed_object(&self.cx.body, place.object) == viewed_object(&self.cx.body, element.object)
        {
            // The scalar dummy of an inlined procedure is the element that was passed.
            place.clone_from(element);
            place.operands_mut(&mut |operand| *operand = self.known.resolve(operand));
        } else if let Some(Expr::Address(element)) = self.known.definition(&place.base)
            && place.indices.is_empty()
            && is_component(&self.cx.body, place.object, element.object)
        {
            // So is one of derived type.
            let mut start = (**element).clone();
            start.operands_mut(&mut |operand| *operand = self.known.resolve(operand));
            *place = Place {
                base: start.base,
                indices: start.indices,
                offset: start.offset + place.offset.take(),
                ..*place
            };
        }
    }

    fn load(&mut self, place: &Place, out: &mut Block) -> Option<Expr> {
        let address = Address::of(place).filter(|_| place.content != Content::Volatile)?;
        if let Some(known) =
            self.memory.value_at(&address, place.ty).or_else(|| constant_at(self.cx.module, &address, place.ty))
        {
            return Some(self.known.resolve(&known));
        }
        if !matches!(place.ty, Ty::Int(_) | Ty::Ptr) {
            return None;
        }
        let value = self.cx.body.values.push(place.ty);
        out.push(Stmt::Let(value, place.clone().load()));
        self.known.describe(value, place.clone().load());
        self.memory.note(address, place, value.into());
        Some(value.into())
    }

    /// For an operation whose operands have been simplified.
    fn operation(&mut self, expr: Expr, out: &mut Block) -> Expr {
        let folded = match expr {
            Expr::Unary(Unary::Parentheses, operand) if matches!(self.cx.body.type_of(&operand), Ty::Int(_)) => {
                return *operand;
            }
            Expr::Unary(operator, operand) => operand.unary(operator),
            Expr::Binary(operator, operands) => self.binary(operator, *operands),
            Expr::Compare(relation, operands) => self.compare(relation, *operands),
            Expr::Convert(conversion, ty, operand) => self.convert(conversion, ty, *operand),
            Expr::Select(operands) => {
                let [condition, yes, no] = *operands;
                condition.select(yes, no)
            }
            other => other,
        };
        self.number(folded, out)
    }

    /// Gives a value to an operation on atoms that involves no real number.
    fn number(&mut self, expr: Expr, out: &mut Block) -> Expr {
        let is_exact = |ty| matches!(ty, Ty::Int(_) | Ty::Bool | Ty::Ptr);
        let mut is_simple = !expr.is_atom() && !matches!(expr, Expr::Load(_));
        expr.operands(&mut |operand| is_simple &= operand.is_atom() && is_exact(self.cx.body.type_of(operand)));
        if !is_simple || !is_exact(self.cx.body.type_of(&expr)) {
            return expr;
        }
        self.known.result_of(&expr).unwrap_or_else(|| {
            let value = self.cx.body.values.push(self.cx.body.type_of(&expr));
            out.push(Stmt::Let(value, expr.clone()));
            self.known.define(value, expr);
            value.into()
        })
    }

    fn binary(&self, operator: Binary, [left, right]: [Expr; 2]) -> Expr {
        let ty = self.cx.body.type_of(&right);
        match operator {
            _ if !matches!(ty, Ty::Int(_) | Ty::Bool) => Expr::Binary(operator, Box::new([left, right])),
            Binary::Subtract if left.is_atom() && left == right => Expr::Int(0, ty),
            Binary::Max | Binary::Min | Binary::And | Binary::Or if left.is_atom() && left == right => left,
            Binary::Max if right == Expr::ZERO && self.is_non_negative(&left) => left,
            Binary::Add | Binary::Subtract if ty == INDEX => {
                match (self.known.definition(&left), left.as_int(), right.as_int()) {
                    (Some(Expr::Binary(Binary::Add, sum)), _, Some(_)) if sum[1].as_int().is_some() => {
                        let regrouped = (self.known.resolve(&sum[0]) + sum[1].clone()).binary(operator, right.clone());
                        if is_flat(&regrouped) { regrouped } else { left.binary(operator, right) }
                    }
                    (_, Some(_), None) if operator == Binary::Add => self.binary(operator, [right, left]),
                    _ => left.binary(operator, right),
                }
            }
            _ => left.binary(operator, right),
        }
    }

    fn is_non_negative(&self, atom: &Expr) -> bool {
        match self.known.definition(atom) {
            Some(Expr::Binary(Binary::Max, operands)) => operands[1] == Expr::ZERO,
            Some(Expr::Load(place)) => place.content == Content::Extent,
            _ => false,
        }
    }

    fn compare(&self, relation: Relation, [left, right]: [Expr; 2]) -> Expr {
        let is_equality = matches!(relation, Relation::Equal | Relation::NotEqual);
        if is_equality
            && left.is_atom()
            && left == right
            && !matches!(self.cx.body.type_of(&left), Ty::Real(_) | Ty::Complex(_))
        {
            return Expr::bool(relation == Relation::Equal);
        }
        let start = match self.known.definition(&left) {
            Some(Expr::Address(place)) => &place.base,
            _ => &left,
        };
        if is_equality && right == Expr::NULL && matches!(start, Expr::Slot(_) | Expr::Global(_)) {
            return Expr::bool(relation == Relation::NotEqual);
        }
        left.compare(relation, right)
    }

    fn convert(&self, mut conversion: Conversion, ty: Ty, operand: Expr) -> Expr {
        let body = &self.cx.body;
        match (conversion, ty, self.known.definition(&operand)) {
            (Conversion::Numeric, Ty::Int(_), Some(Expr::Convert(Conversion::Exact, _, wide)))
                if body.type_of(wide) == ty =>
            {
                return self.known.resolve(wide);
            }
            // A size or a bound has to fit the kind that it is asked for in (F2018 16.9.1).
            (Conversion::Numeric, Ty::Int(4), Some(Expr::Load(place)))
                if place.class().holds == Holds::Descriptor && place.ty == INDEX =>
            {
                conversion = Conversion::Exact;
            }
            _ => {}
        }
        body.convert(conversion, ty, operand)
    }
}

/// Whether `object` is a component of `whole`, at any remove, with no allocation or view between them.
fn is_component(body: &Body, object: ObjectId, whole: ObjectId) -> bool {
    matches!(body.objects[object].origin, Origin::Part { whole: parent, size, .. }
        if size != u64::MAX && (parent == whole || is_component(body, parent, whole)))
}

/// Whether it is at most one operation.
fn is_flat(expr: &Expr) -> bool {
    let mut is_flat = true;
    expr.operands(&mut |operand| is_flat &= operand.is_atom());
    is_flat
}
