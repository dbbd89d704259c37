//! Divides a large module into parts that LLVM can compile at the same time.
//!
//! The division depends only on the module, so the code is the same with any number of threads. What is private, or
//! might be inlined, stays with all that uses it, so the code is as fast as if the module were whole.

use cranelift_entity::{EntityRef, EntitySet};
use ir::{Data, Expr, FunctionId, GlobalId, Linkage, Module};

use crate::{Level, Options};

/// LLVM does not inline a function of more expressions than this, unless it is private.
const LARGEST_INLINED: usize = 1000;

/// A constant of up to this many bytes is written in each part that uses it.
const LARGEST_COPIED: u64 = 1024;

/// Each part has a cost of its own, in LLVM and in the linker.
const MOST_PARTS: usize = 32;

#[derive(Clone, Copy)]
pub enum Item {
    Function(FunctionId),
    Global(GlobalId),
}

/// The exported definitions that belong to one part. What else they need goes with them.
#[derive(Default)]
pub struct Share {
    pub functions: EntitySet<FunctionId>,
    pub globals: EntitySet<GlobalId>,
    /// The number of expressions, which stands for the time to compile.
    weight: usize,
}

impl Share {
    pub fn whole(module: &Module) -> Share {
        let mut share = Share::default();
        items(module).for_each(|item| share.add(item));
        share
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Function(id) => self.functions.insert(id),
            Item::Global(id) => self.globals.insert(id),
        };
    }
}

fn items(module: &Module) -> impl Iterator<Item = Item> {
    module.functions.keys().map(Item::Function).chain(module.globals.keys().map(Item::Global))
}

/// The heaviest comes first.
pub fn divide(module: &Module, options: &Options) -> Vec<Share> {
    // Either is about a tenth of a second's work.
    let least_weight = if options.level == Level::O0 { 60_000 } else { 6_000 };
    let graph = Graph::new(module);
    let total: usize = graph.weights.iter().sum();
    let part_weight = least_weight.max(total / MOST_PARTS);
    if total < 2 * part_weight {
        return vec![Share::whole(module)];
    }
    let mut shares = vec![Share::default()];
    let mut remaining = total;
    for group in graph.groups(options.level != Level::O0) {
        if shares.last().is_some_and(|last| last.weight >= part_weight) && remaining >= part_weight / 2 {
            shares.push(Share::default());
        }
        let share = shares.last_mut().expect("there is one from the start");
        for item in group {
            share.add(item);
            share.weight += graph.weights[graph.position(item)];
            remaining -= graph.weights[graph.position(item)];
        }
    }
    shares.sort_by_key(|share| std::cmp::Reverse(share.weight));
    shares
}

/// The functions and then the globals of a module, and what each refers to.
struct Graph<'a> {
    module: &'a Module,
    weights: Vec<usize>,
    references: Vec<(Item, Item)>,
}

impl Graph<'_> {
    fn new(module: &Module) -> Graph<'_> {
        let mut graph = Graph { module, weights: Vec::new(), references: Vec::new() };
        for item in items(module) {
            let mut weight = 0;
            let mut refer = |target| graph.references.push((item, target));
            match item {
                Item::Function(id) => {
                    for stmt in module.functions[id].body.iter().flat_map(|body| &body.block) {
                        stmt.walk_exprs(&mut |expr| {
                            weight += 1;
                            match *expr {
                                Expr::Function(id) => refer(Item::Function(id)),
                                Expr::Global(id) => refer(Item::Global(id)),
                                _ => {}
                            }
                        });
                    }
                }
                Item::Global(id) => {
                    for piece in &module.globals[id].contents {
                        match piece.data {
                            Data::Function(id) => refer(Item::Function(id)),
                            Data::Global(id, _) => refer(Item::Global(id)),
                            Data::Bytes { .. } => {}
                        }
                    }
                }
            }
            graph.weights.push(weight);
        }
        graph
    }

    fn position(&self, item: Item) -> usize {
        match item {
            Item::Function(id) => id.index(),
            Item::Global(id) => self.module.functions.len() + id.index(),
        }
    }

    /// Whether what refers to `item` has to be in its part.
    fn binds_users(&self, item: Item, is_optimizing: bool) -> bool {
        match item {
            Item::Function(id) => {
                let function = &self.module.functions[id];
                let may_be_inlined = is_optimizing && self.weights[id.index()] <= LARGEST_INLINED;
                function.body.is_some() && (function.linkage != Linkage::Exported || may_be_inlined)
            }
            Item::Global(id) => {
                let global = &self.module.globals[id];
                let is_plain = global.contents.iter().all(|piece| matches!(piece.data, Data::Bytes { .. }));
                match global.linkage {
                    Linkage::Imported | Linkage::Common => false,
                    Linkage::Exported => is_optimizing && global.is_constant,
                    Linkage::Shared => !is_plain,
                    Linkage::Private => {
                        !(is_plain && global.is_constant && !global.has_identity && global.size <= LARGEST_COPIED)
                    }
                }
            }
        }
    }

    /// The sets of items that must not be parted, in the order of the source.
    fn groups(&self, is_optimizing: bool) -> Vec<Vec<Item>> {
        let mut neighbours = vec![Vec::new(); self.weights.len()];
        for &(user, used) in self.references.iter().filter(|(_, used)| self.binds_users(*used, is_optimizing)) {
            neighbours[self.position(user)].push(used);
            neighbours[self.position(used)].push(user);
        }
        let mut is_seen = vec![false; self.weights.len()];
        let group_of = |first| {
            let (mut group, mut pending) = (Vec::new(), vec![first]);
            while let Some(item) = pending.pop() {
                if !std::mem::replace(&mut is_seen[self.position(item)], true) {
                    group.push(item);
                    pending.append(&mut neighbours[self.position(item)]);
                }
            }
            group
        };
        items(self.module).map(group_of).filter(|group| !group.is_empty()).collect()
    }
}
