//! The query language. The site's `search.js` reads the same one, and is given what [`Relation::hits`] finds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sema::references::{Kind, Link, Roles};
use source::Span;

use crate::{Analysis, Hit, Index, Node, Text, Writes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Definitions,
    References,
    Writes,
    Callers,
    Callees,
    Unused,
}

impl Relation {
    pub const ALL: [(&str, Relation); 6] = [
        ("defs", Relation::Definitions),
        ("refs", Relation::References),
        ("writes", Relation::Writes),
        ("callers", Relation::Callers),
        ("callees", Relation::Callees),
        ("unused", Relation::Unused),
    ];

    pub fn hits<'a>(self, index: &'a Index, node: Node<'a>, writes: &mut Writes<'a>) -> Vec<Hit<'a>> {
        match self {
            Relation::Definitions => {
                let renamed = if node.kind == Kind::Alias { index.linked(node, Link::Renames) } else { Vec::new() };
                [node].into_iter().chain(renamed).flat_map(|it| index.definitions(it)).collect()
            }
            Relation::References => index.references(node),
            Relation::Writes if matches!(node.kind, Kind::Constant | Kind::Intrinsic) => Vec::new(),
            Relation::Writes => {
                // A procedure that is passed is not set, but a function's name is.
                let roles = if node.kind == Kind::Procedure { Roles::WRITE } else { Roles::WRITE | Roles::PASSED };
                let groups = index.backlinked(node, Link::Lists).into_iter().flat_map(|group| index.hits(group));
                index.hits(node).chain(groups).filter(|&hit| hit.is(roles) && writes.is_write(hit)).collect()
            }
            Relation::Callers => index.callers(node),
            Relation::Callees => index.callees(node),
            Relation::Unused if index.is_unused(node) => index.definitions(node),
            Relation::Unused => Vec::new(),
        }
    }

    /// Whether it also holds of the other names that a COMMON block has for the same bytes.
    fn follows_storage(self) -> bool {
        matches!(self, Relation::Definitions | Relation::References | Relation::Writes)
    }
}

/// A line is found if every term holds of it.
#[derive(Default)]
pub struct Query {
    relations: Vec<(Relation, Pattern)>,
    paths: Vec<String>,
    phrases: Vec<String>,
    /// What `path:` does not look at.
    root: PathBuf,
}

/// A name, after any of the names around it: `module::procedure::name` or `type%name`. Each may have `*` in it.
struct Pattern {
    qualifiers: Vec<String>,
    name: String,
}

pub struct Match<'a> {
    pub text: &'a Text,
    /// Where on the line the first term holds.
    pub offset: usize,
    pub within: Option<Node<'a>>,
    /// What the first relation found there.
    pub entities: Vec<Node<'a>>,
}

type Lines<'a> = BTreeMap<(&'a Path, usize), Match<'a>>;

impl Query {
    pub fn parse(text: &str, root: &Path) -> Result<Query, String> {
        let mut query = Query { root: root.into(), ..Query::default() };
        let text = text.to_lowercase();
        let mut is_quoted = false;
        let is_separator = |character: char| {
            is_quoted ^= character == '"';
            character.is_whitespace() && !is_quoted
        };
        let terms: Vec<&str> = text.split(is_separator).filter(|term| !term.is_empty()).collect();
        for term in &terms {
            let (prefix, rest) = term.split_once(':').unwrap_or_default();
            let rest = rest.replace('"', "");
            match Relation::ALL.iter().find(|(name, _)| *name == prefix) {
                Some((_, Relation::Unused)) if rest.is_empty() => {
                    query.relations.push((Relation::Unused, Pattern::new("*")))
                }
                Some(_) if rest.is_empty() => return Err(format!("`{prefix}:` needs a name straight after it")),
                Some(&(_, relation)) => query.relations.push((relation, Pattern::new(&rest))),
                None if prefix == "path" => query.paths.push(rest),
                None => query.phrases.push(term.replace('"', "")),
            }
        }
        if terms.is_empty() { Err("the query is empty".to_owned()) } else { Ok(query) }
    }

    /// In the order of their paths and lines. With only `path:` terms, the first line of each file.
    pub fn run<'a>(&self, index: &'a Index) -> Vec<Match<'a>> {
        let mut writes = Writes::new(index);
        let mut sets =
            self.relations.iter().map(|(relation, pattern)| related_lines(index, *relation, pattern, &mut writes));
        let mut lines = sets.next().unwrap_or_else(|| self.lines_with_first_phrase(index));
        sets.for_each(|other| lines.retain(|line, _| other.contains_key(line)));
        let has_phrases =
            |text: &Text, line| self.phrases.iter().all(|phrase| text.line(line).to_lowercase().contains(phrase));
        lines.retain(|&(path, line), found| self.accepts_path(path) && has_phrases(found.text, line));
        lines.into_values().collect()
    }

    /// Whether the entities of a match are unused ones. A declaration's line does not show which of its names those are.
    pub fn finds_unused(&self) -> bool {
        matches!(self.relations.first(), Some((Relation::Unused, _)))
    }

    fn accepts_path(&self, path: &Path) -> bool {
        let path = path.strip_prefix(&self.root).unwrap_or(path);
        self.paths.iter().all(|part| is_like(&format!("*{part}*"), &path.to_string_lossy()))
    }

    fn lines_with_first_phrase<'a>(&self, index: &'a Index) -> Lines<'a> {
        let (mut lines, mut seen) = (Lines::new(), FxHashSet::default());
        for analysis in index.analyses() {
            for text in analysis.texts().filter(|text| self.accepts_path(&text.path) && seen.insert(&text.path)) {
                for offset in self.phrases.first().map_or(vec![0], |phrase| offsets_of(text, phrase)) {
                    let found =
                        || Match { text, offset, within: enclosing(analysis, text, offset), entities: Vec::new() };
                    lines.entry((&text.path, text.line_of(offset))).or_insert_with(found);
                }
            }
        }
        lines
    }
}

fn offsets_of(text: &Text, phrase: &str) -> Vec<usize> {
    if phrase.is_ascii() {
        return memchr::memmem::find_iter(&text.bytes.to_ascii_lowercase(), phrase).collect();
    }
    let lines = (0..text.line_count()).filter(|&line| text.line(line).to_lowercase().contains(phrase));
    lines.map(|line| text.line_range(line).start).collect()
}

fn enclosing<'a>(analysis: &'a Analysis, text: &Text, offset: usize) -> Option<Node<'a>> {
    let line = text.line_range(text.line_of(offset));
    let base = analysis.span_of(&text.path)?.start;
    let line = Span::new(base + line.start as u32, base + line.end as u32);
    let around = analysis.nodes().filter(|unit| unit.extent.start <= line.end && line.start < unit.extent.end);
    around.max_by_key(|unit| unit.extent.start)
}

fn related_lines<'a>(index: &'a Index, relation: Relation, pattern: &Pattern, writes: &mut Writes<'a>) -> Lines<'a> {
    let mut nodes = pattern.entities(index);
    if relation.follows_storage() {
        let sharing: Vec<Node> = nodes.iter().flat_map(|&node| index.sharing_storage(node)).collect();
        nodes.extend(sharing);
    }
    let (mut lines, mut seen) = (Lines::new(), FxHashSet::default());
    for node in nodes.into_iter().filter(|node| seen.insert(node.identity())) {
        for hit in relation.hits(index, node, writes) {
            let place = hit.place();
            let new =
                || Match { text: place.text, offset: place.range.start, within: hit.within(), entities: Vec::new() };
            let found = lines.entry((&place.text.path, place.line())).or_insert_with(new);
            if found.entities.iter().all(|other| other.identity() != hit.node().identity()) {
                found.entities.push(index.home(hit.node()));
            }
        }
    }
    lines
}

impl Pattern {
    fn new(text: &str) -> Pattern {
        let mut parts: Vec<String> = text.split("::").flat_map(|part| part.split('%')).map(str::to_owned).collect();
        Pattern { name: parts.pop().unwrap_or_default(), qualifiers: parts }
    }

    fn entities<'a>(&self, index: &'a Index) -> Vec<Node<'a>> {
        let mut found: Vec<Node> =
            index.analyses().flat_map(Analysis::nodes).filter(|&node| self.names(node)).collect();
        if let [module] = &self.qualifiers[..] {
            for analysis in index.analyses() {
                let exports = analysis.modules.iter().filter(|it| it.name == *module).flat_map(|it| &it.exports);
                let mut exports =
                    exports.filter(|export| !self.name.contains('*') && export.name == self.name).peekable();
                if exports.peek().is_some() {
                    found.extend(Index::exported(analysis, exports).into_iter().map(|(_, node)| node));
                }
            }
        }
        found
    }

    fn names(&self, node: Node) -> bool {
        let is_named = |pattern: &str, node: Node| {
            let name = if node.kind == Kind::Common { pattern.trim_matches('/') } else { pattern };
            is_like(name, &node.name)
        };
        let mut around = node.linked(Link::Common).chain(node.ancestors());
        is_named(&self.name, node) && self.qualifiers.iter().rev().all(|name| around.any(|it| is_named(name, it)))
    }
}

/// `pattern` is in lower case, and `*` stands for anything, unless it is the operator in `operator(*)`.
fn is_like(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*').filter(|_| !pattern.ends_with(')')) else {
        return pattern.eq_ignore_ascii_case(text);
    };
    let text = text.to_lowercase();
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    middle
        .split('*')
        .try_fold(inside, |inside, part| Some(inside?.split_once(part).map(|(_, rest)| rest)))
        .flatten()
        .is_some()
}
