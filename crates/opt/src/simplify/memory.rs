//! What is known of memory at fixed addresses: scalars, and the fields of descriptors.

use ir::array::Node;
use ir::*;

use super::Simplifier;
use crate::analysis::{Reached, Touch, stored_by, touches};
use crate::inspect::Address;

/// The most that is remembered. The oldest facts go first.
const MOST_FACTS: usize = 400;

#[derive(Clone, PartialEq)]
struct Fact {
    address: Address,
    size: i128,
    /// An atom and its type, or `None` for bytes that are all zero.
    value: Option<(Expr, Ty)>,
    class: AliasClass,
}

impl Fact {
    fn end(&self) -> i128 {
        self.address.offset + self.size
    }

    /// The part of it between two offsets from its base, if that still says something.
    fn within(&self, start: i128, end: i128) -> Option<Fact> {
        let (start, end) = (start.max(self.address.offset), end.min(self.end()));
        let address = Address { base: self.address.base.clone(), offset: start };
        (end - start == self.size || self.value.is_none() && start < end).then(|| Fact {
            address,
            size: end - start,
            ..self.clone()
        })
    }
}

#[derive(Clone, Default)]
pub struct Memory {
    facts: Vec<Fact>,
}

impl Memory {
    pub fn value_at(&self, address: &Address, ty: Ty) -> Option<Expr> {
        let mut facts = self.facts.iter().rev().filter(|fact| fact.address.base == address.base);
        facts.find_map(|fact| match (&fact.value, ty) {
            (Some((value, held)), _) => (*held == ty && fact.address.offset == address.offset).then(|| value.clone()),
            (None, Ty::Int(_) | Ty::Ptr) => {
                let covers = fact.address.offset <= address.offset
                    && address.offset + i128::from(ty.scalar_size()) <= fact.end();
                covers.then_some(Expr::Int(0, ty))
            }
            (None, _) => None,
        })
    }

    pub fn note(&mut self, address: Address, place: &Place, atom: Expr) {
        self.add(Fact {
            address,
            size: place.ty.scalar_size().into(),
            value: Some((atom, place.ty)),
            class: place.class(),
        });
    }

    fn add(&mut self, fact: Fact) {
        if self.facts.len() >= MOST_FACTS {
            self.facts.drain(..MOST_FACTS / 4);
        }
        self.facts.push(fact);
    }

    pub fn meet(mut self, other: &Memory) -> Memory {
        // Facts keep their order, so the search for each goes on from the last one found.
        let mut next = 0;
        self.facts.retain(|fact| {
            let found = (next..other.facts.len()).chain(0..next).find(|&at| other.facts[at] == *fact);
            found.inspect(|at| next = at + 1).is_some()
        });
        self
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }

    /// Forgets what a write may change. `exact` is its address and size, if they are known.
    fn overwrite(&mut self, body: &Body, touch: Touch, exact: Option<(&Address, i128)>) {
        let mut remnants = Vec::new();
        self.facts.retain(|fact| match exact {
            Some((address, size)) if address.base == fact.address.base => {
                let is_apart = fact.end() <= address.offset || address.offset + size <= fact.address.offset;
                if !is_apart {
                    remnants.extend(fact.within(i128::MIN, address.offset));
                    remnants.extend(fact.within(address.offset + size, i128::MAX));
                }
                is_apart
            }
            _ if touch == Touch::Everything => !may_change_hands(body, fact.class.object),
            _ => !touch.meets(Touch::Class(fact.class), body),
        });
        self.facts.append(&mut remnants);
    }
}

/// Only such an object can change hands at a [`Stmt::Transfer`].
fn may_change_hands(body: &Body, object: ObjectId) -> bool {
    let mut origins = std::iter::successors(Some(object), |&it| body.parent(it)).map(|it| body.objects[it].origin);
    body.objects[object].is_target
        || origins.any(|origin| matches!(origin, Origin::Allocation(_) | Origin::Pointee | Origin::Unknown))
}

/// The objects whose address is taken other than to lend it to one call.
pub fn exposed_objects(block: &[Stmt]) -> Vec<ObjectId> {
    let mut objects = Vec::new();
    walk_block(block, &mut |stmt| {
        let mut expose = |expr: &Expr| {
            expr.walk(&mut |node| {
                if let Expr::Address(place) = node {
                    objects.push(place.object);
                }
            });
        };
        match stmt {
            Stmt::Let(_, expr) | Stmt::Store(_, expr) => expose(expr),
            Stmt::Call(call) => call.arguments.iter().filter(|it| it.may_escape).for_each(|it| expose(&it.value)),
            _ => {}
        }
    });
    objects.sort();
    objects.dedup();
    objects
}

impl Simplifier<'_, '_> {
    /// Follows the effect on memory of a simplified statement that holds no block.
    pub(super) fn apply(&mut self, stmt: &mut Stmt, out: &mut Block) {
        if let Stmt::Store(place, value) = stmt
            && matches!(place.ty, Ty::Int(_) | Ty::Ptr)
            && Address::of(place).is_some()
        {
            *value = self.cx.hold(value.take(), out);
        }
        let learnt = self.facts_from(stmt);
        touches(stmt, &mut |touch, is_write, reached| {
            let exact = match reached {
                Reached::Value(place) => Address::of(place).zip(Some(place.ty.size(self.cx.module).into())),
                Reached::Bytes(place, bytes) => Address::of(place).zip(bytes.as_int()),
                Reached::Section(..) | Reached::Unknown => None,
            };
            if is_write {
                self.memory.overwrite(&self.cx.body, touch, exact.as_ref().map(|(address, size)| (address, *size)));
            }
        });
        if self.may_use_kept_addresses(stmt) {
            self.exposed.iter().for_each(|&object| self.memory.overwrite(&self.cx.body, Touch::Deep(object), None));
        }
        learnt.into_iter().for_each(|fact| self.memory.add(fact));
    }

    fn may_use_kept_addresses(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Call(call) if matches!(call.reach, Reach::Runtime | Reach::Anything) && !self.cx.is_heap_or_stop(call))
    }

    fn facts_from(&self, stmt: &Stmt) -> Vec<Fact> {
        let fixed = |place: &Place| Address::of(place).filter(|_| place.content != Content::Volatile);
        match stmt {
            Stmt::Store(place, value) if value.is_atom() && !matches!(place.ty, Ty::Record(_)) => {
                let (size, value) = (place.ty.scalar_size().into(), Some((value.clone(), place.ty)));
                fixed(place).map(|address| Fact { address, size, value, class: place.class() }).into_iter().collect()
            }
            &Stmt::Fill { ref target, byte: Expr::Int(0, _), bytes: Expr::Int(size, _) } => {
                let class = AliasClass { object: target.object, holds: Holds::Anything };
                fixed(target).map(|address| Fact { address, size, value: None, class }).into_iter().collect()
            }
            Stmt::Copy { target, source, bytes: Expr::Int(size, _) }
                if let (Some(to), Some(from)) = (fixed(target), fixed(source)) =>
            {
                let facts = self.memory.facts.iter().filter(|fact| fact.address.base == from.base);
                let moved = |fact: Fact| Fact {
                    address: Address { base: to.base.clone(), offset: fact.address.offset - from.offset + to.offset },
                    class: AliasClass { object: target.object, holds: fact.class.holds },
                    ..fact
                };
                facts.filter_map(|fact| fact.within(from.offset, from.offset + size)).map(moved).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Everything that `block` may write.
    pub(super) fn writes(&self, block: &[Stmt], with_reallocations: bool) -> Vec<Touch> {
        let mut writes = Writes { simplifier: self, list: Vec::new(), with_reallocations };
        writes.block(block);
        writes.list
    }

    pub(super) fn overwrite_all(&mut self, writes: &[Touch]) {
        writes.iter().for_each(|&touch| self.memory.overwrite(&self.cx.body, touch, None));
    }
}

struct Writes<'a, 'b, 'cx> {
    simplifier: &'a Simplifier<'b, 'cx>,
    list: Vec<Touch>,
    with_reallocations: bool,
}

impl Writes<'_, '_, '_> {
    fn add(&mut self, touch: Touch) {
        if !self.list.contains(&touch) {
            self.list.push(touch);
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let mut skipped = None;
            if let Stmt::Assign(node) = stmt {
                stored_by(node, &mut |touch| self.add(touch));
                if let (Node::Assign(assignment), false) = (&**node, self.with_reallocations) {
                    skipped = assignment.reallocation.as_ref().map(|reallocation| &reallocation.allocate);
                }
            }
            touches(stmt, &mut |touch, is_write, _| {
                if is_write {
                    self.add(touch)
                }
            });
            if self.simplifier.may_use_kept_addresses(stmt) {
                self.simplifier.exposed.iter().for_each(|&object| self.add(Touch::Deep(object)));
            }
            stmt.blocks(&mut |inner| {
                if skipped.is_none_or(|skipped| !std::ptr::eq(skipped, inner)) {
                    self.block(inner);
                }
            });
        }
    }
}
