//! Finds the comment that documents an entity, in the styles of FORD and Doxygen or in none.

use index::{Index, Kind, Node, Roles, Text};

const MOST_COMMENT_LINES: usize = 40;

/// The comment on the entity's definition or, failing that, on its interface.
pub fn comment<'a>(index: &'a Index, node: Node<'a>) -> Option<String> {
    let is_interface = |hit: &index::Hit| {
        hit.is(Roles::DECLARATION) && hit.within().is_some_and(|it| it.extent.is_known() && node.parent().is_some())
    };
    let hits =
        index.definitions_seen_from(node).into_iter().take(1).chain(index.hits(node).filter(is_interface).take(3));
    let lines =
        hits.map(|hit| comment_lines(node, hit.place().text, hit.place().line())).find(|lines| !lines.is_empty());
    let lines = lines.or_else(|| parameter_lines(index, node))?;
    let indent = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches(' ').len())
        .min()?;
    let mut lines: Vec<&str> = lines.iter().map(|line| line.get(indent..).unwrap_or_default().trim_end()).collect();
    lines.retain(|line| !line.trim_start().starts_with(['\\', '=']) || line.contains("\\brief"));
    lines.dedup_by(|next, kept| next.is_empty() && kept.is_empty());
    lines.truncate(MOST_COMMENT_LINES);
    Some(lines.join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
}

/// A line that is all comment: the mark after its comment character that FORD and Doxygen look for, and its text.
fn comment_line(text: &Text, line: usize) -> Option<(Option<char>, String)> {
    let line = text.line(line);
    let fixed = line.strip_prefix(['c', 'C', '*']).filter(|_| text.fixed_width.is_some());
    let rest = fixed.or_else(|| line.trim_start().strip_prefix('!')).filter(|rest| !rest.starts_with('$'))?;
    let mark = rest.chars().next().filter(|mark| "!<>".contains(*mark));
    Some((mark, rest[usize::from(mark.is_some())..].to_owned()))
}

/// `!>` documents what follows it, and `!!` or `!<` what it follows. A plain comment counts on the same line, and
/// before or at the start of a unit.
fn comment_lines(node: Node, text: &Text, line: usize) -> Vec<String> {
    let is_unit = matches!(
        node.kind,
        Kind::Procedure | Kind::Module | Kind::Submodule | Kind::Program | Kind::Type | Kind::Generic
    );
    let mut before: Vec<_> = (0..line).rev().map_while(|line| comment_line(text, line)).collect();
    before.reverse();
    let mut last = line;
    while text.line(last).trim_end().ends_with('&')
        || text.fixed_width.is_some() && is_continuation(&text.line(last + 1))
    {
        last += 1;
    }
    let after: Vec<_> = (last + 1..text.line_count()).map_while(|line| comment_line(text, line)).collect();
    let tokens = index::lexer::tokens_in(text, line..line + 1);
    let trailing = tokens.last().map(|token| text.slice(token.range.clone()));
    let trailing =
        trailing.filter(|it| it.starts_with('!')).map(|it| it.trim_start_matches(['!', '<', '>']).to_owned());
    let marked_before = before.iter().skip_while(|(mark, _)| *mark != Some('>')).filter(|(mark, _)| mark.is_some());
    let marked_after = after.iter().take_while(|(mark, _)| matches!(mark, Some('!' | '<')));
    let texts = |lines: &mut dyn Iterator<Item = &(_, String)>| lines.map(|(_, text)| text.clone()).collect::<Vec<_>>();
    let marked = [texts(&mut { marked_before }), trailing.into_iter().collect(), texts(&mut { marked_after })].concat();
    let plain = [before, after].into_iter().map(|lines| texts(&mut lines.iter())).filter(|_| is_unit);
    [marked]
        .into_iter()
        .chain(plain)
        .find(|lines| lines.iter().any(|line| line.contains(char::is_alphabetic)))
        .unwrap_or_default()
}

fn is_continuation(line: &str) -> bool {
    line.strip_prefix("     ").is_some_and(|rest| rest.starts_with(|mark| mark != ' ' && mark != '0'))
}

/// Doxygen describes a dummy argument in the comment on its procedure, under `\param`.
fn parameter_lines(index: &Index, node: Node) -> Option<Vec<String>> {
    let procedure = index.home(node.parent().filter(|_| node.kind == Kind::Argument)?);
    let place = index.definitions_seen_from(procedure).first()?.place();
    let is_parameter = |line: &String| line.contains("\\param") || line.contains("@param");
    let is_own = |line: &String| {
        is_parameter(line) && line.split_whitespace().nth(1).is_some_and(|it| it.eq_ignore_ascii_case(&node.name))
    };
    let mut lines = comment_lines(procedure, place.text, place.line()).into_iter().skip_while(|line| !is_own(line));
    let first = lines.next()?.split_whitespace().skip(2).collect::<Vec<_>>().join(" ");
    Some(
        [first].into_iter().chain(lines.take_while(|line| !is_parameter(line) && !line.contains("\\author"))).collect(),
    )
}
