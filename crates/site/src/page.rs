//! The frame around every page, and what stands beside the code.

use index::{Kind, Outline};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::catalog::{Catalog, File};
use crate::code;

fn frame(catalog: &Catalog, title: &str, top: &str, scripts: &[&str], body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="stylesheet" href={ (top) "assets/site.css" };
                script src={ (top) "assets/common.js" } {}
                @for name in scripts { script defer src={ (top) "assets/" (name) ".js" } {} }
            }
            body {
                header {
                    a.project href={ (top) "index.html" } { (catalog.title) }
                    form role="search" action={ (top) "index.html" } {
                        input #query type="search" name="q" aria-label="Search" autocomplete="off" spellcheck="false"
                            placeholder="defs:name  refs:name  callers:name  or text";
                        kbd { "/" }
                    }
                    nav {
                        a href={ (top) "index.html" } { "Files" }
                        a href={ (top) "index.html?view=modules" } { "Modules" }
                        a href={ (top) "index.html?view=calls" } { "Calls" }
                        a href={ (top) "index.html?q=unused:" } { "Unused" }
                        button popovertarget="legend" { "Legend" }
                        button #theme aria-label="Switch between light and dark" title="Light or dark" { "◐" }
                    }
                }
                (legend())
                (body)
            }
        }
    };
    page.into_string()
}

fn legend() -> Markup {
    html! {
        dl #legend popover {
            dt.code { a.d { "name" } }
            dd { "A definition. It leads to its references, declarations, extending types and overriding bindings." }
            dt.code { a { "name" } }
            dd { "A reference or a declaration. It leads to the definition, or to a list if there are several." }
            dt.code { a.d.unused { "name" } }
            dd { "Nothing in the project refers to it." }
            dt.code { a.p { "procedure" } " " a.f { "intrinsic" } br; a.t { "type" } " " a.m { "module" } " " a.x { "MACRO" } br; a.c { "constant" } " " a.a { "argument" } }
            dd { "The colour of a name says what the compiler takes it for." }
            dt.code { span.skipped { "x = 1" } }
            dd { "The preprocessor leaves this line out, so its names are not linked." }
            dt { span.note.error { span.label { "error" } } span.note.warning { span.label { "warning" } } }
            dd { "The compiler's messages. Names may be missing on a line with an error." }
            dt { span.note.cost { span.label { "temporary" } } span.note.gain { span.label { "vectorised" } } span.note.sharing { span.label { "sharing" } } }
            dd { "With " code { "--explain" } ": what costs time, what the optimiser did, and OpenMP's data sharing." }
        }
    }
}

pub fn home(catalog: &Catalog) -> String {
    let body = html! { main #view { noscript { "Searching needs JavaScript. The pages under source/ do not." } } };
    frame(catalog, &catalog.title, "", &["search", "graph", "home"], body)
}

pub fn source(catalog: &Catalog, file: &File) -> String {
    let code::Code { html, cards } = code::render(catalog, file);
    let cards = serde_json::to_string(&cards).expect("text has a form in JSON");
    let (folder, name) = file.name.split_at(file.name.rfind('/').map_or(0, |slash| slash + 1));
    let (analysis, whole) = file.analyses[0];
    let body = html! {
        div.columns {
            aside #outline aria-label="Outline" {
                h1 { span.folder { (folder) } (name) }
                (outline(catalog, &analysis.outline(whole), true))
            }
            main #source { ol.code data-cards=(cards) { (PreEscaped(html)) } }
        }
    };
    frame(catalog, &format!("{name} · {}", catalog.title), &file.top(), &["source"], body)
}

/// A procedure's variables would crowd out all else.
fn outline(catalog: &Catalog, items: &[Outline], shows_data: bool) -> Markup {
    let is_shown = |item: &&Outline| match item.hit.node().kind {
        Kind::Variable | Kind::Constant | Kind::Component => shows_data,
        Kind::Argument | Kind::Alias => false,
        _ => true,
    };
    html! {
        ul {
            @for item in items.iter().filter(is_shown) {
                @let node = item.hit.node();
                @let kind = index::kind_name(&node);
                @let is_unused = catalog.number(node).is_some_and(|number| catalog.unused.contains(&number));
                li {
                    a href={ "#L" (item.hit.place().line() + 1) } title=(kind) {
                        span class={ "badge " (code::kind_class(node.kind).unwrap_or("v")) } { (kind[..1]) }
                        span.unused[is_unused] { (node.name) }
                    }
                    @if !item.children.is_empty() {
                        (outline(catalog, &item.children, matches!(node.kind, Kind::Module | Kind::Submodule | Kind::Type)))
                    }
                }
            }
        }
    }
}
