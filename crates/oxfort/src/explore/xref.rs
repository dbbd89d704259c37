//! `oxfort xref`: prints what a query finds, or writes the site.

use std::io::{BufWriter, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use index::{Index, Match, Query, Relation, Workspace};
use serde_json::json;
use source::Code;

use super::project::{Project, absolute};
use crate::failure::keep_going;
use crate::{Result, files};

const USAGE: &str = "\
usage: oxfort xref [--json] [OPTION]... QUERY [PATH]...
       oxfort xref --html DIR [--explain] [OPTION]... [PATH]...

A line is found if every term of the query holds of it:
  defs:NAME      defines NAME             callers:NAME   calls NAME
  refs:NAME      mentions it otherwise    callees:NAME   is a call in NAME
  writes:NAME    may set it               unused:[NAME]  defines what nothing refers to
  path:TEXT      is in such a file        TEXT, \"A B\"    has this text
NAME may be module::name, procedure::name or type%name, and * stands for anything.
The options are the compiler's, such as -I and -D.
";

/// As grep's.
const NOTHING_FOUND: i32 = 1;
const TROUBLE: i32 = 2;

pub fn xref(words: &[String]) -> Result<i32> {
    Ok(keep_going(search_or_write(words)).unwrap_or(TROUBLE))
}

fn search_or_write(words: &[String]) -> Result<i32> {
    let (mut is_json, mut site, mut rest) = (false, None, Vec::new());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.split_once('=').unwrap_or((word, "")) {
            ("--help" | "-h", "") => return files::print(USAGE.as_bytes()).map(|()| 0),
            ("--json", "") => is_json = true,
            ("--html", "") => site = Some(words.next().ok_or("missing argument to '--html'".to_owned())?.as_str()),
            ("--html", folder) => site = Some(folder),
            _ => rest.push(word.clone()),
        }
    }
    let (invocation, operands) = super::parse_flags(&rest)?;
    let is_term = |&(position, word): &(usize, &String)| site.is_none() && (position == 0 || has_prefix(word));
    let (terms, paths): (Vec<_>, Vec<_>) = operands.iter().enumerate().partition(is_term);
    if site.is_none() && terms.is_empty() {
        eprint!("{USAGE}");
        return Ok(TROUBLE);
    }
    let here = absolute(Path::new("."))?;
    let query = terms.iter().map(|(_, term)| term.as_str()).collect::<Vec<_>>().join(" ");
    let query = site.is_none().then(|| Query::parse(&query, &here)).transpose()?;
    let roots = if paths.is_empty() { vec![here.clone()] } else { paths.iter().map(|(_, path)| path.into()).collect() };
    let (project, sources) = Project::find(invocation, roots)?;
    if sources.is_empty() {
        return Err("there is no Fortran file to index".to_owned().into());
    }
    // The index is left to the end of the process: freeing it costs more than it saves.
    let mut workspace = ManuallyDrop::new(Workspace::new(&project, sources)?);
    workspace.refresh();
    mention_errors(workspace.index(), &here);
    let Some(query) = query else {
        return write_site(workspace.index(), Path::new(site.unwrap_or_default())).map(|()| 0);
    };
    let matches = query.run(workspace.index());
    match print(&matches, is_json, query.finds_unused(), &here) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}").into()),
        _ => Ok(if matches.is_empty() { NOTHING_FOUND } else { 0 }),
    }
}

/// Such a word is a term wherever it stands, so that a query of several needs no quotes.
fn has_prefix(word: &str) -> bool {
    word.split_once(':').is_some_and(|(prefix, _)| prefix == "path" || Relation::ALL.iter().any(|it| it.0 == prefix))
}

fn shown<'p>(path: &'p Path, here: &Path) -> std::path::Display<'p> {
    path.strip_prefix(here).unwrap_or(path).display()
}

/// The first error is often the cause of the others: a module or a header that a `-I` would find.
fn mention_errors(index: &Index, here: &Path) {
    let first_errors = index.analyses().filter_map(|it| Some((it, it.diagnostics.iter().find(|it| it.is_error())?)));
    let first_errors: Vec<_> = first_errors.collect();
    let missing =
        first_errors.iter().find(|(_, error)| matches!(error.code, Some(Code::MissingInclude | Code::MissingModule)));
    let Some((analysis, error)) = missing.or(first_errors.first()) else { return };
    let (place, count) = (analysis.place(error.span), first_errors.len());
    let files = if count == 1 { "1 file has".to_owned() } else { format!("{count} files have") };
    let at = format!("{}:{}", shown(&place.text.path, here), place.line() + 1);
    eprintln!("oxfort: note: {files} errors, so names may be missing; see {at}: {}", printable(&error.message));
}

/// A file's control characters are not for the terminal to obey.
fn printable(text: &str) -> String {
    text.trim().replace(char::is_control, " ")
}

fn print(matches: &[Match], is_json: bool, are_unused: bool, here: &Path) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut separator = "[";
    for Match { text, offset, within, entities } in matches {
        let (file, line) = (shown(&text.path, here).to_string(), text.line_of(*offset));
        let within = within.map(|unit| unit.qualified_name());
        if is_json {
            let entities = entities.iter().map(|it| json!({"name": it.qualified_name(), "kind": index::kind_name(it)}));
            let column = text.slice(text.line_range(line).start..*offset).chars().count() + 1;
            let hit = json!({
                "file": file, "line": line + 1, "column": column, "text": text.line(line),
                "procedure": within, "entities": entities.collect::<Vec<_>>(),
            });
            write!(out, "{}\n{hit}", std::mem::replace(&mut separator, ","))?;
        } else {
            let within = within.map(|name| format!("  [{name}]")).unwrap_or_default();
            let names: Vec<&str> = entities.iter().map(|entity| entity.entity().name.as_str()).collect();
            let names = if are_unused { format!("  unused: {}", names.join(", ")) } else { String::new() };
            writeln!(out, "{}:{}: {}{within}{names}", printable(&file), line + 1, printable(&text.line(line)))?;
        }
    }
    if is_json {
        writeln!(out, "{}", if matches.is_empty() { "[]" } else { "\n]" })?;
    }
    out.flush()
}

fn write_site(index: &Index, folder: &Path) -> Result<()> {
    let write = |name: &str, bytes: &[u8]| {
        let path: PathBuf = folder.join(name);
        let written =
            std::fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&path, bytes));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))
    };
    site::generate(index, write)?;
    files::print(format!("{}\n", folder.join("index.html").display()).as_bytes())
}
