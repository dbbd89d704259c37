//! What points into an [`Analysis`]: a place in a text, an entity, and one mention of an entity.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::path::Path;

use cranelift_entity::EntityRef;
use sema::references::{Entity, EntityId, Kind, Link, Occurrence, Roles};
use source::Span;

use crate::{Analysis, Identity, Text};

#[derive(Clone)]
pub struct Place<'a> {
    pub text: &'a Text,
    pub range: Range<usize>,
}

impl<'a> Place<'a> {
    /// Counts from 0.
    pub fn line(&self) -> usize {
        self.text.line_of(self.range.start)
    }

    /// Equal for the same place, whichever analysis it was seen in.
    pub fn key(&self) -> (&'a Path, usize) {
        (&self.text.path, self.range.start)
    }
}

/// An entity, as one file knows it.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub analysis: &'a Analysis,
    pub(crate) id: EntityId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.analysis, other.analysis) && self.id == other.id
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Deref for Node<'_> {
    type Target = Entity;

    fn deref(&self) -> &Entity {
        self.entity()
    }
}

impl<'a> Node<'a> {
    pub fn entity(self) -> &'a Entity {
        &self.analysis.entities[self.id]
    }

    pub fn identity(self) -> Identity {
        self.analysis.identities[self.id.index()].0
    }

    pub(crate) fn is_shared(self) -> bool {
        self.analysis.identities[self.id.index()].1
    }

    pub fn parent(self) -> Option<Node<'a>> {
        self.entity().parent.map(|parent| self.analysis.node(parent))
    }

    /// From the innermost out.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Such as `geometry::circle%radius`.
    pub fn qualified_name(self) -> String {
        match (self.parent(), self.kind) {
            (_, Kind::Common) => format!("/{}/", self.name),
            (Some(parent), Kind::Component | Kind::Binding) => format!("{}%{}", parent.qualified_name(), self.name),
            (Some(parent), _) => format!("{}::{}", parent.qualified_name(), self.name),
            (None, _) => self.name.to_string(),
        }
    }

    pub fn linked(self, link: Link) -> impl Iterator<Item = Node<'a>> {
        self.entity().linked(link).map(|id| self.analysis.node(id))
    }

    pub(crate) fn backlinked(self, wanted: Link) -> impl Iterator<Item = Node<'a>> {
        let links = &self.analysis.backlinks;
        let own = links[links.partition_point(|&(to, ..)| to < self.id)..].iter().take_while(move |it| it.0 == self.id);
        own.filter(move |(_, link, _)| *link == wanted).map(move |&(.., from)| self.analysis.node(from))
    }

    /// In this file alone.
    pub fn hits(self) -> impl Iterator<Item = Hit<'a>> {
        let Analysis { occurrences, by_entity, starts, .. } = self.analysis;
        let own = &by_entity[starts[self.id.index()] as usize..starts[self.id.index() + 1] as usize];
        own.iter().map(move |&index| Hit { analysis: self.analysis, occurrence: &occurrences[index as usize] })
    }
}

/// One place where an entity is meant.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub analysis: &'a Analysis,
    pub(crate) occurrence: &'a Occurrence,
}

impl<'a> Hit<'a> {
    pub fn node(self) -> Node<'a> {
        self.analysis.node(self.occurrence.entity)
    }

    pub fn is(self, any_of: Roles) -> bool {
        self.occurrence.roles.intersects(any_of)
    }

    pub fn span(self) -> Span {
        self.occurrence.span
    }

    pub fn place(self) -> Place<'a> {
        self.analysis.place(self.occurrence.span)
    }

    /// The innermost program unit or subprogram.
    pub fn within(self) -> Option<Node<'a>> {
        self.occurrence.within.map(|unit| self.analysis.node(unit))
    }
}
