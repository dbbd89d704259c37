//! Keeps a large file quick to edit.
//!
//! A *draft* is the file with the procedures that an edit cannot need made into comments. Every offset is as it was,
//! and what is left is a valid part of the program, so the compiler can analyse it in place of the whole.

use std::ops::Range;

use rustc_hash::FxHashSet;
use source::{Diagnostic, Span};
use syntax::ast::{self, Declaration, GenericKind, Name, StmtKind, UnitKind};

use crate::lexer::words;
use crate::{Analysis, Text};

/// A file with fewer bytes is analysed whole in a few milliseconds.
pub const SMALLEST_DRAFTED: usize = 64 * 1024;

/// An external or module procedure, or in a module an interface body or a generic's block. Ranges are of whole lines.
#[derive(Clone)]
pub struct Section {
    generic: Option<GenericKind>,
    /// Of the procedure, or of the generic's interface bodies.
    names: Vec<Name>,
    whole: Range<usize>,
    /// What can be left out if it is only named: a procedure's executable part, or a generic's specifics.
    inside: Range<usize>,
}

/// `place` gives the bytes that a span of the tree has in the file, if it is there.
pub fn sections(file: &ast::File, text: &Text, place: impl Fn(Span) -> Option<Range<usize>>) -> Vec<Section> {
    let line = |offset: usize| {
        Some(text.line_range(text.line_of(offset))).filter(|it| !text.bytes[it.clone()].contains(&b';'))
    };
    let whole = |first: Span, end: Span| Some(line(place(first)?.start)?.start..line(place(end)?.end)?.end);
    let procedure = |unit: &ast::Unit| {
        let is_action =
            |stmt: &&ast::Stmt| !matches!(stmt.kind, StmtKind::Declaration(_) | StmtKind::OpenMp(_) | StmtKind::Error);
        let has_entry = unit.body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Entry(..)));
        let end = line(place(unit.end).filter(|_| !has_entry)?.start)?.start;
        let action = unit.body.iter().find(is_action).and_then(|stmt| line(place(stmt.span)?.start));
        let (names, inside) = (vec![unit.name.as_ref()?.name.clone()], action.map_or(end, |it| it.start)..end);
        Some(Section { generic: None, names, whole: whole(unit.span, unit.end)?, inside })
    };
    let generic = |first: Span, spec: &ast::GenericSpec, block: &ast::Interface| {
        let names = block.bodies.iter().flat_map(|body| &body.name).map(|ident| ident.name.clone()).collect();
        let after_head = text.line_range(text.line_of(place(first)?.end) + 1).start;
        let inside = after_head..line(place(block.end)?.start)?.start;
        Some(Section { generic: Some(spec.kind.clone()), names, whole: whole(first, block.end)?, inside })
    };
    let mut sections = Vec::new();
    for unit in &file.units {
        match unit.kind {
            UnitKind::Subroutine(_) | UnitKind::Function(_) => sections.extend(procedure(unit)),
            UnitKind::Module | UnitKind::Submodule { .. } | UnitKind::Program => {
                for stmt in &unit.body {
                    if let StmtKind::Declaration(declaration) = &stmt.kind
                        && let Declaration::Interface(interface) = &**declaration
                    {
                        match &interface.spec {
                            Some(spec) => sections.extend(generic(stmt.span, spec, interface)),
                            None => sections.extend(interface.bodies.iter().filter_map(procedure)),
                        }
                    }
                }
                sections.extend(unit.contains.iter().filter_map(procedure));
            }
            UnitKind::BlockData | UnitKind::ModuleProcedure => {}
        }
    }
    sections
}

/// How a text differs from the one that was last analysed whole.
struct Edit {
    /// What has changed, in the new text.
    changed: Range<usize>,
    growth: isize,
}

impl Edit {
    fn between(old: &[u8], new: &[u8]) -> Edit {
        let same = |(a, b): &(&u8, &u8)| a == b;
        let start = old.iter().zip(new).take_while(same).count();
        let tail = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
        Edit { changed: start..new.len() - tail, growth: new.len() as isize - old.len() as isize }
    }

    /// Where part of the old text is now, unless the edit touches it.
    fn moved(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let shifted = range.start.saturating_add_signed(self.growth)..range.end.saturating_add_signed(self.growth);
        if range.end < self.changed.start {
            Some(range.clone())
        } else {
            Some(shifted).filter(|it| it.start > self.changed.end)
        }
    }
}

pub struct Plan {
    pub bytes: Vec<u8>,
    edit: Edit,
    /// The lines that have changed, with the procedures around them.
    edited: Range<usize>,
    hidden: Vec<Range<usize>>,
}

impl Plan {
    /// Keeps the edited procedures and the one at the cursor; and of any other that is named, the declarations.
    pub fn new(old: &Text, sections: &[Section], new: &[u8], cursor: Option<usize>) -> Plan {
        let edit = Edit::between(&old.bytes, new);
        let mut edited = line_around(new, edit.changed.start).start..line_around(new, edit.changed.end).end;
        let (mut absent, mut focus) = (Vec::new(), Vec::from_iter(cursor.map(|offset| line_around(new, offset))));
        for section in sections {
            match edit.moved(&section.whole).zip(edit.moved(&section.inside)) {
                Some((whole, _)) if cursor.is_some_and(|offset| (whole.start..=whole.end).contains(&offset)) => {
                    focus.push(whole)
                }
                Some((whole, inside)) => absent.push(Section { whole, inside, ..section.clone() }),
                None => {
                    let end = section.whole.end.saturating_add_signed(edit.growth).min(new.len());
                    edited = edited.start.min(section.whole.start)..edited.end.max(end);
                }
            }
        }
        focus.push(edited.clone());
        let hidden = hide(new, absent, &focus);
        let mut bytes = new.to_vec();
        hidden.iter().for_each(|range| comment_out(&mut bytes[range.clone()]));
        Plan { bytes, edit, edited, hidden }
    }

    pub fn shows(&self, offset: usize) -> bool {
        !self.hidden.iter().any(|range| (range.start..=range.end).contains(&offset))
    }

    /// Whether the draft's word on this place is to be taken over that of the last whole analysis.
    pub fn is_edited(&self, offset: usize) -> bool {
        (self.edited.start..=self.edited.end).contains(&offset)
    }

    /// What the last whole analysis said of the rest of the file, where that now is. Both analyses start at `base`.
    pub fn standing(&self, whole: &Analysis, base: u32) -> Vec<Diagnostic> {
        let moved = |span: Span| {
            let place =
                Some(whole.place(span)).filter(|place| span.is_known() && std::ptr::eq(place.text, whole.text()))?;
            let range = self.edit.moved(&place.range).filter(|range| !self.is_edited(range.start))?;
            Some(Span::new(base + range.start as u32, base + range.end as u32))
        };
        let keep = |old: &Diagnostic| {
            let secondary =
                old.secondary.iter().filter_map(|(span, text)| Some((moved(*span)?, text.clone()))).collect();
            Some(Diagnostic { span: moved(old.span)?, secondary, ..old.clone() })
        };
        whole.diagnostics.iter().filter_map(keep).collect()
    }
}

fn line_around(bytes: &[u8], offset: usize) -> Range<usize> {
    let offset = offset.min(bytes.len());
    memchr::memrchr(b'\n', &bytes[..offset]).unwrap_or(0)
        ..memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |it| offset + it)
}

/// What can be left out of the sections that are not in focus.
fn hide(bytes: &[u8], mut absent: Vec<Section>, focus: &[Range<usize>]) -> Vec<Range<usize>> {
    let lower = |range: &Range<usize>| {
        words(bytes, range.clone()).map(|word| bytes[word].to_ascii_lowercase()).collect::<Vec<_>>()
    };
    let in_focus: FxHashSet<Vec<u8>> = focus.iter().flat_map(lower).collect();
    let mut gaps = Vec::with_capacity(absent.len() + 1);
    let last = absent.iter().fold(0, |start, section| {
        gaps.push(start..section.whole.start.max(start));
        section.whole.end
    });
    gaps.push(last..bytes.len());
    let mut named: FxHashSet<Vec<u8>> = gaps.iter().flat_map(lower).collect();
    let mut hidden = Vec::new();
    loop {
        let has_named = |section: &Section| section.names.iter().any(|name| named.contains(name.as_bytes()));
        let is_needed = |section: &mut Section| match &section.generic {
            Some(GenericKind::Name(generic)) => named.contains(generic.as_bytes()) || has_named(section),
            Some(_) => true,
            None => has_named(section),
        };
        let is_wanted_whole = |section: &Section| match &section.generic {
            Some(GenericKind::Name(generic)) => in_focus.contains(generic.as_bytes()) || has_named(section),
            generic => generic.is_some(),
        };
        let (whole, parts): (Vec<Section>, Vec<Section>) = absent.extract_if(.., is_needed).partition(is_wanted_whole);
        if whole.is_empty() && parts.is_empty() {
            return hidden.into_iter().chain(absent.into_iter().map(|section| section.whole)).collect();
        }
        let kept = parts.iter().map(|section| section.whole.start..section.inside.start);
        named.extend(kept.chain(whole.into_iter().map(|section| section.whole)).flat_map(|range| lower(&range)));
        hidden.extend(parts.into_iter().map(|section| section.inside).filter(|inside| !inside.is_empty()));
    }
}

/// Makes as few lines as it can, all comments. The preprocessor's lines stay, since a conditional may end elsewhere.
fn comment_out(lines: &mut [u8]) {
    let mut start = 0;
    while start < lines.len() {
        let directive = if lines[start] == b'#' {
            Some(start)
        } else {
            memchr::memmem::find(&lines[start..], b"\n#").map(|it| start + it + 1)
        };
        let end = directive.unwrap_or(lines.len());
        let comment = start..end - usize::from(end > start && lines[end - 1] == b'\n');
        lines[comment.clone()].fill(b'!');
        let is_spliced = |at: &usize| lines[..*at].trim_ascii_end().ends_with(b"\\");
        start = memchr::memchr_iter(b'\n', &lines[end..])
            .map(|it| end + it)
            .find(|at| !is_spliced(at))
            .map_or(lines.len(), |it| it + 1);
    }
}
