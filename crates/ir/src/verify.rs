//! Checks that a function is well formed:
//! - each value and array is defined once, earlier in the text than its uses;
//! - each label that is jumped to is placed once;
//! - operands, stores, conditions, indices and results have the types that they need;
//! - loop form holds nothing of array form.

use cranelift_entity::EntitySet;

use crate::array::{DefinitionKind, Node, Rule, Store};
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Arrays,
    Loops,
}

/// The first fault in `body`, if any.
pub fn verify(body: &Body, form: Form) -> Result<(), String> {
    let (values, arrays, labels) = Default::default();
    let mut verifier = Verifier { body, form, values, arrays, labels, fault: None };
    for parameter in &body.parameters {
        verifier.part(Part::Defines(&parameter.value));
    }
    verifier.part(Part::Block(&body.block));
    walk_block(&body.block, &mut |stmt| {
        stmt.targets(&mut |label| verifier.require(verifier.labels.contains(label), || format!("{label} is missing")));
    });
    verifier.fault.map_or(Ok(()), Err)
}

struct Verifier<'a> {
    body: &'a Body,
    form: Form,
    values: EntitySet<ValueId>,
    arrays: EntitySet<ArrayId>,
    labels: EntitySet<LabelId>,
    fault: Option<String>,
}

impl Verifier<'_> {
    fn require(&mut self, holds: bool, describe: impl FnOnce() -> String) {
        if !holds && self.fault.is_none() {
            self.fault = Some(describe());
        }
    }

    fn expect(&mut self, expr: &Expr, ty: Ty) {
        let found = self.body.type_of(expr);
        self.require(found == ty, || format!("`{expr}` is {found} where {ty} is needed"));
    }

    fn array(&mut self, array: ArrayId) {
        self.require(self.arrays.contains(array), || format!("{array} is used before it is defined"));
    }

    fn part(&mut self, part: Part) {
        match part {
            Part::Expr(expr) => expr.walk(&mut |node| self.node(node)),
            Part::Place(place) => {
                self.place(place);
                part.walk_exprs(&mut |node| self.node(node));
            }
            Part::Block(block) => block.iter().for_each(|stmt| self.stmt(stmt)),
            Part::Defines(&value) => {
                let is_new = self.values.insert(value);
                self.require(is_new, || format!("{value} is defined twice"));
            }
        }
    }

    fn place(&mut self, place: &Place) {
        self.expect(&place.base, Ty::Ptr);
        self.expect(&place.offset, INDEX);
        for Index { index, stride } in &place.indices {
            self.expect(index, INDEX);
            self.expect(stride, INDEX);
        }
    }

    fn node(&mut self, node: &Expr) {
        match node {
            Expr::Int(..) | Expr::Real(..) | Expr::Slot(_) | Expr::Global(_) | Expr::Function(_) => {}
            Expr::Unary(..) | Expr::Convert(..) | Expr::Math(..) | Expr::Binary(Binary::IntegerPower, _) => {}
            Expr::Value(value) => {
                self.require(self.values.contains(*value), || format!("{value} is used before it is defined"));
            }
            Expr::Storage(array) => self.array(*array),
            Expr::Load(place) | Expr::Address(place) => self.place(place),
            Expr::Binary(Binary::Offset, operands) => {
                self.expect(&operands[0], Ty::Ptr);
                self.expect(&operands[1], INDEX);
            }
            Expr::Binary(_, operands) | Expr::Compare(_, operands) => {
                self.expect(&operands[0], self.body.type_of(&operands[1]));
            }
            Expr::Select(operands) => {
                self.expect(&operands[0], Ty::Bool);
                self.expect(&operands[2], self.body.type_of(&operands[1]));
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.require(self.form == Form::Arrays || !stmt.is_array_form(), || format!("array form remains: {stmt}"));
        stmt.parts(&mut |part| self.part(part));
        match stmt {
            Stmt::Source(_) | Stmt::Forever(_) | Stmt::Goto(_) | Stmt::Switch(..) | Stmt::Unreachable => {}
            Stmt::Unlikely => {}
            Stmt::Let(value, expr) => self.expect(expr, self.body.values[*value]),
            Stmt::Store(place, expr) => self.expect(expr, place.ty),
            Stmt::Copy { bytes, .. } => self.expect(bytes, INDEX),
            Stmt::Fill { byte, bytes, .. } => {
                self.expect(byte, Ty::Int(1));
                self.expect(bytes, INDEX);
            }
            Stmt::Transfer(address) => self.expect(address, Ty::Ptr),
            Stmt::Call(call) => self.expect(&call.callee, Ty::Ptr),
            Stmt::If(condition, ..) => self.expect(condition, Ty::Bool),
            Stmt::Loop(counted) => {
                self.expect(&counted.count, INDEX);
                self.expect(&counted.index.into(), INDEX);
            }
            Stmt::Label(label) => {
                let is_new = self.labels.insert(*label);
                self.require(is_new, || format!("{label} is placed twice"));
            }
            Stmt::Return(result) => {
                let ty = result.as_ref().map(|result| self.body.type_of(result));
                self.require(ty == self.body.result, || format!("the result has another type: {stmt}"));
            }
            Stmt::Define(array, definition) => {
                self.definition(&definition.kind);
                let is_new = self.arrays.insert(*array);
                self.require(is_new, || format!("{array} is defined twice"));
            }
            Stmt::Element(_, array, indices) => {
                self.array(*array);
                indices.iter().for_each(|index| self.expect(index, INDEX));
            }
            Stmt::Release(array) => self.array(*array),
            Stmt::Reduce(reduction) => {
                self.rule(&reduction.rule, 1);
                for operand in reduction.rule.results.iter().chain([&reduction.initial]) {
                    self.expect(operand, self.body.values[reduction.result]);
                }
            }
            Stmt::Assign(node) => self.assignment_node(node),
        }
    }

    fn definition(&mut self, kind: &DefinitionKind) {
        match kind {
            DefinitionKind::Rule { rule, .. } => self.rule(rule, 1),
            DefinitionKind::Pack { rule, .. } => self.rule(rule, 2),
            DefinitionKind::Matmul { left, right, .. } => {
                self.array(*left);
                self.array(*right);
            }
            DefinitionKind::Buffer { element_size, .. } => self.expect(element_size, INDEX),
        }
    }

    fn rule(&mut self, rule: &Rule, results: usize) {
        self.require(rule.shape.len() == rule.indices.len(), || "a rule's indices do not match its shape".into());
        self.require(rule.results.len() == results, || format!("a rule needs {results} results"));
        rule.shape.iter().for_each(|extent| self.expect(extent, INDEX));
    }

    fn assignment_node(&mut self, node: &Node) {
        match node {
            Node::Forall { indices, bounds, body, .. } => {
                self.rule(&bounds.rule, 3 * indices.len());
                bounds.rule.results.iter().for_each(|bound| self.expect(bound, INDEX));
                indices.iter().for_each(|&index| self.expect(&index.into(), INDEX));
                body.iter().for_each(|node| self.assignment_node(node));
            }
            Node::Mask { mask, then, otherwise, .. } => {
                self.rule(&mask.rule, 1);
                mask.rule.results.iter().for_each(|condition| self.expect(condition, Ty::Bool));
                then.iter().chain(otherwise).for_each(|node| self.assignment_node(node));
            }
            Node::Assign(assignment) => {
                let (target, value) = (&assignment.target.rule, &assignment.value.rule);
                self.require(target.shape.len() == value.shape.len(), || "the sides differ in rank".into());
                match (&assignment.store, target.results.first()) {
                    (Store::Plain, Some(Expr::Address(place))) => {
                        self.rule(value, 1);
                        value.results.iter().for_each(|result| self.expect(result, place.ty));
                    }
                    (Store::Custom(store), Some(Expr::Address(_))) => {
                        self.rule(value, store.parameters.len().saturating_sub(target.results.len()));
                    }
                    _ => self.require(false, || "the target of an assignment is not a place".into()),
                }
            }
        }
    }
}
