//! Gives an entity another name, with all that has to keep the same name as it.
//!
//! The compiler judges the result. The edits are tried on the index, and are offered only if no error has appeared and
//! every name still means what it did.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use index::lexer::{self, Class};
use index::{Analysis, Hit, Index, Kind, Link, Node, Place, Roles, Text, Traits};
use lsp_types::notification::ShowMessage;
use lsp_types::{
    MessageType, PrepareRenameResponse, RenameParams, ShowMessageParams, TextDocumentPositionParams, TextEdit,
    WorkspaceEdit,
};
use rustc_hash::FxHashMap;
use source::Span;

use crate::cursor::Cursor;
use crate::server::{Answer, Server};
use crate::{convert, navigation};

/// F2023 6.2.2.
const LONGEST_NAME: usize = 63;

/// By file: the edits as the editor takes them, and the text that they make.
type Edits = BTreeMap<PathBuf, (Vec<TextEdit>, Vec<u8>)>;

pub fn prepare(server: &mut Server, params: TextDocumentPositionParams) -> Answer<Option<PrepareRenameResponse>> {
    let Some(cursor) = server.cursor_in_project(&params) else { return Ok(None) };
    let Some(&hit) = navigation::named(cursor).first() else { return Ok(None) };
    family(cursor)?;
    Ok(Some(PrepareRenameResponse::Range(convert::range(&hit.place()))))
}

pub fn rename(server: &mut Server, params: RenameParams) -> Answer<Option<WorkspaceEdit>> {
    let Some(cursor) = server.cursor_in_project(&params.text_document_position) else { return Ok(None) };
    let (index, family, name) = (cursor.index, family(cursor)?, params.new_name.trim());
    check_name(index, &family, name)?;
    let edits = edits(index, &family, name);
    let warning = unread_mentions(index, family[0]);
    let home = index.home(family[0]).analysis.text().path.clone();
    try_out(server, &edits, &home).map_err(|fault| format!("cannot rename to `{name}`: {fault}"))?;
    if let Some(message) = warning {
        server.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }
    Ok(Some(WorkspaceEdit::new(edits.into_iter().map(|(path, (edits, _))| (convert::uri(&path), edits)).collect())))
}

fn spelled<'a>(index: &'a Index, node: Node<'a>) -> impl Iterator<Item = Hit<'a>> {
    index.hits(node).filter(|hit| !hit.is(Roles::INDIRECT))
}

/// The entity under the cursor, those that one written name means along with it, and those that override it.
fn family<'a>(cursor: Cursor<'a>) -> Answer<Vec<Node<'a>>> {
    let index = cursor.index;
    let first = navigation::named(cursor).first().ok_or("there is no name here")?.node();
    let relatives = |node: Node<'a>| {
        let beside = spelled(index, node).flat_map(|hit| match hit.place() {
            Place { text, .. } if std::ptr::eq(text, hit.analysis.text()) => hit.analysis.hits_in(hit.span()).collect(),
            Place { text, range } => index.at(&text.path, range.start),
        });
        let beside = beside.filter(|hit| !hit.is(Roles::INDIRECT)).map(Hit::node);
        let related = beside.chain(index.linked(node, Link::Overrides)).chain(index.backlinked(node, Link::Overrides));
        related.filter(|other| other.name == first.name).collect()
    };
    let family = [vec![first], index.closure(first, relatives)].concat();
    family.iter().try_for_each(|&node| check_renamable(index, node))?;
    Ok(family)
}

fn check_renamable<'a>(index: &'a Index, node: Node<'a>) -> Answer<()> {
    let has = |wanted| index.nodes(node).any(|it| it.traits.contains(wanted));
    let definitions = index.definitions(node);
    let reason = if node.name.ends_with(')') || node.kind == Kind::Label {
        "it is not a name"
    } else if definitions.is_empty() || has(Traits::LINKED_BY_NAME) && !definitions[0].is(Roles::DEFINITION) {
        "it is not defined in this project"
    } else if definitions.iter().all(|hit| hit.is(Roles::INDIRECT))
        && !spelled(index, node).any(|hit| !hit.is(Roles::CLOSING))
    {
        "its name is not written out"
    } else if has(Traits::KNOWN_OUTSIDE) {
        "C code or a namelist file knows it by this name"
    } else {
        return Ok(());
    };
    Err(format!("cannot rename `{}`: {reason}", node.name))
}

fn check_name<'a>(index: &'a Index, family: &[Node<'a>], name: &str) -> Answer<()> {
    let is_first = |first: char| first.is_ascii_alphabetic() || first == '_' && family[0].kind == Kind::Macro;
    if !name.starts_with(is_first)
        || name.len() > LONGEST_NAME
        || !name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
    {
        return Err(format!(
            "`{name}` is not a name: one starts with a letter, and has at most {LONGEST_NAME} letters, digits and `_`"
        ));
    }
    let is_implicit =
        family.iter().flat_map(|&node| index.nodes(node)).any(|it| it.traits.contains(Traits::IMPLICITLY_TYPED));
    if is_implicit && !name[..1].eq_ignore_ascii_case(&family[0].name[..1]) {
        return Err(format!(
            "`{}` has its type from its first letter: keep that, or declare the type first",
            family[0].name
        ));
    }
    Ok(())
}

fn edits<'a>(index: &'a Index, family: &[Node<'a>], name: &str) -> Edits {
    let mut places: Vec<Place> = family.iter().flat_map(|&node| spelled(index, node)).map(Hit::place).collect();
    places.sort_by_key(Place::key);
    places.dedup_by_key(|place| place.key());
    let in_file = |places: &[Place]| {
        let text = places[0].text;
        let (mut edits, mut bytes, mut copied) = (Vec::new(), Vec::new(), 0);
        for line in places.chunk_by(|a, b| a.line() == b.line()) {
            let growth = line.iter().map(|place| name.len() as isize - place.range.len() as isize).sum();
            for place in line {
                let new = replacement(text, place.range.clone(), name, growth);
                bytes.extend([&text.bytes[copied..place.range.start], new.as_bytes()].concat());
                copied = place.range.end;
                edits.push(TextEdit::new(convert::range(place), new));
            }
        }
        bytes.extend(&text.bytes[copied..]);
        (text.path.clone(), (edits, bytes))
    };
    places.chunk_by(|a, b| a.text.path == b.text.path).map(in_file).collect()
}

/// In fixed form nothing may cross the last column, either way. Where it would, what follows the name keeps its
/// columns: a shorter name is padded, and a longer one is followed by a continuation line.
fn replacement(text: &Text, old: Range<usize>, name: &str, growth: isize) -> String {
    let line = text.line_range(text.line_of(old.end));
    let bytes = text.bytes[line.clone()].trim_ascii_end();
    let is_tight =
        |width: &usize| bytes.len().saturating_add_signed(growth.max(0)) > *width && !bytes.starts_with(b"#");
    let Some(width) = text.fixed_width.filter(is_tight) else { return name.to_owned() };
    if name.len() <= old.len() && old.start >= line.start {
        return format!("{name:0$}", old.len());
    }
    let ending = if text.bytes[line.end..].starts_with(b"\r") { "\r\n" } else { "\n" };
    let sentinel = if b"cC*!".contains(&bytes[0]) { text.slice(line.start..line.start + 5) } else { "     ".into() };
    let next = format!("{ending}{sentinel}&");
    // A tab in the margin stands for all of it.
    let margin = bytes.iter().take(6).position(|&byte| byte == b'\t').map_or(6, |tab| tab + 1);
    let column = |offset: usize| offset.saturating_sub(line.start + margin);
    let before = if 6 + column(old.start) + name.len() > width { next.as_str() } else { "" };
    let after =
        if old.end < line.start + bytes.len() { next.clone() + &" ".repeat(column(old.end)) } else { String::new() };
    [before, name, &after].concat()
}

/// Says where the name is written and was not understood, in case it meant the same there.
fn unread_mentions<'a>(index: &'a Index, node: Node<'a>) -> Option<String> {
    let (name, mut places) = (&node.entity().name, Vec::new());
    let is_local = |unit: &Node| matches!(unit.kind, Kind::Procedure | Kind::Program) && node.storage.is_empty();
    let searched: Vec<(&Analysis, Span)> = match node.parent().filter(is_local).map(|unit| index.home(unit)) {
        Some(unit) => vec![(unit.analysis, unit.extent)],
        None => index.analyses().map(|analysis| (analysis, Span::new(0, u32::MAX))).collect(),
    };
    for (analysis, extent) in searched.into_iter().filter(|(it, _)| it.has_errors() || !it.skipped.is_empty()) {
        for (text, base) in analysis.texts().filter_map(|text| Some((text, analysis.span_of(&text.path)?.start))) {
            let words = lexer::tokens(text).into_iter().filter(|token| token.class == Class::Word).map(|it| it.range);
            let is_unread = |word: &Range<usize>| {
                let span = Span::new(base + word.start as u32, base + word.end as u32);
                let is_skipped = || analysis.skipped.iter().any(|line| (line.start..line.end).contains(&span.start));
                (extent.start..extent.end).contains(&span.start)
                    && analysis.hits_in(span).all(|hit| hit.node().kind == Kind::Unknown)
                    && (analysis.has_errors() || is_skipped())
            };
            let words =
                words.filter(|word| text.bytes[word.clone()].eq_ignore_ascii_case(name.as_bytes())).filter(is_unread);
            places.extend(words.map(|range| line_name(&Place { text, range })));
        }
    }
    places.sort();
    places.dedup();
    let shown = places[..places.len().min(5)].join(", ") + if places.len() > 5 { " and more" } else { "" };
    (!places.is_empty()).then(|| format!("`{name}` was left where it has an error or is not compiled: {shown}"))
}

fn line_name(place: &Place) -> String {
    format!("{}:{}", place.text.path.file_name().unwrap_or_default().display(), place.line() + 1)
}

/// An error in `home`, where the entity is defined, is the likeliest cause of any others.
fn try_out(server: &mut Server, edits: &Edits, home: &Path) -> Answer<()> {
    let before = server.workspace.index().snapshot();
    edits.iter().for_each(|(path, (_, bytes))| server.workspace.change(path, Some(bytes.clone())));
    server.workspace.refresh();
    let after = server.workspace.index().snapshot();
    for path in edits.keys() {
        server.workspace.change(path, server.documents.get(path).map(|document| document.text.bytes.to_vec()));
    }
    let mut changed: Vec<_> = before.iter().zip(&after).filter(|(old, new)| !Arc::ptr_eq(old, new)).collect();
    changed.sort_by_key(|(old, _)| old.text().path != home);
    changed.iter().try_for_each(|(old, new)| no_new_error(old, new))?;
    let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
    for (old, new) in changed {
        let named = |analysis| Analysis::hits(analysis).filter(|hit| !hit.is(Roles::INDIRECT));
        for (was, is) in named(old).zip(named(new)) {
            let (from, to) = (was.node().identity(), is.node().identity());
            if *forward.entry(from).or_insert(to) != to
                || *backward.entry(to).or_insert(from) != from
                || was.node().kind != is.node().kind
            {
                return Err(format!("`{}` at {} would mean something else", was.node().name, line_name(&was.place())));
            }
        }
    }
    Ok(())
}

fn no_new_error(old: &Analysis, new: &Analysis) -> Answer<()> {
    let errors =
        |analysis: &'_ Analysis| analysis.diagnostics.iter().filter(|it| it.is_error()).cloned().collect::<Vec<_>>();
    let (old_errors, new_errors) = (errors(old), errors(new));
    let is_new = |error: &&source::Diagnostic| old_errors.iter().all(|known| known.message != error.message);
    match new_errors.iter().find(is_new).filter(|_| new_errors.len() > old_errors.len()) {
        Some(error) => Err(format!("{}: {}", line_name(&new.place(error.span)), error.message)),
        None => Ok(()),
    }
}
