//! Joins the analyses of all files, and follows entities from one to another.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sema::references::{EntityId, Export, Interface, Kind, Link, Roles, Traits};
use source::Span;

use crate::text::{Text, nearness};
use crate::{Analysis, Hit, Identity, Node};

#[derive(Default)]
pub struct Index {
    /// By the workspace's number for a file.
    analyses: Vec<Option<Arc<Analysis>>>,
    /// The nodes of each entity that several files may mention.
    shared: FxHashMap<Identity, Vec<(u32, EntityId)>>,
}

impl Index {
    pub(crate) fn get(&self, file: usize) -> Option<&Arc<Analysis>> {
        self.analyses.get(file)?.as_ref()
    }

    pub(crate) fn set(&mut self, file: usize, analysis: Option<Arc<Analysis>>) {
        self.analyses.resize(self.analyses.len().max(file + 1), None);
        for node in self.analyses[file].iter().flat_map(|old| old.nodes()).filter(|node| node.is_shared()) {
            self.shared.entry(node.identity()).or_default().retain(|&(other, _)| other as usize != file);
        }
        for node in analysis.iter().flat_map(|new| new.nodes()).filter(|node| node.is_shared()) {
            self.shared.entry(node.identity()).or_default().push((file as u32, node.id));
        }
        self.analyses[file] = analysis;
    }

    pub fn analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.analyses.iter().flatten().map(|analysis| &**analysis)
    }

    /// The analyses as they are now, in an order that holds while no file comes or goes.
    pub fn snapshot(&self) -> Vec<Arc<Analysis>> {
        self.analyses.iter().flatten().cloned().collect()
    }

    /// Every file once, in the order of their paths.
    pub fn texts(&self) -> Vec<&Text> {
        let mut texts: Vec<&Text> = self.analyses().flat_map(Analysis::texts).collect();
        texts.sort_by_key(|text| &text.path);
        texts.dedup_by_key(|text| &text.path);
        texts
    }

    /// The analysis of a file, or those of the files that include it, each with the span that the file has there.
    pub fn analyses_of(&self, path: &Path) -> impl Iterator<Item = (&Analysis, Span)> {
        self.analyses().filter_map(move |analysis| Some((analysis, analysis.span_of(path)?)))
    }

    /// What the name at an offset means, in every analysis that has the file.
    pub fn at(&self, path: &Path, offset: usize) -> Vec<Hit<'_>> {
        self.analyses_of(path).flat_map(|(analysis, file)| analysis.hits_at(file, offset)).collect()
    }

    /// Every node of the entity. One from a draft, which is not in the index, takes the place of its file's.
    pub fn nodes<'a>(&'a self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let shared = self.shared.get(&node.identity()).filter(|_| node.is_shared());
        let others = shared.into_iter().flatten().filter_map(|&(file, id)| Some(self.get(file as usize)?.node(id)));
        let is_replaced =
            move |other: &Node| node.analysis.is_draft && other.analysis.text().path == node.analysis.text().path;
        others
            .filter(move |other| !is_replaced(other))
            .chain((shared.is_none() || node.analysis.is_draft).then_some(node))
    }

    /// One node of each entity.
    pub fn entities(&self) -> impl Iterator<Item = Node<'_>> {
        let mut seen = FxHashSet::default();
        self.analyses().flat_map(Analysis::nodes).filter(move |node| !node.is_shared() || seen.insert(node.identity()))
    }

    pub fn hits<'a>(&'a self, node: Node<'a>) -> impl Iterator<Item = Hit<'a>> {
        self.nodes(node).flat_map(Node::hits)
    }

    /// The nodes that have the entity's declaration: its own file's, or else the nearest file's, comes first.
    fn described<'a>(&'a self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut nodes: Vec<Node> = self.nodes(node).filter(|other| !other.declaration.is_empty()).collect();
        let here = &node.analysis.text().path;
        nodes.sort_by_cached_key(|other| {
            let path = &other.analysis.text().path;
            (!defines(*other), other.id != node.id || path != here, Reverse(nearness(path, here)), path)
        });
        nodes
    }

    /// The node that knows most about the entity.
    pub fn home<'a>(&'a self, node: Node<'a>) -> Node<'a> {
        if defines(node) || node.kind == Kind::Intrinsic {
            node
        } else {
            self.described(node).first().copied().unwrap_or(node)
        }
    }

    /// Every definition in the project, nearest first. For an entity that has none, its declarations.
    pub fn definitions<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        if node.kind == Kind::Intrinsic {
            return Vec::new();
        }
        let described = self.described(node);
        let with = |role| distinct(described.iter().chain([&node]).flat_map(|it| it.hits()).filter(|hit| hit.is(role)));
        Some(with(Roles::DEFINITION)).filter(|found| !found.is_empty()).unwrap_or_else(|| with(Roles::DECLARATION))
    }

    /// As [`definitions`](Self::definitions), but one that this very scope makes hides the others.
    pub fn definitions_seen_from<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        if defines(node) && node.kind != Kind::Common {
            return node.hits().filter(|hit| hit.is(Roles::DEFINITION)).collect();
        }
        let mut definitions = self.definitions(node);
        // An external procedure with no source leads to an interface body, but not to every EXTERNAL statement.
        definitions.retain(|hit| {
            hit.is(Roles::DEFINITION)
                || hit.within().is_some_and(|unit| unit.id == hit.node().id)
                || !hit.node().traits.contains(Traits::LINKED_BY_NAME)
        });
        definitions
    }

    /// Of all that one name means, what a reader most wants: the procedure that a generic or a binding calls, say.
    pub fn foremost<'a>(&'a self, hits: &[Hit<'a>]) -> Option<Hit<'a>> {
        let rank = |hit: &Hit| match hit.node().kind {
            _ if hit.is(Roles::DEFINITION) && !hit.is(Roles::INDIRECT) => 0,
            Kind::Macro => 0,
            Kind::Binding if hit.node().linked(Link::Specific).next().is_some() => 4,
            Kind::Binding => 3,
            Kind::Generic => 4,
            Kind::Alias => 5,
            Kind::Procedure if hit.is(Roles::CALL) && hit.is(Roles::INDIRECT) => 1,
            _ => 2,
        };
        let mut ranked: Vec<Hit> = hits.to_vec();
        ranked.sort_by_key(rank);
        let is_findable = |hit: &&Hit<'a>| hits.len() == 1 || !self.definitions(hit.node()).is_empty();
        ranked.iter().find(is_findable).or(ranked.first()).copied()
    }

    /// What the entity links to, in any file.
    pub fn linked<'a>(&'a self, node: Node<'a>, link: Link) -> Vec<Node<'a>> {
        unique(self.nodes(node).flat_map(|other| other.linked(link)))
    }

    /// What links to the entity, in any file.
    pub fn backlinked<'a>(&'a self, node: Node<'a>, link: Link) -> Vec<Node<'a>> {
        unique(self.nodes(node).flat_map(|other| other.backlinked(link)))
    }

    /// All that one or more steps lead to.
    pub fn closure<'a>(&'a self, node: Node<'a>, step: impl Fn(Node<'a>) -> Vec<Node<'a>>) -> Vec<Node<'a>> {
        let (mut reached, mut seen) = (vec![node], FxHashSet::from_iter([node.identity()]));
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            reached.extend(step(from).into_iter().filter(|other| seen.insert(other.identity())));
            next += 1;
        }
        reached.split_off(1)
    }

    /// The types that extend a type, or the bindings that override a binding, at any depth.
    pub fn descendants<'a>(&'a self, node: Node<'a>) -> Vec<Node<'a>> {
        let link = if node.kind == Kind::Type { Link::Extends } else { Link::Overrides };
        self.closure(node, |from| self.backlinked(from, link))
    }

    /// The procedures that a call of a generic or a binding may reach, or the types that extend a type.
    pub fn implementations<'a>(&'a self, node: Node<'a>) -> Vec<Node<'a>> {
        let step = |from: Node<'a>| match from.kind {
            Kind::Type => self.backlinked(from, Link::Extends),
            Kind::Binding | Kind::Generic => {
                let overriding = self.backlinked(from, Link::Overrides);
                [self.linked(from, Link::Binds), self.linked(from, Link::Specific), overriding].concat()
            }
            Kind::Procedure if from.identity() == node.identity() => self.backlinked(from, Link::Interface),
            _ => Vec::new(),
        };
        self.closure(node, step).into_iter().filter(|it| matches!(it.kind, Kind::Type | Kind::Procedure)).collect()
    }

    /// The other variables that share bytes of a COMMON block with this one.
    pub fn sharing_storage<'a>(&'a self, node: Node<'a>) -> Vec<Node<'a>> {
        let Some(node) = self.nodes(node).find(|it| !it.storage.is_empty()) else { return Vec::new() };
        let Some(block) = node.linked(Link::Common).next() else { return Vec::new() };
        let members = self.nodes(block).flat_map(|block| block.backlinked(Link::Common));
        let overlaps = |other: &Node| other.storage.start < node.storage.end && node.storage.start < other.storage.end;
        unique(members.filter(|other| other.identity() != node.identity() && overlaps(other)))
    }

    /// Calls through a binding that this procedure, or this binding, overrides.
    fn dispatches<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        let bindings = match node.kind {
            Kind::Procedure => self.backlinked(node, Link::Binds),
            Kind::Binding => vec![node],
            _ => return Vec::new(),
        };
        let overridden =
            bindings.into_iter().flat_map(|it| self.closure(it, |from| self.linked(from, Link::Overrides)));
        overridden.flat_map(|binding| self.hits(binding)).filter(|hit| hit.is(Roles::DISPATCH)).collect()
    }

    /// Every mention but the definitions, and the calls that may reach it through an overridden binding.
    pub fn references<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        let is_reference = |hit: &Hit| hit.is(Roles::DECLARATION | Roles::LISTED | Roles::USE);
        self.hits(node).filter(is_reference).chain(self.dispatches(node)).collect()
    }

    pub fn callers<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        self.hits(node).filter(|hit| hit.is(Roles::CALL)).chain(self.dispatches(node)).collect()
    }

    /// The calls in a procedure, other than of intrinsics. Each is of the most specific thing that it is known to call.
    pub fn callees<'a>(&'a self, node: Node<'a>) -> Vec<Hit<'a>> {
        let mut callees = Vec::new();
        for unit in self.nodes(node).filter(|unit| unit.extent.is_known()) {
            let is_own = |hit: &Hit| hit.is(Roles::CALL) && hit.within().is_some_and(|within| within.id == unit.id);
            // What the procedure includes lies outside its extent.
            let searched = if unit.analysis.includes.is_empty() { unit.extent } else { Span::new(0, u32::MAX) };
            let calls: Vec<Hit> = unit.analysis.hits_in(searched).filter(is_own).collect();
            for call in calls.chunk_by(|a, b| a.span().start == b.span().start) {
                let specificity = |hit: &&Hit| match hit.node().kind {
                    Kind::Procedure | Kind::Intrinsic => (2, hit.is(Roles::INDIRECT)),
                    Kind::Generic | Kind::Alias => (0, false),
                    _ => (1, hit.is(Roles::DISPATCH)),
                };
                callees.extend(call.iter().max_by_key(specificity).filter(|hit| hit.node().kind != Kind::Intrinsic));
            }
        }
        callees
    }

    /// Whether the project defines it, and nothing but its own body and its declarations mentions it.
    pub fn is_unused<'a>(&'a self, node: Node<'a>) -> bool {
        let is_inside = |hit: &Hit| hit.within().is_some_and(|unit| unit.identity() == node.identity());
        let is_used = |it: Node<'a>| self.hits(it).any(|hit| hit.is(Roles::USE) && !is_inside(&hit));
        !is_used(node)
            && self.nodes(node).any(defines)
            && !self.nodes(node).any(|it| it.traits.contains(Traits::NEEDS_NO_USE))
            && !self.sharing_storage(node).into_iter().any(is_used)
            && (node.kind != Kind::Binding
                || !self.closure(node, |it| self.linked(it, Link::Overrides)).into_iter().any(is_used))
    }

    /// The nearest module of this name, and the analysis that has it.
    pub fn module(&self, name: &str, from: &Path) -> Option<(&Analysis, &Interface)> {
        let all = self.analyses().flat_map(|analysis| analysis.modules.iter().map(move |module| (analysis, module)));
        all.filter(|(_, module)| module.name == name).max_by_key(|(analysis, _)| nearness(&analysis.text().path, from))
    }

    /// The entities behind the exports of a module that `analysis` defines.
    pub fn exported<'a>(analysis: &'a Analysis, exports: impl Iterator<Item = &'a Export>) -> Vec<(&'a str, Node<'a>)> {
        let by_key: FxHashMap<_, _> =
            analysis.nodes().filter_map(|node| Some((node.entity().key.as_ref()?, node))).collect();
        let meanings = exports.flat_map(|export| export.meanings.iter().map(|(key, ..)| (export.name.as_str(), key)));
        meanings.filter_map(|(name, key)| Some((name, *by_key.get(key)?))).collect()
    }
}

fn defines(node: Node) -> bool {
    !node.declaration.is_empty() && node.hits().any(|hit| hit.is(Roles::DEFINITION))
}

/// One node of each entity, in order.
fn unique<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let mut seen = FxHashSet::default();
    nodes.filter(|node| seen.insert(node.identity())).collect()
}

/// One hit at each place, in order. An included file is seen once for each file that includes it.
pub fn distinct<'a>(hits: impl Iterator<Item = Hit<'a>>) -> Vec<Hit<'a>> {
    let mut seen = FxHashSet::default();
    hits.filter(|hit| seen.insert(hit.place().key())).collect()
}
