//! The lines of one file as HTML: highlighted, linked, and with the compiler's notes beside them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use index::lexer::{self, Class, KEYWORDS};
use index::{Hit, Identity, Kind, Node, Roles};
use maud::{Escaper, html};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::{Catalog, File};

pub struct Code {
    pub html: String,
    /// For each `data-n` on the page: the entity's qualified name, its kind and its declaration.
    pub cards: Vec<(String, &'static str, String)>,
}

/// A stretch of a line inside one element.
struct Piece {
    range: Range<usize>,
    tag: Tag,
}

enum Tag {
    Plain(&'static str),
    /// An index into [`Linker::openings`].
    Link(usize),
}

pub fn render(catalog: &Catalog, file: &File) -> Code {
    let mut linker = Linker {
        catalog,
        file,
        top: file.top(),
        openings: Vec::new(),
        cards: Vec::new(),
        known: Default::default(),
        card_numbers: Default::default(),
    };
    let pieces = merge(linker.links(), highlights(file));
    let (notes, skipped) = (notes(file), skipped_lines(file));
    let mut html = String::with_capacity(file.text.bytes.len() * 3);
    let mut pieces = pieces.iter().peekable();
    let mut digits = itoa::Buffer::new();
    for line in 0..file.line_count() {
        let Range { mut start, end } = file.text.line_range(line);
        let number = digits.format(line + 1);
        html.extend([
            "<li id=\"L",
            number,
            "\" value=\"",
            number,
            if skipped.contains(&line) { "\" class=\"skipped\">" } else { "\">" },
        ]);
        while let Some(piece) = pieces.next_if(|piece| piece.range.start <= end) {
            let (opening, closing) = match piece.tag {
                Tag::Plain(name) => (name, name),
                Tag::Link(link) => (linker.openings[link].as_str(), "a"),
            };
            escape(&mut html, &file.text.slice(start..piece.range.start));
            html.extend(["<", opening, ">"]);
            start = piece.range.end.min(end);
            escape(&mut html, &file.text.slice(piece.range.start..start));
            html.extend(["</", closing, ">"]);
        }
        escape(&mut html, &file.text.slice(start..end));
        html.extend(notes.get(&line).into_iter().flatten().map(String::as_str).chain(["</li>"]));
    }
    Code { html, cards: linker.cards }
}

fn escape(html: &mut String, text: &str) {
    Escaper::new(html).write_str(text).expect("a string takes any text");
}

/// A project has millions of these, so each class is an element with a short name.
fn highlights(file: &File) -> Vec<Piece> {
    let mut directive_end = 0;
    let piece = |token: lexer::Token| {
        if token.class == Class::Directive
            && token.range.len() > "!$".len()
            && file.text.bytes[token.range.start] != b'#'
        {
            directive_end = file.text.line_range(file.text.line_of(token.range.start)).end;
        }
        let is_keyword = |word: &[u8]| {
            // END may be written close up to what it ends.
            let word = word
                .split_at_checked(3)
                .filter(|(end, rest)| end.eq_ignore_ascii_case(b"end") && !rest.is_empty())
                .map_or(word, |it| it.1);
            KEYWORDS.binary_search_by(|keyword| keyword.bytes().cmp(word.iter().map(u8::to_ascii_lowercase))).is_ok()
        };
        let name = match token.class {
            Class::Word if token.range.start < directive_end => "em",
            Class::Word if !is_keyword(&file.text.bytes[token.range.clone()]) => return None,
            Class::Word | Class::Dotted => "b",
            Class::Comment => "i",
            Class::String => "q",
            Class::Number => "u",
            Class::Directive => "em",
            Class::Continuation => "s",
        };
        Some(Piece { range: token.range, tag: Tag::Plain(name) })
    };
    lexer::tokens(file.text).into_iter().filter_map(piece).collect()
}

/// In order, and none overlapping. A link takes the place of any highlight under it.
fn merge(links: Vec<Piece>, highlights: Vec<Piece>) -> Vec<Piece> {
    let mut merged: Vec<Piece> = Vec::with_capacity(links.len() + highlights.len());
    let mut links = links.into_iter().peekable();
    let add = |merged: &mut Vec<Piece>, piece: Piece| {
        if merged.last().is_none_or(|last| last.range.end <= piece.range.start) {
            merged.push(piece);
        }
    };
    for highlight in highlights {
        while let Some(link) = links.next_if(|link| link.range.start < highlight.range.end) {
            add(&mut merged, link);
        }
        add(&mut merged, highlight);
    }
    links.for_each(|link| add(&mut merged, link));
    merged
}

/// What a message has between backquotes is code.
fn note(class: &str, label: &str, message: &str) -> String {
    let note = html! {
        span.note.(class) {
            span.label { (label) }
            @for (index, part) in message.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        }
    };
    note.into_string()
}

/// The elements that follow each line that has any.
fn notes(file: &File) -> BTreeMap<usize, Vec<String>> {
    let mut notes: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut add = |line: usize, class: &str, label: &str, message: &str| {
        let note = note(class, label, message);
        let notes = notes.entry(line).or_default();
        notes.extend((!notes.contains(&note)).then_some(note));
    };
    for &(analysis, whole) in &file.analyses {
        for diagnostic in analysis.diagnostics.iter().filter(|it| (whole.start..=whole.end).contains(&it.span.start)) {
            let severity = if diagnostic.is_error() { "error" } else { "warning" };
            let line = analysis.place(diagnostic.span).line().min(file.line_count().saturating_sub(1));
            add(line, severity, severity, &diagnostic.message);
        }
        for remark in analysis.remarks.iter().filter(|remark| remark.path == file.text.path) {
            let class = match remark.kind {
                "sharing" => "sharing",
                "temporary" | "conditional-temporary" | "hindered" => "cost",
                "ordered" | "independent" => "v",
                _ => "gain",
            };
            add(remark.line as usize - 1, class, remark.kind, &remark.message);
        }
    }
    notes
}

/// The lines that the preprocessor leaves out of every file that has them, as an include guard does not.
fn skipped_lines(file: &File) -> FxHashSet<usize> {
    let lines = file.analyses.iter().map(|&(analysis, whole)| {
        let inside = analysis.skipped.iter().filter(|span| (whole.start..whole.end).contains(&span.start));
        let is_read = |span: &&source::Span| analysis.hits_in(**span).next().is_some();
        inside.filter(|span| !is_read(span)).map(|&span| analysis.place(span).line()).collect::<FxHashSet<_>>()
    });
    lines.reduce(|all, these| &all & &these).unwrap_or_default()
}

struct Linker<'c, 'a> {
    catalog: &'c Catalog<'a>,
    file: &'c File<'a>,
    top: String,
    /// What stands between the brackets of an opening tag.
    openings: Vec<String>,
    cards: Vec<(String, &'static str, String)>,
    /// Most names on a page have the same meanings, in the same roles and scope, as an earlier one.
    known: FxHashMap<Vec<(Node<'a>, u8)>, Option<usize>>,
    card_numbers: FxHashMap<Node<'a>, usize>,
}

impl<'a> Linker<'_, 'a> {
    fn links(&mut self) -> Vec<Piece> {
        let mut hits: Vec<(Range<usize>, Hit)> = Vec::new();
        let mut seen: FxHashSet<(usize, Identity)> = FxHashSet::default();
        let mut links = Vec::new();
        for &(analysis, whole) in &self.file.analyses {
            let placed = analysis.hits_in(whole).map(|hit| (hit.place().range, hit));
            let is_alone = self.file.analyses.len() == 1;
            hits.extend(placed.filter(|(range, hit)| is_alone || seen.insert((range.start, hit.node().identity()))));
            for (span, path) in
                analysis.includes.iter().filter(|(span, _)| (whole.start..whole.end).contains(&span.start))
            {
                links.extend(self.include(analysis.place(*span).range, path));
            }
        }
        hits.sort_by_key(|(range, _)| range.start);
        for group in hits.chunk_by(|a, b| a.0.start == b.0.start) {
            let roles = |hit: Hit| {
                [Roles::DEFINITION, Roles::CALL, Roles::DISPATCH, Roles::INDIRECT]
                    .iter()
                    .fold(0, |bits, &role| bits * 2 + u8::from(hit.is(role)))
            };
            let key: Vec<_> = group.iter().map(|&(_, hit)| (hit.node(), roles(hit))).collect();
            let link = self.known.get(&key).copied().unwrap_or_else(|| {
                let link = self.name(&group.iter().map(|&(_, hit)| hit).collect::<Vec<_>>());
                *self.known.entry(key).or_insert(link)
            });
            links.extend(link.map(|link| Piece { range: group[0].0.clone(), tag: Tag::Link(link) }));
        }
        links.sort_by_key(|link| link.range.start);
        links
    }

    fn include(&mut self, line: Range<usize>, path: &std::path::Path) -> Option<Piece> {
        let bytes = &self.file.text.bytes[line.clone()];
        let open = bytes.iter().position(|byte| b"\"'<".contains(byte))?;
        let length = bytes[open + 1..].iter().position(|byte| b"\"'>".contains(byte))?;
        self.openings.push(format!("a class=\"file\" href=\"{}\"", self.catalog.address(self.file, path)));
        Some(Piece {
            range: line.start + open..line.start + open + length + 2,
            tag: Tag::Link(self.openings.len() - 1),
        })
    }

    /// The link for one name, which may mean several things.
    fn name(&mut self, hits: &[Hit<'a>]) -> Option<usize> {
        let index = self.catalog.index;
        let overridden = |hit: &&Hit<'a>| hit.is(Roles::DISPATCH) && index.implementations(hit.node()).len() > 1;
        let choice = hits.iter().find(overridden).copied();
        let hit = choice.or_else(|| index.foremost(hits))?;
        let (node, number) = (hit.node(), self.catalog.number(hit.node())?);
        let href = match &index.definitions_seen_from(node)[..] {
            [only] if !hit.is(Roles::DEFINITION) && choice.is_none() && only.place().key() != hit.place().key() => {
                let place = only.place();
                let page =
                    (place.text.path != self.file.text.path).then(|| self.catalog.address(self.file, &place.text.path));
                format!("{}#L{}", page.unwrap_or_default(), place.line() + 1)
            }
            _ => format!("{}index.html?e={number}", self.top),
        };
        let mut classes = Vec::from_iter(kind_class(node.kind));
        if hit.is(Roles::DEFINITION) {
            classes.push(if self.catalog.unused.contains(&number) { "d unused" } else { "d" });
        }
        let card = *self.card_numbers.entry(node).or_insert_with(|| {
            let home = index.home(node);
            self.cards.push((home.qualified_name(), index::kind_name(&home), home.declaration.clone()));
            self.cards.len() - 1
        });
        let class = if classes.is_empty() { String::new() } else { format!(" class=\"{}\"", classes.join(" ")) };
        self.openings.push(format!("a{class} href=\"{href}\" data-n=\"{card}\""));
        Some(self.openings.len() - 1)
    }
}

pub fn kind_class(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Program | Kind::Module | Kind::Submodule | Kind::BlockData | Kind::Common | Kind::Namelist => Some("m"),
        Kind::Procedure | Kind::Generic | Kind::Binding => Some("p"),
        Kind::Intrinsic => Some("f"),
        Kind::Type => Some("t"),
        Kind::Constant | Kind::Label | Kind::Construct => Some("c"),
        Kind::Macro => Some("x"),
        Kind::Argument => Some("a"),
        Kind::Variable | Kind::Component | Kind::Alias | Kind::Unknown => None,
    }
}
