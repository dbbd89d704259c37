//! The statement that is being typed. It is seldom complete enough to parse, so it is read backwards from the cursor.

use index::lexer::{self, Class, continues_word};
use index::{Link, Node};

use crate::cursor::Cursor;

/// How far back the start of a statement is looked for.
const MOST_LINES: usize = 256;

/// From the start of the statement to the cursor, in lower case, with blanks for comments, strings and continuation
/// marks. `None` if the cursor is in a comment.
pub fn statement(cursor: Cursor) -> Option<String> {
    let (text, last) = (cursor.text, cursor.text.line_of(cursor.offset));
    let first = last.saturating_sub(MOST_LINES);
    let base = text.line_range(first).start;
    let mut bytes = text.bytes[base..cursor.offset].to_ascii_lowercase();
    let (mut start, mut previous_line, mut is_continued) = (0, None, false);
    for token in lexer::tokens_in(text, first..last + 1).into_iter().filter(|token| token.range.start < cursor.offset) {
        let line = text.line_of(token.range.start);
        if token.class == Class::Comment && line == last {
            return None;
        }
        if token.class != Class::Comment {
            if previous_line.replace(line) != Some(line) && !is_continued && token.class != Class::Continuation {
                start = text.line_range(line).start - base;
            }
            is_continued = token.class == Class::Continuation && text.fixed_width.is_none();
        }
        if matches!(token.class, Class::Comment | Class::String | Class::Continuation) {
            bytes[token.range.start - base..token.range.end.min(cursor.offset) - base].fill(b' ');
        }
    }
    if previous_line != Some(last) && !is_continued {
        start = text.line_range(last).start - base;
    }
    let ascii = bytes[start..].iter().map(|&byte| if byte.is_ascii_graphic() { char::from(byte) } else { ' ' });
    ascii.collect::<String>().rsplit(';').next().map(str::to_owned)
}

pub fn is_in_string(cursor: Cursor) -> bool {
    let line = cursor.text.line_of(cursor.offset);
    let is_open = |bytes: &[u8]| bytes.len() == 1 || bytes.first() != bytes.last();
    lexer::tokens_in(cursor.text, line..line + 1).iter().any(|token| {
        let end = token.range.end + usize::from(is_open(&cursor.text.bytes[token.range.clone()]));
        token.class == Class::String && (token.range.start + 1..end).contains(&cursor.offset)
    })
}

/// Splits off the word that the text ends with, which may be empty.
pub fn last_word(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.bytes().rev().take_while(|&byte| continues_word(byte)).count())
}

/// Splits the text around its innermost open bracket.
pub fn open_bracket(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    let open = text.rfind(|character| {
        depth += i32::from(matches!(character, ')' | ']')) - i32::from(matches!(character, '(' | '['));
        depth < 0
    })?;
    Some((&text[..open], &text[open + 1..]))
}

/// What the designator at the end of the text means, as in `call a(i)%b`.
pub fn meanings<'a>(cursor: Cursor<'a>, text: &str) -> Vec<Node<'a>> {
    let mut text = text.trim_end();
    while let Some((before, _)) = text.strip_suffix([')', ']']).and_then(open_bracket) {
        text = before.trim_end();
    }
    let (before, name) = last_word(text);
    let Some(object) = before.trim_end().strip_suffix('%') else {
        let visible = cursor.index.visible(cursor.analysis, cursor.line()).into_iter();
        return visible.filter(|(own, _)| *own == name).map(|(_, node)| node).collect();
    };
    members(cursor, object).into_iter().filter(|member| member.name == name).collect()
}

/// What may follow a `%` after the text. A parent component is its type.
pub fn members<'a>(cursor: Cursor<'a>, text: &str) -> Vec<Node<'a>> {
    let index = cursor.index;
    let type_of = |node: Node<'a>| {
        if node.kind == index::Kind::Type {
            Some(node)
        } else {
            cursor.analysis.guarded_type(node, cursor.line()).or_else(|| index.linked(node, Link::Type).pop())
        }
    };
    let Some(ty) = meanings(cursor, text).into_iter().find_map(type_of) else { return Vec::new() };
    [index.members(ty), index.closure(ty, |it| index.linked(it, Link::Extends))].concat()
}
