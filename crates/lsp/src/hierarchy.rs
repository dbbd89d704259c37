//! The trees of calls and of type extension. An item is found again by the place of its name.

use index::{Hit, Index, Kind, Link, Node, Roles};
use lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyIncomingCallsParams, CallHierarchyItem, CallHierarchyOutgoingCall,
    CallHierarchyOutgoingCallsParams, CallHierarchyPrepareParams, Range, TextDocumentIdentifier,
    TextDocumentPositionParams, TypeHierarchyItem, TypeHierarchyPrepareParams, TypeHierarchySubtypesParams,
    TypeHierarchySupertypesParams, Uri,
};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::convert;
use crate::server::{Answer, Server};

/// At its definition or, for a procedure that has none in the project, where it is first mentioned.
fn call_item<'a>(index: &'a Index, node: Node<'a>) -> Option<CallHierarchyItem> {
    let hit = index.definitions_seen_from(node).into_iter().chain(node.hits()).next()?;
    let (node, name) = (hit.node(), hit.span());
    let is_around = node.extent.start <= name.start && name.end <= node.extent.end;
    Some(CallHierarchyItem {
        name: node.name.to_string(),
        kind: convert::symbol_kind(node),
        tags: None,
        detail: node.parent().map(Node::qualified_name),
        uri: convert::uri(&hit.place().text.path),
        range: convert::range(&hit.analysis.place(if is_around { node.extent } else { name })),
        selection_range: convert::range(&hit.place()),
        // One name may define both a binding and its procedure.
        data: Some(json!(node.kind as u8)),
    })
}

fn type_items<'a>(index: &'a Index, nodes: Vec<Node<'a>>) -> Option<Vec<TypeHierarchyItem>> {
    let items = nodes.into_iter().filter_map(|node| call_item(index, node));
    let convert = |CallHierarchyItem { name, kind, detail, uri, range, selection_range, data, .. }| TypeHierarchyItem {
        name,
        kind,
        tags: None,
        detail,
        uri,
        range,
        selection_range,
        data,
    };
    Some(items.map(convert).collect())
}

fn find<'a>(server: &'a mut Server, uri: Uri, name: Range, kind: Option<Value>) -> Option<(&'a Index, Node<'a>)> {
    let cursor =
        server.cursor_in_project(&TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri), name.start))?;
    let hit =
        cursor.hits().into_iter().find(|hit| kind.as_ref().is_none_or(|kind| *kind == json!(hit.node().kind as u8)))?;
    Some((cursor.index, hit.node()))
}

pub fn prepare_calls(
    server: &mut Server,
    params: CallHierarchyPrepareParams,
) -> Answer<Option<Vec<CallHierarchyItem>>> {
    let Some(cursor) = server.cursor_in_project(&params.text_document_position_params) else { return Ok(None) };
    let mut hits = cursor.hits();
    hits.retain(|hit| {
        hit.is(Roles::CALL)
            || matches!(hit.node().kind, Kind::Procedure | Kind::Program | Kind::Generic | Kind::Binding)
    });
    Ok(cursor.index.foremost(&hits).and_then(|hit| call_item(cursor.index, hit.node())).map(|item| vec![item]))
}

/// The places of the hits, under the item of the entity that each belongs with.
fn grouped<'a>(
    index: &'a Index,
    mut hits: Vec<Hit<'a>>,
    entity: impl Fn(Hit<'a>) -> Option<Node<'a>>,
) -> impl Iterator<Item = (CallHierarchyItem, Vec<Range>)> {
    hits.sort_by_cached_key(|hit| hit.place().key());
    let (mut groups, mut numbers) = (Vec::<(Node, Vec<Range>)>::new(), FxHashMap::default());
    for (hit, node) in hits.into_iter().filter_map(|hit| Some((hit, entity(hit)?))) {
        let number = *numbers.entry(node).or_insert(groups.len());
        groups.extend((number == groups.len()).then(|| (node, Vec::new())));
        groups[number].1.push(convert::range(&hit.place()));
        groups[number].1.dedup();
    }
    groups.into_iter().filter_map(|(node, ranges)| Some((call_item(index, node)?, ranges)))
}

pub fn incoming_calls(
    server: &mut Server,
    params: CallHierarchyIncomingCallsParams,
) -> Answer<Option<Vec<CallHierarchyIncomingCall>>> {
    Ok(find(server, params.item.uri, params.item.selection_range, params.item.data).map(|(index, node)| {
        let callers = grouped(index, index.callers(node), Hit::within);
        callers.map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges }).collect()
    }))
}

/// A generic or a binding leads on to the procedures that it may call.
pub fn outgoing_calls(
    server: &mut Server,
    params: CallHierarchyOutgoingCallsParams,
) -> Answer<Option<Vec<CallHierarchyOutgoingCall>>> {
    let name = params.item.selection_range;
    Ok(find(server, params.item.uri, name, params.item.data).map(|(index, node)| {
        let reached = if node.kind == Kind::Procedure { Vec::new() } else { index.implementations(node) };
        let reached = reached.into_iter().filter_map(|procedure| Some((call_item(index, procedure)?, vec![name])));
        let callees = grouped(index, index.callees(node), |hit| Some(hit.node())).chain(reached);
        callees.map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges }).collect()
    }))
}

/// Of a type, or of the type of a variable.
pub fn prepare_types(
    server: &mut Server,
    params: TypeHierarchyPrepareParams,
) -> Answer<Option<Vec<TypeHierarchyItem>>> {
    let Some(cursor) = server.cursor(&params.text_document_position_params) else { return Ok(None) };
    let nodes = cursor.hits().into_iter().map(Hit::node);
    let mut types = nodes
        .clone()
        .filter(|it| it.kind == Kind::Type)
        .chain(nodes.flat_map(|it| cursor.index.linked(it, Link::Type)));
    Ok(types.next().and_then(|ty| type_items(cursor.index, vec![ty])))
}

pub fn supertypes(
    server: &mut Server,
    params: TypeHierarchySupertypesParams,
) -> Answer<Option<Vec<TypeHierarchyItem>>> {
    let found = find(server, params.item.uri, params.item.selection_range, params.item.data);
    Ok(found.and_then(|(index, ty)| type_items(index, index.linked(ty, Link::Extends))))
}

pub fn subtypes(server: &mut Server, params: TypeHierarchySubtypesParams) -> Answer<Option<Vec<TypeHierarchyItem>>> {
    let found = find(server, params.item.uri, params.item.selection_range, params.item.data);
    Ok(found.and_then(|(index, ty)| type_items(index, index.backlinked(ty, Link::Extends))))
}
