//! What a name is: its declaration, and the comments around that.

use index::{Index, Kind, Link, Node};
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use crate::comments::comment;
use crate::convert;
use crate::server::{Answer, Server};

const MOST_LISTED: usize = 30;

pub fn hover(server: &mut Server, params: HoverParams) -> Answer<Option<Hover>> {
    let Some(cursor) = server.cursor(&params.text_document_position_params) else { return Ok(None) };
    let (index, hits) = (cursor.index, cursor.hits());
    let Some(hit) = index.foremost(&hits).filter(|hit| hit.node().kind != Kind::Unknown) else { return Ok(None) };
    let node = index.home(hit.node());
    let others = hits.iter().map(|other| index.home(other.node())).filter(|other| other.identity() != node.identity());
    let mut lines = Vec::from_iter(Some(node.declaration.clone()).filter(|line| !line.is_empty()));
    let parts = parts(index, node);
    lines.extend(parts.iter().take(MOST_LISTED).map(|part| format!("  {}", index.home(*part).declaration)));
    lines.extend((parts.len() > MOST_LISTED).then(|| format!("  ! and {} more", parts.len() - MOST_LISTED)));
    for other in others.filter(|other| !other.declaration.is_empty()) {
        lines.extend((!lines.contains(&other.declaration)).then(|| other.declaration.clone()));
    }
    let mut blocks = Vec::from_iter((!lines.is_empty()).then(|| fenced("fortran", &lines.join("\n"))));
    let block = node.linked(Link::Common).map(|block| format!(" in `{}`", block.qualified_name())).collect::<String>();
    blocks.push(format!("{} `{}`{block}", index::kind_name(&node), node.qualified_name()));
    blocks.extend(comment(index, node).map(|comment| fenced("text", &comment)));
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: blocks.join("\n\n") };
    Ok(Some(Hover { contents: HoverContents::Markup(contents), range: Some(convert::range(&hit.place())) }))
}

fn parts<'a>(index: &'a Index, node: Node<'a>) -> Vec<Node<'a>> {
    match node.kind {
        Kind::Type => index.members(node),
        Kind::Generic => node.linked(Link::Specific).collect(),
        _ => node.linked(Link::Dummy).collect(),
    }
}

/// The fence is longer than any that the text has, so that none of the text is taken for markup.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
