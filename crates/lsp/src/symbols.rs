//! The outline of a file, and the search for a name in the whole project.

use index::{Analysis, Hit, Kind, Node, Outline, Roles};
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, SymbolInformation, TextDocumentPositionParams,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};

use crate::convert;
use crate::server::{Answer, Server};

const MOST_FOUND: usize = 256;

pub fn in_document(server: &mut Server, params: DocumentSymbolParams) -> Answer<Option<DocumentSymbolResponse>> {
    let capability = server.client.text_document.as_ref().and_then(|it| it.document_symbol.as_ref());
    let takes_trees = capability.and_then(|it| it.hierarchical_document_symbol_support) == Some(true);
    let start = TextDocumentPositionParams::new(params.text_document, Default::default());
    let Some(cursor) = server.cursor_in_file(&start) else { return Ok(None) };
    let outline = cursor.analysis.outline(cursor.file);
    Ok(Some(if takes_trees { tree(&outline).into() } else { flat(&outline).into() }))
}

#[expect(deprecated, reason = "the field has to be given, and has no default")]
fn tree(items: &[Outline]) -> Vec<DocumentSymbol> {
    let symbol = |item: &Outline| DocumentSymbol {
        name: item.hit.node().name.to_string(),
        detail: Some(item.hit.node().declaration.clone()),
        kind: convert::symbol_kind(item.hit.node()),
        tags: None,
        deprecated: None,
        range: convert::range(&item.hit.analysis.place(item.extent)),
        selection_range: convert::range(&item.hit.place()),
        children: Some(tree(&item.children)),
    };
    items.iter().map(symbol).collect()
}

fn flat(items: &[Outline]) -> Vec<SymbolInformation> {
    items.iter().flat_map(|item| [information(item.hit)].into_iter().chain(flat(&item.children))).collect()
}

#[expect(deprecated, reason = "the field has to be given, and has no default")]
fn information(hit: Hit) -> SymbolInformation {
    SymbolInformation {
        name: hit.node().name.to_string(),
        kind: convert::symbol_kind(hit.node()),
        tags: None,
        deprecated: None,
        location: convert::location(&hit.place()),
        container_name: hit.node().parent().map(Node::qualified_name),
    }
}

/// The names that have the query's letters in order, best first. A procedure's own variables are not among them.
pub fn in_workspace(server: &mut Server, params: WorkspaceSymbolParams) -> Answer<Option<WorkspaceSymbolResponse>> {
    server.workspace.refresh();
    let query = params.query.to_lowercase();
    let is_wanted = |node: &Node| {
        let is_local = matches!(node.kind, Kind::Variable | Kind::Constant)
            && node.parent().is_some_and(|it| it.kind == Kind::Procedure);
        let mut letters = node.name.bytes().map(|letter| letter.to_ascii_lowercase());
        !matches!(node.kind, Kind::Argument | Kind::Label | Kind::Construct | Kind::Alias)
            && !node.declaration.is_empty()
            && (!is_local || !node.storage.is_empty())
            && query.bytes().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let nodes = server.workspace.index().analyses().flat_map(Analysis::nodes).filter(is_wanted);
    let mut hits: Vec<Hit> = nodes.filter_map(|node| node.hits().find(|hit| hit.is(Roles::DEFINITION))).collect();
    hits.sort_by_cached_key(|hit| {
        let name = hit.node().name.to_lowercase();
        (name.find(&query).unwrap_or(usize::MAX), name.len(), name, hit.place().key())
    });
    hits.dedup_by_key(|hit| hit.place().key());
    Ok(Some(WorkspaceSymbolResponse::Flat(hits.into_iter().take(MOST_FOUND).map(information).collect())))
}
