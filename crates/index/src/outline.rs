//! What one file defines, as a tree.

use sema::references::{Kind, Roles};
use source::Span;

use crate::{Analysis, Hit};

pub struct Outline<'a> {
    /// The name that it is defined by, or that an interface body declares it by.
    pub hit: Hit<'a>,
    pub extent: Span,
    pub children: Vec<Outline<'a>>,
}

impl Analysis {
    /// `file` is the span of the file itself, or of one that it includes.
    pub fn outline(&self, file: Span) -> Vec<Outline<'_>> {
        let mut top = Vec::new();
        for hit in self.hits_in(file).filter(|hit| !hit.is(Roles::INDIRECT)) {
            let (node, name) = (hit.node(), hit.span());
            let heads_unit = node.extent.start <= name.start && hit.within().is_some_and(|unit| unit.id == node.id);
            let is_head = heads_unit && hit.is(Roles::DECLARATION) && name.end <= node.extent.end;
            if (hit.is(Roles::DEFINITION) || is_head) && !matches!(node.kind, Kind::Label | Kind::Construct) {
                let extent = if heads_unit && name.end <= node.extent.end { node.extent } else { name };
                insert(&mut top, Outline { hit, extent, children: Vec::new() });
            }
        }
        top
    }
}

fn insert<'a>(siblings: &mut Vec<Outline<'a>>, item: Outline<'a>) {
    let node = item.hit.node();
    match siblings.last_mut() {
        Some(last) if last.hit.node().id == node.id => {}
        // The tree has no END TYPE, so a type reaches as far as its members do.
        Some(last) if last.hit.node().kind == Kind::Type && node.entity().parent == Some(last.hit.node().id) => {
            last.extent = last.extent.to(item.extent);
            last.children.push(item);
        }
        Some(last) if item.extent.end <= last.extent.end && last.extent != last.hit.span() => {
            insert(&mut last.children, item)
        }
        _ => siblings.push(item),
    }
}
