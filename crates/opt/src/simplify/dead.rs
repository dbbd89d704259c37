//! Removes what has no effect: unused values and arrays, stores to slots that are never read, and empty statements.

use cranelift_entity::EntitySet;
use ir::array::DefinitionKind;
use ir::*;

use crate::context::remove_releases;
use crate::inspect::count_slots;

pub fn remove(body: &mut Body) {
    // The second sweep finds the slots whose loads the first removed.
    for _ in 0..2 {
        let mut sweep = Sweep { read_slots: read_slots(&body.block), ..Sweep::default() };
        sweep.block(&mut body.block);
        if !sweep.removed_arrays.is_empty() {
            remove_releases(&mut body.block, &|array| sweep.removed_arrays.contains(array));
        }
    }
}

/// The slot that a statement does nothing but write.
fn written_slot(stmt: &Stmt) -> Option<SlotId> {
    let (Stmt::Store(place, _) | Stmt::Fill { target: place, .. } | Stmt::Copy { target: place, .. }) = stmt else {
        return None;
    };
    if let (Expr::Slot(slot), false) = (&place.base, place.content == Content::Volatile) { Some(*slot) } else { None }
}

fn read_slots(block: &Block) -> EntitySet<SlotId> {
    let mut mentions = count_slots(block);
    walk_block(block, &mut |stmt| written_slot(stmt).into_iter().for_each(|slot| mentions[slot] -= 1));
    let mut read = EntitySet::new();
    mentions.iter().filter(|(_, count)| **count > 0).for_each(|(slot, _)| _ = read.insert(slot));
    read
}

/// Goes backwards through the text, so it meets every use before its definition.
#[derive(Default)]
struct Sweep {
    read_slots: EntitySet<SlotId>,
    values: EntitySet<ValueId>,
    arrays: EntitySet<ArrayId>,
    removed_arrays: EntitySet<ArrayId>,
}

impl Sweep {
    fn block(&mut self, block: &mut Block) {
        block.reverse();
        block.retain_mut(|stmt| self.keeps(stmt));
        block.reverse();
    }

    fn keeps(&mut self, stmt: &mut Stmt) -> bool {
        if !self.is_needed(stmt) {
            if let Stmt::Define(array, _) = stmt {
                self.removed_arrays.insert(*array);
            }
            return false;
        }
        if !matches!(stmt, Stmt::Release(_)) {
            stmt.arrays_mut(&mut |array| _ = self.arrays.insert(*array));
        }
        let is_control = matches!(stmt, Stmt::If(..) | Stmt::Loop(_));
        let mut parts = Vec::new();
        stmt.parts_mut(&mut |part| parts.push(part));
        let mut is_idle = is_control;
        for part in parts.into_iter().rev() {
            match part {
                PartMut::Block(block) => {
                    self.block(block);
                    is_idle &= block.iter().all(|stmt| matches!(stmt, Stmt::Source(_) | Stmt::Unlikely));
                }
                PartMut::Expr(expr) if is_idle && !is_volatile(expr) => return false,
                PartMut::Expr(expr) => self.note_uses(Part::Expr(expr)),
                PartMut::Place(place) => self.note_uses(Part::Place(place)),
                PartMut::Defines(_) => {}
            }
        }
        true
    }

    fn is_needed(&self, stmt: &Stmt) -> bool {
        let has_effect = || {
            stmt.any(&mut |it| matches!(it, Stmt::Call(call) if matches!(call.reach, Reach::Runtime | Reach::Anything)))
        };
        match stmt {
            Stmt::Let(value, expr) => self.values.contains(*value) || is_volatile(expr),
            Stmt::Element(value, ..) => self.values.contains(*value),
            Stmt::Reduce(reduction) => self.values.contains(reduction.result) || has_effect(),
            Stmt::Define(array, definition) => {
                self.arrays.contains(*array)
                    || !matches!(definition.kind, DefinitionKind::Buffer { .. }) && has_effect()
            }
            _ => written_slot(stmt).is_none_or(|slot| self.read_slots.contains(slot)),
        }
    }

    fn note_uses(&mut self, part: Part) {
        part.walk_exprs(&mut |expr| match expr {
            Expr::Value(value) => _ = self.values.insert(*value),
            Expr::Storage(array) => _ = self.arrays.insert(*array),
            _ => {}
        });
    }
}

fn is_volatile(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Load(place) if place.content == Content::Volatile))
}
