//! From a name to the places that define it, implement it and mention it.

use index::{Hit, Index, Kind, Link, Node, Roles};
use lsp_types::{
    DocumentHighlight, DocumentHighlightKind, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse,
    Location, ReferenceParams,
};

use crate::convert;
use crate::cursor::Cursor;
use crate::server::{Answer, Server};

type Places = Answer<Option<GotoDefinitionResponse>>;

/// What the name under the cursor is the name of: a generic or an alias, and not what that stands for here.
pub fn named<'a>(cursor: Cursor<'a>) -> Vec<Hit<'a>> {
    let mut hits = cursor.hits();
    if hits.iter().any(|hit| !hit.is(Roles::INDIRECT)) {
        hits.retain(|hit| !hit.is(Roles::INDIRECT));
    }
    hits
}

fn places(cursor: Option<Cursor>, find: impl for<'a> Fn(Cursor<'a>) -> Option<Vec<Hit<'a>>>) -> Places {
    Ok(cursor.and_then(find).map(|hits| convert::locations(hits).into()))
}

fn definitions_of<'a>(index: &'a Index, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Hit<'a>> {
    nodes.into_iter().flat_map(|node| index.definitions_seen_from(node)).collect()
}

pub fn definition(server: &mut Server, params: GotoDefinitionParams) -> Places {
    let position = &params.text_document_position_params;
    let Some(cursor) = server.cursor(position) else { return Ok(None) };
    if let Some(file) = included_file(cursor) {
        return Ok(Some(vec![file].into()));
    }
    // What is analysed of a large file after an edit may lack the procedure that a generic leads to.
    let is_found = definitions_at(cursor).is_none_or(|hits| hits.iter().all(|hit| hit.is(Roles::DEFINITION)));
    places(if is_found { Some(cursor) } else { server.cursor_in_file(position) }, definitions_at)
}

fn definitions_at(cursor: Cursor<'_>) -> Option<Vec<Hit<'_>>> {
    let hit = cursor.index.foremost(&cursor.hits())?;
    // From the definition of a mere name for something else, the way leads on.
    let onward = [Link::Binds, Link::Renames].into_iter().flat_map(|link| hit.node().linked(link));
    let onward = definitions_of(cursor.index, onward.filter(|_| hit.is(Roles::DEFINITION)));
    Some(if onward.is_empty() { cursor.index.definitions_seen_from(hit.node()) } else { onward })
}

fn included_file(cursor: Cursor) -> Option<Location> {
    let line = cursor.line();
    let (_, path) = cursor.analysis.includes.iter().find(|(span, _)| (line.start..line.end).contains(&span.start))?;
    Some(Location::new(convert::uri(path), Default::default()))
}

/// The interface of a separate or external procedure; and for a generic, a binding or an alias, its own statement.
pub fn declaration(server: &mut Server, params: GotoDefinitionParams) -> Places {
    places(server.cursor(&params.text_document_position_params), |cursor| {
        let declarations = |hit: Hit<'_>| hit.is(Roles::DECLARATION) && hit.within() == Some(hit.node());
        let nodes = named(cursor).into_iter().map(Hit::node);
        let bodies: Vec<Hit> =
            nodes.clone().flat_map(|node| cursor.index.hits(node)).filter(|&it| declarations(it)).collect();
        Some(if bodies.is_empty() { definitions_of(cursor.index, nodes) } else { bodies })
    })
}

pub fn type_definition(server: &mut Server, params: GotoDefinitionParams) -> Places {
    places(server.cursor(&params.text_document_position_params), |cursor| {
        let node = cursor.index.foremost(&cursor.hits())?.node();
        Some(definitions_of(cursor.index, cursor.index.linked(node, Link::Type)))
    })
}

pub fn implementation(server: &mut Server, params: GotoDefinitionParams) -> Places {
    places(server.cursor_in_project(&params.text_document_position_params), |cursor| {
        let hits = cursor.hits();
        let nodes = hits.iter().flat_map(|hit| cursor.index.implementations(hit.node()));
        let others = definitions_of(cursor.index, nodes);
        let own = hits.iter().map(|hit| hit.node()).filter(|node| node.kind == Kind::Procedure);
        Some(if others.is_empty() { definitions_of(cursor.index, own) } else { others })
    })
}

pub fn references(server: &mut Server, params: ReferenceParams) -> Answer<Option<Vec<Location>>> {
    let Some(cursor) = server.cursor_in_project(&params.text_document_position) else { return Ok(None) };
    let (index, mut hits) = (cursor.index, Vec::new());
    for node in named(cursor).into_iter().map(Hit::node) {
        for node in index.sharing_storage(node).into_iter().chain([node]) {
            hits.extend(index.references(node));
            hits.extend(index.definitions(node).into_iter().filter(|_| params.context.include_declaration));
        }
    }
    hits.sort_by_cached_key(|hit| hit.place().key());
    Ok(Some(convert::locations(hits)))
}

pub fn highlights(server: &mut Server, params: DocumentHighlightParams) -> Answer<Option<Vec<DocumentHighlight>>> {
    let Some(cursor) = server.cursor_in_file(&params.text_document_position_params) else { return Ok(None) };
    let own = named(cursor).into_iter().flat_map(|hit| hit.node().hits());
    let mut hits: Vec<Hit> = own.filter(|hit| hit.place().text.path == cursor.text.path).collect();
    hits.sort_by_key(|hit| hit.place().range.start);
    hits.dedup_by_key(|hit| hit.place().range.start);
    let highlight = |hit: Hit| {
        let kind = if hit.is(Roles::WRITE) { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ };
        DocumentHighlight { range: convert::range(&hit.place()), kind: Some(kind) }
    };
    Ok(Some(hits.into_iter().map(highlight).collect()))
}
