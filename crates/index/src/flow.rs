//! Whether a call sets an argument that has no INTENT, as all have in Fortran 77.

use rustc_hash::{FxHashMap, FxHashSet};
use sema::references::{Link, Roles, Traits};

use crate::{Hit, Identity, Index, Node};

/// A procedure, and the position of one of its dummies.
type Dummy = (Identity, u16);

pub struct Writes<'a> {
    index: &'a Index,
    known: FxHashMap<Dummy, bool>,
}

impl<'a> Writes<'a> {
    pub fn new(index: &'a Index) -> Writes<'a> {
        Writes { index, known: FxHashMap::default() }
    }

    pub fn is_write(&mut self, hit: Hit<'a>) -> bool {
        let mut visited = FxHashSet::default();
        let is_write = self.search(hit, &mut visited);
        // A search that finds a write stops early, and says nothing of the dummies that were waiting on a cycle.
        self.known.extend(visited.into_iter().filter(|_| !is_write).map(|dummy| (dummy, false)));
        is_write
    }

    /// A procedure whose source is not at hand may set anything that it is given.
    fn search(&mut self, hit: Hit<'a>, visited: &mut FxHashSet<Dummy>) -> bool {
        if hit.is(Roles::WRITE) || !hit.is(Roles::PASSED) {
            return hit.is(Roles::WRITE);
        }
        let Some(callee) = hit.occurrence.callee.map(|callee| hit.analysis.node(callee)) else { return true };
        let dummy = (callee.identity(), hit.occurrence.position);
        if let Some(&known) = self.known.get(&dummy) {
            return known;
        }
        if !visited.insert(dummy) {
            return false;
        }
        let mut bodies = self.index.definitions(callee);
        bodies.retain(|definition| definition.is(Roles::DEFINITION));
        let sets = |body: &Hit<'a>| {
            body.node().linked(Link::Dummy).nth(dummy.1.into()).is_none_or(|it| self.is_set(it, visited))
        };
        let is_write = bodies.is_empty() || bodies.iter().any(sets);
        self.known.extend(is_write.then_some((dummy, true)));
        is_write
    }

    fn is_set(&mut self, dummy: Node<'a>, visited: &mut FxHashSet<Dummy>) -> bool {
        dummy.traits.contains(Traits::OUTPUT) || dummy.hits().any(|hit| self.search(hit, visited))
    }
}
