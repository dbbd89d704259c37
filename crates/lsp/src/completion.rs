//! The names that may be written at the cursor.

use index::lexer::KEYWORDS;
use index::{Kind, Link, Node};
use lsp_types::{CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionResponse};
use rustc_hash::FxHashSet;

use crate::cursor::Cursor;
use crate::server::{Answer, Server};
use crate::{signature, typed};

/// With more than this, the editor is told to ask again as the word grows.
const MOST_ITEMS: usize = 200;

enum Offer<'a> {
    Entity(&'a str, Node<'a>),
    /// `name=`, in an argument list.
    Argument(Node<'a>),
    Intrinsic(&'static intrinsics::Row),
    Word(&'static str, CompletionItemKind),
}

pub fn complete(server: &mut Server, params: CompletionParams) -> Answer<Option<CompletionResponse>> {
    let Some(cursor) = server.cursor(&params.text_document_position).filter(|&it| !typed::is_in_string(it)) else {
        return Ok(None);
    };
    let Some(statement) = typed::statement(cursor) else { return Ok(None) };
    let (before, word) = typed::last_word(&statement);
    let mut offers = offers(cursor, before.trim());
    let mut seen = FxHashSet::default();
    offers.retain(|offer| {
        let name = offer.name();
        !name.ends_with([')', '/']) && name.contains(word) && seen.insert((name, matches!(offer, Offer::Argument(_))))
    });
    offers.sort_by_key(|offer| !offer.name().starts_with(word));
    // Code that is written in capitals is completed in capitals.
    let line = cursor.text.line(cursor.text.line_of(cursor.offset));
    let shouts =
        line.contains(char::is_uppercase) && !line.contains(char::is_lowercase) && cursor.text.fixed_width.is_some();
    let items = offers.iter().take(MOST_ITEMS).enumerate().map(|(rank, offer)| {
        let item = offer.item(cursor);
        let label = if shouts { item.label.to_uppercase() } else { item.label };
        CompletionItem { label, sort_text: Some(format!("{rank:03}")), ..item }
    });
    Ok(Some(CompletionList { is_incomplete: offers.len() > MOST_ITEMS, items: items.collect() }.into()))
}

/// The likeliest first.
fn offers<'a>(cursor: Cursor<'a>, before: &str) -> Vec<Offer<'a>> {
    let index = cursor.index;
    let by_own_name = |node: Node<'a>| Offer::Entity(&node.entity().name, node);
    if let Some(object) = before.strip_suffix('%') {
        return typed::members(cursor, object).into_iter().map(by_own_name).collect();
    }
    if let Some(rest) = before.strip_prefix("use").filter(|rest| rest.is_empty() || rest.starts_with([' ', ',', ':'])) {
        return in_use_statement(cursor, rest);
    }
    let visible = index.visible(cursor.analysis, cursor.line());
    // Checking has taken the half-typed word for a variable.
    let is_half_typed = |node: &Node| {
        node.analysis.text().path == cursor.text.path
            && node.hits().count() == 1
            && cursor.hits().iter().any(|hit| hit.node() == *node)
    };
    let visible = visible.into_iter().filter(|(_, node)| !is_half_typed(node));
    let of_kinds = |test: &dyn Fn(Node<'a>) -> bool| {
        visible
            .clone()
            .filter(|(_, node)| test(*node))
            .map(|(name, node)| Offer::Entity(name, node))
            .collect::<Vec<_>>()
    };
    let bracket = typed::open_bracket(before);
    let head = bracket.filter(|(_, inside)| inside.is_empty()).map(|(head, _)| typed::last_word(head.trim_end()).1);
    if matches!(head, Some("type" | "class" | "extends" | "is")) {
        return of_kinds(&|node| node.kind == Kind::Type);
    }
    let externals = index.externals().map(by_own_name);
    if typed::last_word(before).1 == "call" {
        let is_callable = |node: Node<'a>| match node.kind {
            Kind::Procedure => index::kind_name(&index.home(node)) != "function",
            Kind::Variable | Kind::Argument => {
                [Link::Type, Link::Interface].iter().any(|&link| !index.linked(node, link).is_empty())
            }
            kind => kind == Kind::Generic,
        };
        let intrinsics = intrinsics::all().filter(|row| row.is_subroutine()).map(Offer::Intrinsic);
        let externals =
            externals.filter(|offer| matches!(offer, Offer::Entity(_, node) if index::kind_name(node) == "subroutine"));
        return of_kinds(&is_callable).into_iter().chain(externals).chain(intrinsics).collect();
    }
    let callee = bracket.filter(|_| before.ends_with(['(', ','])).map(|(callee, _)| signature::forms(cursor, callee));
    let arguments = callee.into_iter().flatten().flat_map(|form| form.dummies).map(Offer::Argument);
    let keywords =
        KEYWORDS.iter().filter(|_| !before.contains('=')).map(|word| Offer::Word(word, CompletionItemKind::KEYWORD));
    let intrinsics = intrinsics::all().filter(|row| row.is_function()).map(Offer::Intrinsic);
    let externals =
        externals.filter(|offer| matches!(offer, Offer::Entity(_, node) if index::kind_name(node) == "function"));
    arguments.chain(of_kinds(&|_| true)).chain(keywords).chain(intrinsics).chain(externals).collect()
}

/// `rest` follows the keyword.
fn in_use_statement<'a>(cursor: Cursor<'a>, rest: &str) -> Vec<Offer<'a>> {
    let rest = rest.split_once("::").map_or(rest, |(_, rest)| rest);
    let Some((module, list)) = rest.split_once(',') else {
        let own = cursor
            .index
            .analyses()
            .flat_map(|analysis| analysis.nodes().filter(|it| it.kind == Kind::Module && it.extent.is_known()));
        let intrinsic = index::INTRINSIC_MODULES.map(|name| Offer::Word(name, CompletionItemKind::MODULE));
        return own.map(|node| Offer::Entity(&node.entity().name, node)).chain(intrinsic).collect();
    };
    let only = list.is_empty().then_some(Offer::Word("only", CompletionItemKind::KEYWORD));
    let exports = cursor.index.exports(module.trim(), cursor.analysis, false);
    only.into_iter().chain(exports.into_iter().map(|(name, node)| Offer::Entity(name, node))).collect()
}

impl<'a> Offer<'a> {
    fn name(&self) -> &'a str {
        match *self {
            Offer::Entity(name, _) | Offer::Word(name, _) => name,
            Offer::Argument(node) => &node.entity().name,
            Offer::Intrinsic(row) => row.name,
        }
    }

    fn item(&self, cursor: Cursor<'a>) -> CompletionItem {
        let declaration = |node| Some(cursor.index.home(node).declaration.clone());
        let (suffix, kind, detail) = match *self {
            Offer::Entity(_, node) => ("", item_kind(node), declaration(node)),
            Offer::Argument(node) => ("=", CompletionItemKind::PROPERTY, declaration(node)),
            Offer::Intrinsic(row) => ("", CompletionItemKind::FUNCTION, row.synopses().into_iter().next()),
            Offer::Word(_, kind) => ("", kind, None),
        };
        CompletionItem { label: [self.name(), suffix].concat(), kind: Some(kind), detail, ..Default::default() }
    }
}

fn item_kind(node: Node) -> CompletionItemKind {
    match node.kind {
        Kind::Program | Kind::Module | Kind::Submodule | Kind::BlockData => CompletionItemKind::MODULE,
        Kind::Procedure | Kind::Intrinsic => CompletionItemKind::FUNCTION,
        Kind::Generic => CompletionItemKind::INTERFACE,
        Kind::Type => CompletionItemKind::STRUCT,
        Kind::Component => CompletionItemKind::FIELD,
        Kind::Binding => CompletionItemKind::METHOD,
        Kind::Constant | Kind::Macro => CompletionItemKind::CONSTANT,
        _ => CompletionItemKind::VARIABLE,
    }
}
