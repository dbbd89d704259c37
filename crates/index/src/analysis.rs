//! All that is known of one source file.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use cranelift_entity::{EntityRef, PrimaryMap};
use sema::references::{Entity, EntityId, Interface, Link, Occurrence, References, Roles, Scope};
use source::{Diagnostic, SourceMap, Span};
use syntax::Mark;
use xxhash_rust::xxh3::Xxh3Default;

use crate::draft::{self, Section};
use crate::handles::{Hit, Node, Place};
use crate::placing::{Placer, Texts};
use crate::text::{Text, normalized};

/// The same for every [`Node`] of one entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity(u64);

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What the optimiser or the OpenMP checker says about a line.
pub struct Remark {
    pub path: PathBuf,
    /// Counts from 1.
    pub line: u32,
    pub kind: &'static str,
    pub message: String,
}

/// Every span here is a place in a file, which [`Analysis::place`] finds.
pub struct Analysis {
    texts: Texts,
    pub(crate) entities: PrimaryMap<EntityId, Entity>,
    /// By entity, with whether other files may have nodes of it.
    pub(crate) identities: Vec<(Identity, bool)>,
    pub(crate) occurrences: Vec<Occurrence>,
    /// Indices of occurrences, in the order of their entities.
    pub(crate) by_entity: Vec<u32>,
    /// Where each entity's part of `by_entity` starts, and where the last ends.
    pub(crate) starts: Vec<u32>,
    /// Each link that can be followed backwards, in the order of the entities that they lead to.
    pub(crate) backlinks: Vec<(EntityId, Link, EntityId)>,
    pub scopes: Vec<Scope>,
    pub modules: Vec<Interface>,
    pub diagnostics: Vec<Diagnostic>,
    pub includes: Vec<(Span, PathBuf)>,
    /// The lines that the preprocessor leaves out.
    pub skipped: Vec<Span>,
    pub remarks: Vec<Remark>,
    /// The procedures that a draft may leave out.
    pub(crate) sections: Vec<Section>,
    pub(crate) is_draft: bool,
}

/// What the front end made of a file.
pub(crate) struct Findings<'a> {
    pub sources: &'a SourceMap,
    pub fixed_width: Option<usize>,
    pub tree: &'a syntax::ast::File,
    pub marks: &'a [Mark],
    /// Of a draft, the text that it was made from.
    pub original: Option<Vec<u8>>,
    pub references: References,
    pub diagnostics: Vec<Diagnostic>,
    pub remarks: Vec<Remark>,
}

impl Analysis {
    /// `home` gives the file that defines a module: a project may have several of one name.
    pub(crate) fn new<'p>(findings: Findings, home: impl Fn(&str) -> Option<&'p Path>) -> Analysis {
        let Findings { sources, fixed_width, tree, marks, original, mut references, mut diagnostics, remarks } =
            findings;
        let mut placer = Placer::new(sources, fixed_width);
        placer.place(&mut references, marks);
        let is_draft = original.is_some();
        if let Some(original) = original {
            placer.texts.0[0].1.bytes = original.into();
        }
        let text = &placer.texts.0[0].1;
        let place =
            |span| Some(placer.texts.locate(placer.span(span))).filter(|it| std::ptr::eq(it.0, text)).map(|it| it.1);
        let is_large = text.bytes.len() >= draft::SMALLEST_DRAFTED;
        let sections = if is_large { draft::sections(tree, text, place) } else { Vec::new() };
        for diagnostic in &mut diagnostics {
            diagnostic.span = placer.span(diagnostic.span);
            diagnostic.secondary.iter_mut().for_each(|(span, _)| *span = placer.span(*span));
        }
        let (mut includes, mut skipped) = (Vec::new(), Vec::new());
        for mark in marks {
            match mark {
                Mark::Includes(span, path) if span.is_known() => includes.push((placer.span(*span), normalized(path))),
                Mark::Skips(span) => skipped.push(placer.span(*span)),
                _ => {}
            }
        }
        let References { entities, occurrences, scopes, modules } = references;
        let (by_entity, starts) = group_by_entity(&occurrences, entities.len());
        let links =
            entities.iter().flat_map(|(from, entity)| entity.links.iter().map(move |&(link, to)| (to, link, from)));
        let mut backlinks: Vec<_> = links.filter(|(_, link, _)| !matches!(link, Link::Type | Link::Dummy)).collect();
        backlinks.sort_by_key(|&(to, ..)| to);
        let (texts, identities) = (placer.texts, Vec::new());
        let mut analysis = Analysis {
            texts,
            entities,
            identities,
            occurrences,
            by_entity,
            starts,
            backlinks,
            scopes,
            modules,
            diagnostics,
            includes,
            skipped,
            remarks,
            sections,
            is_draft,
        };
        analysis.identities = analysis.identify(home);
        analysis
    }

    /// What an included file defines is one entity, in all the scopes that include it.
    fn identify<'p>(&self, home: impl Fn(&str) -> Option<&'p Path>) -> Vec<(Identity, bool)> {
        let own = digest(&self.text().path);
        let mut homes = rustc_hash::FxHashMap::default();
        let identity = |node: Node| {
            if let Some(key) = &self.entities[node.id].key {
                let home = *homes.entry(&key.module).or_insert_with(|| digest((&key.module, home(&key.module))));
                return (Identity(xxhash_rust::xxh3::xxh3_64_with_seed(key.path.as_bytes(), home)), true);
            }
            let definition = node.hits().find(|hit| hit.is(Roles::DEFINITION)).map(Hit::place);
            match definition.filter(|place| !std::ptr::eq(place.text, self.text())) {
                Some(place) => (Identity(digest((&place.text.path, place.range.start, node.kind))), true),
                None => (Identity(own.wrapping_add(node.id.index() as u64)), false),
            }
        };
        self.nodes().map(identity).collect()
    }

    /// The file itself.
    pub fn text(&self) -> &Text {
        &self.texts.0[0].1
    }

    /// The file itself, then those that it includes.
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.texts.0.iter().map(|(_, text)| text)
    }

    pub fn place(&self, span: Span) -> Place<'_> {
        let (text, range) = self.texts.locate(span);
        Place { text, range }
    }

    /// The span of a whole file, if it is one of these.
    pub fn span_of(&self, path: &Path) -> Option<Span> {
        let (base, text) = self.texts.0.iter().find(|(_, text)| text.path == path)?;
        Some(Span::new(*base, base + text.bytes.len() as u32))
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn node(&self, id: EntityId) -> Node<'_> {
        Node { analysis: self, id }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.entities.keys().map(|id| self.node(id))
    }

    /// In order.
    pub fn hits(&self) -> impl Iterator<Item = Hit<'_>> {
        self.occurrences.iter().map(|occurrence| Hit { analysis: self, occurrence })
    }

    /// What the name at an offset in `file` means. The offset just after a name counts, unless another starts there.
    pub fn hits_at(&self, file: Span, offset: usize) -> impl Iterator<Item = Hit<'_>> {
        let offset = file.start + offset as u32;
        let last = self
            .hits_in(Span::new(file.start, offset + 1))
            .next_back()
            .map(Hit::span)
            .filter(|last| offset <= last.end);
        self.hits_in(last.map_or(Span::default(), |last| Span::new(last.start, last.start + 1)))
    }

    /// Those that start inside `span`, in order.
    pub fn hits_in(&self, span: Span) -> impl DoubleEndedIterator<Item = Hit<'_>> {
        let [first, last] =
            [span.start, span.end].map(|end| self.occurrences.partition_point(|it| it.span.start < end));
        self.occurrences[first..last.max(first)].iter().map(|occurrence| Hit { analysis: self, occurrence })
    }
}

/// A counting sort.
fn group_by_entity(occurrences: &[Occurrence], entities: usize) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0; entities + 1];
    occurrences.iter().for_each(|occurrence| starts[occurrence.entity.index()] += 1);
    (1..=entities).for_each(|index| starts[index] += starts[index - 1]);
    let mut by_entity = vec![0; occurrences.len()];
    for (index, occurrence) in occurrences.iter().enumerate().rev() {
        let start = &mut starts[occurrence.entity.index()];
        *start -= 1;
        by_entity[*start as usize] = index as u32;
    }
    (by_entity, starts)
}
