//! Moves what checking found from the normalised statements to the text that the user wrote, and adds what only the
//! parser and the preprocessor saw.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sema::references::{Entity, EntityId, Key, Kind, Occurrence, References, Roles};
use source::{SourceMap, Span};
use syntax::Mark;

use crate::lexer::words;
use crate::text::{Text, normalized};

/// The files of one analysis, each once, with the offset of its first byte. The file itself comes first.
pub struct Texts(pub Vec<(u32, Text)>);

impl Texts {
    pub fn locate(&self, span: Span) -> (&Text, Range<usize>) {
        let (base, text) = &self.0[self.0.partition_point(|(base, _)| *base <= span.start).saturating_sub(1)];
        let within = |offset: u32| (offset.saturating_sub(*base) as usize).min(text.bytes.len());
        (text, within(span.start)..within(span.end.max(span.start)))
    }

    fn words(&self, span: Span) -> impl Iterator<Item = (&[u8], Span)> {
        let (text, range) = self.locate(span);
        let base = span.start - range.start as u32;
        let word =
            move |it: Range<usize>| (&text.bytes[it.clone()], Span::new(base + it.start as u32, base + it.end as u32));
        words(&text.bytes, range).map(word)
    }
}

type Word = (Vec<u8>, Span);

pub struct Placer<'s> {
    sources: &'s SourceMap,
    pub texts: Texts,
    /// For each time that a file was read: where that copy starts, and where the first does.
    copies: Vec<(u32, u32)>,
    expansions: Vec<Span>,
    /// The words of each macro's replacements, less its parameters.
    bodies: FxHashMap<Vec<u8>, Vec<Word>>,
}

impl<'s> Placer<'s> {
    pub fn new(sources: &'s SourceMap, fixed_width: Option<usize>) -> Placer<'s> {
        let (mut texts, mut copies) = (Vec::<(u32, Text)>::new(), Vec::new());
        for (base, path, bytes) in sources.files() {
            let path = normalized(Path::new(path));
            let first = texts.iter().find(|(_, text)| text.path == path).map(|(first, _)| *first);
            copies.push((base, first.unwrap_or(base)));
            texts.extend(first.is_none().then(|| (base, Text::new(path, Arc::clone(bytes), fixed_width))));
        }
        Placer { sources, texts: Texts(texts), copies, expansions: Vec::new(), bodies: FxHashMap::default() }
    }

    fn origin(&self, offset: u32) -> Option<u32> {
        let origin = self.sources.origin(offset)?;
        let (base, first) = self.copies[self.copies.partition_point(|(base, _)| *base <= origin) - 1];
        Some(origin - base + first)
    }

    /// A span that ends in another file is cut down to its first byte.
    pub fn span(&self, span: Span) -> Span {
        let Some(start) = self.origin(span.start) else { return Span::default() };
        let is_near =
            |&last: &u32| last >= start && !self.texts.0.iter().any(|(base, _)| (start + 1..=last).contains(base));
        Span::new(start, self.origin(span.end.saturating_sub(1)).filter(is_near).unwrap_or(start) + 1)
    }

    pub fn place(&mut self, references: &mut References, marks: &[Mark]) {
        let mut written = std::mem::take(&mut references.occurrences);
        let closing = repeated_names(references, &written, marks);
        written.extend(closing);
        references.occurrences.reserve(written.len());
        self.find_macros(references, marks);
        for occurrence in written {
            let span = self.span(occurrence.span);
            let expansion = self.expansions[..self.expansions.partition_point(|it| it.start <= span.start)].last();
            match expansion.filter(|expansion| span.start < expansion.end) {
                Some(&expansion) => self.place_expanded(occurrence, expansion, &mut references.occurrences),
                None => references.occurrences.push(Occurrence { span, ..occurrence }),
            }
        }
        references.merge_occurrences();
        references.entities.values_mut().for_each(|entity| entity.extent = self.span(entity.extent));
        references.scopes.iter_mut().for_each(|scope| scope.extent = self.span(scope.extent));
        self.enclose_macros(references);
    }

    /// A name in an expansion was written among the macro's arguments, or else in its definition.
    fn place_expanded(&self, occurrence: Occurrence, expansion: Span, placed: &mut Vec<Occurrence>) {
        let name = self.sources.text(occurrence.span);
        let mut reached: Vec<(&[u8], Span)> = self.texts.words(expansion).collect();
        let (written, count) = (reached.len(), placed.len());
        let mut next = 0;
        while let Some(&(word, span)) = reached.get(next) {
            match self.bodies.get(word) {
                Some(body) if reached[..next].iter().all(|(earlier, _)| *earlier != word) => {
                    reached.extend(body.iter().map(|(word, span)| (&word[..], *span)));
                }
                None if next > 0 && word.eq_ignore_ascii_case(name) => placed.push(Occurrence { span, ..occurrence }),
                _ => {}
            }
            next += 1;
            if next == written && placed.len() > count {
                return;
            }
        }
        let in_definitions = Roles::WRITE | Roles::PASSED | Roles::CALL | Roles::DISPATCH | Roles::DEFINITION;
        placed[count..].iter_mut().for_each(|occurrence| occurrence.roles -= in_definitions);
        let roles = occurrence.roles | Roles::INDIRECT;
        placed.extend(reached.first().map(|&(_, span)| Occurrence { span, roles, ..occurrence }));
    }

    fn find_macros(&mut self, references: &mut References, marks: &[Mark]) {
        let mut mentions = Vec::new();
        let mut declarations = FxHashMap::default();
        for mark in marks {
            match *mark {
                Mark::Defines(span) => {
                    let span = self.span(span);
                    let Some(((name, name_span), body)) = self.definition(span) else { continue };
                    let (text, range) = self.texts.locate(span);
                    declarations.insert(name.clone(), text.slice(range).trim_end().to_owned());
                    mentions.push((name.clone(), name_span, Roles::DEFINITION));
                    self.bodies.entry(name).or_default().extend(body);
                }
                Mark::Tests(span) => {
                    let (text, range) = self.texts.locate(self.span(span));
                    let comment = memchr::memmem::find(&text.bytes[range.clone()], b"/*").unwrap_or(range.len());
                    let start = self.span(span).start;
                    let operands = self.texts.words(Span::new(start, start + comment as u32)).skip(1);
                    let names = operands.filter(|(word, _)| *word != b"defined");
                    mentions.extend(names.map(|(word, span)| (word.to_vec(), span, Roles::USE)));
                }
                Mark::Expands(span) => self.expansions.push(self.span(span)),
                Mark::Repeats { .. } | Mark::Includes(..) | Mark::Skips(_) => {}
            }
        }
        self.expansions.sort();
        for &expansion in &self.expansions {
            let names = self
                .texts
                .words(expansion)
                .filter(|(it, span)| span.start == expansion.start || self.bodies.contains_key(*it));
            mentions.extend(names.map(|(word, span)| (word.to_vec(), span, Roles::USE)));
        }
        let nested = self.bodies.values().flatten().filter(|(word, _)| self.bodies.contains_key(word));
        mentions.extend(nested.map(|(word, span)| (word.clone(), *span, Roles::USE)));
        let mut macros: FxHashMap<Vec<u8>, EntityId> = FxHashMap::default();
        for (name, span, roles) in mentions {
            let entity = *macros.entry(name).or_insert_with_key(|name| {
                let (declaration, name) =
                    (declarations.remove(name).unwrap_or_default(), String::from_utf8_lossy(name));
                let key = Some(Key::global(format!("#{name}")));
                references.entities.push(Entity { declaration, ..Entity::new(name.into(), Kind::Macro, key, None) })
            });
            let (within, callee) = (None.into(), None.into());
            references.occurrences.push(Occurrence { span, entity, roles, within, callee, position: 0 });
        }
    }

    /// The name in a `#define`, where it stands, and the words of its body.
    fn definition(&self, directive: Span) -> Option<(Word, Vec<Word>)> {
        let mut words = self.texts.words(directive).skip(1);
        let (name, span) = words.next()?;
        let (text, rest) = self.texts.locate(Span::new(span.end, directive.end));
        let rest = &text.bytes[rest];
        let list = rest.starts_with(b"(").then(|| memchr::memchr(b')', rest)).flatten().unwrap_or(0);
        let (parameters, body): (Vec<_>, Vec<_>) = words.partition(|(_, at)| at.start < span.end + list as u32);
        let body = body.into_iter().filter(|(word, _)| parameters.iter().all(|(parameter, _)| parameter != word));
        Some(((name.to_vec(), span), body.map(|(word, span)| (word.to_vec(), span)).collect()))
    }

    /// Gives each mention of a macro the procedure that it stands in.
    fn enclose_macros(&self, references: &mut References) {
        if self.expansions.is_empty() && self.bodies.is_empty() {
            return;
        }
        let References { entities, occurrences, .. } = references;
        let units: Vec<_> =
            entities.iter().map(|(id, entity)| (entity.extent, id)).filter(|it| it.0.is_known()).collect();
        for occurrence in occurrences.iter_mut().filter(|it| entities[it.entity].kind == Kind::Macro) {
            let around = units.iter().filter(|(extent, _)| (extent.start..extent.end).contains(&occurrence.span.start));
            occurrence.within = around.max().map(|&(_, unit)| unit).into();
        }
    }
}

fn repeated_names(references: &References, occurrences: &[Occurrence], marks: &[Mark]) -> Vec<Occurrence> {
    let mut closing = Vec::new();
    for mark in marks {
        let &Mark::Repeats { name, again } = mark else { continue };
        let from = &occurrences[occurrences.partition_point(|it| it.span.start < name.start)..];
        let named = from.iter().take_while(|it| it.span.start == name.start);
        let defined = named.filter(|it| it.roles.intersects(Roles::DEFINITION | Roles::DECLARATION));
        let roles = |it: Occurrence| {
            if references.entities[it.entity].kind == Kind::Label { Roles::USE } else { Roles::CLOSING }
        };
        closing.extend(defined.map(|&it| Occurrence { span: again, roles: roles(it), ..it }));
    }
    closing
}
