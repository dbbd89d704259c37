//! Makes a function of each piece, with numbers of its own for all that it names.

use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use ir::*;
use rustc_hash::FxHashMap;

use super::sharing::Shared;
use super::{FINISHED, PIECE_SHIFT};
use crate::context::store;

fn state(piece: usize, label: Option<LabelId>) -> i128 {
    ((piece as i128) << PIECE_SHIFT) + label.map_or(0, |label| label.index() as i128 + 1)
}

fn go_on_at(state: i128) -> Stmt {
    Stmt::Return(Some(Expr::Int(state, INDEX)))
}

/// `homes` has the number of the piece that holds each label.
pub fn into_bodies(
    whole: &Body,
    pieces: Vec<Block>,
    homes: &SecondaryMap<LabelId, usize>,
    shared: &Shared,
) -> Vec<Body> {
    let mut entries = vec![IndexSet::new(); pieces.len()];
    let mut exits = entries.clone();
    for (number, piece) in pieces.iter().enumerate() {
        walk_block(piece, &mut |stmt| {
            stmt.targets(&mut |label| {
                if homes[label] != number {
                    entries[homes[label]].insert(label);
                    exits[number].insert(label);
                }
            })
        });
    }
    let count = pieces.len();
    let build = |(number, mut block): (usize, Block)| {
        finish_at_returns(&mut block, shared);
        block.push(if number + 1 < count { go_on_at(state(number + 1, None)) } else { Stmt::Unreachable });
        for &label in &exits[number] {
            block.extend([Stmt::Label(label), go_on_at(state(homes[label], Some(label)))]);
        }
        let starts = entries[number].iter().map(|&label| (state(number, Some(label)), label));
        Transplant::new(whole).into_body(block, starts, shared)
    };
    pieces.into_iter().enumerate().map(build).collect()
}

fn finish_at_returns(block: &mut Block, shared: &Shared) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut(&mut |inner| finish_at_returns(inner, shared));
        if let Stmt::Return(value) = stmt {
            block.extend(shared.result.clone().zip(value).map(|(cell, value)| store(cell, value)));
            stmt = go_on_at(FINISHED.into());
        }
        block.push(stmt);
    }
}

struct Transplant<'a> {
    from: &'a Body,
    to: Body,
    values: FxHashMap<ValueId, ValueId>,
    slots: FxHashMap<SlotId, SlotId>,
    labels: FxHashMap<LabelId, LabelId>,
    objects: FxHashMap<ObjectId, ObjectId>,
}

impl<'a> Transplant<'a> {
    fn new(from: &'a Body) -> Self {
        let to = Body {
            name: from.name.clone(),
            span: from.span,
            result: Some(INDEX),
            is_recursive: from.is_recursive,
            ..Body::default()
        };
        let (values, slots, labels, objects) = Default::default();
        Transplant { from, to, values, slots, labels, objects }
    }

    fn into_body(mut self, mut block: Block, starts: impl Iterator<Item = (i128, LabelId)>, shared: &Shared) -> Body {
        self.to.parameters = shared.parameters().map(|it| Parameter { value: self.value(it.value), ..it }).collect();
        let (state, top) = (self.to.values.push(INDEX), self.to.labels.push(()));
        self.to.parameters.push(Parameter {
            value: state,
            role: Role::Ordinary,
            object: None,
            promises: Promises::default(),
        });
        self.part(PartMut::Block(&mut block));
        let cases = starts.map(|(state, label)| (state, state, self.label(label))).collect();
        block.splice(..0, [Stmt::Source(self.from.span), Stmt::Switch(state.into(), cases, top), Stmt::Label(top)]);
        Body { block, ..self.to }
    }

    fn part(&mut self, part: PartMut) {
        match part {
            PartMut::Block(block) => block.iter_mut().for_each(|stmt| self.stmt(stmt)),
            PartMut::Defines(value) | PartMut::Expr(Expr::Value(value)) => *value = self.value(*value),
            PartMut::Expr(Expr::Slot(slot)) => {
                *slot = *self.slots.entry(*slot).or_insert_with(|| self.to.slots.push(self.from.slots[*slot]))
            }
            PartMut::Expr(Expr::Load(place) | Expr::Address(place)) => self.part(PartMut::Place(place)),
            PartMut::Expr(expr) => expr.operands_mut(&mut |operand| self.part(PartMut::Expr(operand))),
            PartMut::Place(place) => {
                place.object = self.object(place.object);
                place.operands_mut(&mut |operand| self.part(PartMut::Expr(operand)));
            }
        }
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        stmt.labels_mut(&mut |label| *label = self.label(*label));
        if let Stmt::Call(call) = stmt {
            call.arguments.iter_mut().flat_map(|it| &mut it.object).for_each(|object| *object = self.object(*object));
        }
        stmt.parts_mut(&mut |part| self.part(part));
    }

    fn value(&mut self, value: ValueId) -> ValueId {
        *self.values.entry(value).or_insert_with(|| self.to.values.push(self.from.values[value]))
    }

    fn label(&mut self, label: LabelId) -> LabelId {
        *self.labels.entry(label).or_insert_with(|| self.to.labels.push(()))
    }

    fn object(&mut self, id: ObjectId) -> ObjectId {
        if let Some(&known) = self.objects.get(&id) {
            return known;
        }
        let mut object = self.from.objects[id].clone();
        if let Origin::Part { whole, .. } | Origin::Allocation(whole) = &mut object.origin {
            *whole = self.object(*whole);
        }
        *self.objects.entry(id).or_insert(self.to.objects.push(object))
    }
}
