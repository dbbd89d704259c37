//! What the scripts are given. `assets/common.js` declares the same shapes.

use std::collections::{BTreeMap, BTreeSet};

use index::{Hit, Kind, Link, Node, Relation, Roles, Writes};
use serde::Serialize;
use serde_json::json;

use crate::catalog::{Catalog, File};

/// How many entities one script holds.
pub const SHARD_SIZE: usize = 200;

#[derive(Serialize)]
struct Entity {
    name: String,
    kind: &'static str,
    declaration: String,
    /// By relation: for each hit its file, its line, and the unit around it or -1.
    hits: BTreeMap<&'static str, Vec<i64>>,
    /// By heading.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    related: BTreeMap<&'static str, Vec<usize>>,
    /// The other names that may qualify it: its COMMON block, and the scopes of its other declarations.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    owners: BTreeSet<String>,
}

/// `assets/search.js` looks for this heading.
const SHARES_STORAGE: &str = "Shares storage with";

fn is_unit(node: &Node) -> bool {
    matches!(node.kind, Kind::Program | Kind::Module | Kind::Submodule | Kind::BlockData | Kind::Procedure)
}

pub fn catalog(catalog: &Catalog) -> String {
    let errors =
        |file: &File| file.analyses.iter().any(|(it, _)| std::ptr::eq(it.text(), file.text) && it.has_errors());
    let files: Vec<_> =
        catalog.files.iter().map(|file| json!([file.name, file.line_count(), errors(file), file.bundle])).collect();
    let mut names: Vec<(String, usize)> =
        catalog.entities.iter().map(|node| node.name.to_lowercase()).zip(0..).collect();
    names.dedup_by(|next, kept| next.0 == kept.0);
    let is_labelled = |(_, node): &(_, &Node)| is_unit(node) || node.kind == Kind::Type;
    let label = |(number, node): (usize, &Node)| {
        (number, (node.qualified_name(), index::kind_name(node), node.extent.is_known()))
    };
    let labels: BTreeMap<_, _> = catalog.entities.iter().enumerate().filter(is_labelled).map(label).collect();
    let mut exports: BTreeMap<&str, Vec<(&str, usize)>> = BTreeMap::new();
    for analysis in catalog.index.analyses() {
        for module in analysis.modules.iter().filter(|module| !module.name.contains('@')) {
            let exported = index::Index::exported(analysis, module.exports.iter()).into_iter();
            let passed_on = exported
                .filter(|(name, node)| node.name != *name || node.parent().is_none_or(|it| it.name != module.name));
            exports
                .entry(&module.name)
                .or_default()
                .extend(passed_on.filter_map(|(name, node)| Some((name, catalog.number(node)?))));
        }
    }
    let catalog = json!({
        "files": files,
        "names": names,
        "count": catalog.entities.len(),
        "shard": SHARD_SIZE,
        "labels": labels,
        "exports": exports,
        "unused": catalog.unused.len(),
    });
    catalog.to_string()
}

pub fn entities<'a>(catalog: &Catalog<'a>, shard: &[Node<'a>], writes: &mut Writes<'a>) -> String {
    let entities: Vec<Entity> = shard.iter().map(|&node| entity(catalog, node, writes)).collect();
    serde_json::to_string(&entities).expect("an entity has a form in JSON")
}

/// These are in every shard, so they have a script of their own too.
pub fn unused(catalog: &Catalog) -> String {
    let mut writes = Writes::new(catalog.index);
    let entities =
        catalog.unused.iter().map(|&number| (number, entity(catalog, catalog.entities[number], &mut writes)));
    serde_json::to_string(&entities.collect::<BTreeMap<_, _>>()).expect("an entity has a form in JSON")
}

fn entity<'a>(catalog: &Catalog<'a>, node: Node<'a>, writes: &mut Writes<'a>) -> Entity {
    let index = catalog.index;
    let mut hits: BTreeMap<_, _> = Relation::ALL
        .iter()
        .map(|&(name, relation)| (name, lines(catalog, relation.hits(index, node, writes))))
        .collect();
    hits.insert(
        "declarations",
        lines(
            catalog,
            index.hits(node).filter(|hit| !hit.is(Roles::USE | Roles::DEFINITION | Roles::CLOSING)).collect(),
        ),
    );
    hits.retain(|_, lines| !lines.is_empty());
    let owners = index.nodes(node).filter(|it| !it.storage.is_empty() || it.key.is_none());
    let owners = owners.flat_map(|it| it.linked(Link::Common).chain(it.parent())).map(Node::qualified_name);
    let parent = node.parent().map(Node::qualified_name);
    let owners = owners.filter(|owner| Some(owner) != parent.as_ref()).collect();
    let (name, kind, declaration) = (node.qualified_name(), index::kind_name(&node), node.declaration.clone());
    Entity { name, kind, declaration, hits, related: related(catalog, node), owners }
}

fn lines(catalog: &Catalog, hits: Vec<Hit>) -> Vec<i64> {
    let line = |hit: Hit| {
        let (place, unit) = (hit.place(), hit.within().and_then(|unit| catalog.number(unit)));
        [catalog.file_number(&place.text.path) as i64, place.line() as i64 + 1, unit.map_or(-1, |unit| unit as i64)]
    };
    let mut lines: Vec<[i64; 3]> = hits.into_iter().map(line).collect();
    lines.sort_by_key(|&[file, line, _]| (file, line));
    lines.dedup_by_key(|&mut [file, line, _]| (file, line));
    lines.into_flattened()
}

fn related<'a>(catalog: &Catalog<'a>, node: Node<'a>) -> BTreeMap<&'static str, Vec<usize>> {
    let index = catalog.index;
    let (to, from) = (|link| index.linked(node, link), |link| index.backlinked(node, link));
    let groups = match node.kind {
        Kind::Type => vec![("Extends", to(Link::Extends)), ("Extending types", index.descendants(node))],
        Kind::Binding => vec![
            ("Bound to", to(Link::Binds)),
            ("Interface", to(Link::Interface)),
            ("Specific bindings", to(Link::Specific)),
            ("Overrides", to(Link::Overrides)),
            ("Overriding bindings", index.descendants(node)),
            ("Implementations", Some(index.implementations(node)).filter(|all| all.len() > 1).unwrap_or_default()),
        ],
        Kind::Generic => vec![("Specific procedures", to(Link::Specific))],
        Kind::Procedure => {
            vec![
                ("Bound as", from(Link::Binds)),
                ("In generics", from(Link::Specific)),
                ("Interface of", from(Link::Interface)),
            ]
        }
        Kind::Alias => vec![("Renames", to(Link::Renames))],
        Kind::Common => vec![("Members", from(Link::Common))],
        _ => vec![
            ("Type", to(Link::Type)),
            ("In COMMON", to(Link::Common)),
            (SHARES_STORAGE, index.sharing_storage(node)),
        ],
    };
    let numbered = |(heading, nodes): (_, Vec<Node>)| {
        (heading, nodes.into_iter().filter_map(|it| catalog.number(it)).collect::<Vec<_>>())
    };
    groups
        .into_iter()
        .chain([("Renamed as", from(Link::Renames))])
        .map(numbered)
        .filter(|(_, numbers)| !numbers.is_empty())
        .collect()
}

/// Who calls whom, and who uses which module, as pairs of entities.
pub fn graphs(catalog: &Catalog) -> String {
    let index = catalog.index;
    let (mut calls, mut uses) = (BTreeSet::new(), BTreeSet::new());
    for (number, &node) in catalog.entities.iter().enumerate() {
        if node.kind == Kind::Procedure {
            calls.extend(
                index.callers(node).into_iter().filter_map(|hit| Some((catalog.number(hit.within()?)?, number))),
            );
        } else if matches!(node.kind, Kind::Module | Kind::Submodule) {
            let users = index.hits(node).filter(|hit| hit.is(Roles::USE)).filter_map(outermost);
            uses.extend(
                users.filter_map(|user| Some((catalog.number(user)?, number))).filter(|(user, _)| *user != number),
            );
        }
    }
    json!({"calls": calls, "uses": uses}).to_string()
}

/// The program unit that a hit stands in. A procedure's parent is the module that has its interface, which may be another.
fn outermost(hit: Hit<'_>) -> Option<Node<'_>> {
    let around = hit.analysis.nodes().filter(|unit| (unit.extent.start..unit.extent.end).contains(&hit.span().start));
    around.min_by_key(|unit| unit.extent.start).or(hit.within())
}

pub fn texts(catalog: &Catalog, files: &[File]) -> String {
    let texts: BTreeMap<_, _> =
        files.iter().map(|file| (catalog.file_number(&file.text.path), text(catalog, file))).collect();
    serde_json::to_string(&texts).expect("text has a form in JSON")
}

/// The lines of a file, and the first and last lines of each unit in it, hosts first.
fn text(catalog: &Catalog, file: &File) -> (String, BTreeSet<(usize, usize, usize)>) {
    let lines: Vec<_> = (0..file.line_count()).map(|line| file.text.line(line)).collect();
    let (analysis, whole) = file.analyses[0];
    let units = analysis.nodes().filter(|unit| (whole.start..whole.end).contains(&unit.extent.start));
    let extent = |unit: Node| {
        let place = analysis.place(unit.extent);
        Some((place.line() + 1, file.text.line_of(place.range.end) + 1, catalog.number(unit)?))
    };
    (lines.join("\n"), units.filter_map(extent).collect())
}
