//! Tells comments, strings, numbers and words apart in text as it was written, whether or not it compiles.

use std::ops::Range;

use crate::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Comment,
    String,
    Number,
    Word,
    /// `#define`, `!$omp` and the like.
    Directive,
    /// `.and.`, `.true.` or a defined operator.
    Dotted,
    /// The mark in column 6, or a `&`.
    Continuation,
}

/// No token spans lines. Blanks and punctuation are in none.
pub struct Token {
    pub class: Class,
    pub range: Range<usize>,
}

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "abstract", "allocatable", "allocate", "assign", "assignment", "associate", "asynchronous", "backspace", "bind",
    "block", "call", "case", "character", "class", "close", "codimension", "common", "complex", "concurrent",
    "contains", "contiguous", "continue", "critical", "cycle", "data", "deallocate", "default", "deferred", "dimension",
    "do", "double", "elemental", "else", "elseif", "elsewhere", "end", "enddo", "endfile", "endif", "entry", "enum",
    "enumerator", "equivalence", "error", "exit", "extends", "external", "file", "final", "flush", "forall", "format",
    "function", "generic", "go", "goto", "if", "implicit", "import", "impure", "in", "include", "inout", "inquire",
    "integer", "intent", "interface", "intrinsic", "is", "logical", "module", "namelist", "non_overridable",
    "non_recursive", "none", "nopass", "nullify", "only", "open", "operator", "optional", "out", "parameter", "pass",
    "pause", "pointer", "precision", "print", "private", "procedure", "program", "protected", "public", "pure", "rank",
    "read", "real", "recursive", "result", "return", "rewind", "save", "select", "sequence", "stop", "submodule",
    "subroutine", "sync", "target", "then", "to", "type", "use", "value", "volatile", "wait", "where", "while", "write",
];

pub fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub fn tokens(text: &Text) -> Vec<Token> {
    tokens_in(text, 0..text.line_count())
}

/// The first line must not go on with a string.
pub fn tokens_in(text: &Text, lines: Range<usize>) -> Vec<Token> {
    let mut lexer = Lexer { bytes: &text.bytes, tokens: Vec::new(), quote: None };
    for line in lines.map(|line| text.line_range(line)) {
        match (&text.bytes[line.clone()], text.fixed_width) {
            ([b'#', rest @ ..], _) => {
                let blanks = rest.len() - rest.trim_ascii_start().len();
                let after = lexer.take(Class::Directive, line.start, lexer.word_end(line.start + 1 + blanks, line.end));
                lexer.code(after..line.end, true);
                lexer.quote = None;
            }
            (_, Some(width)) => lexer.fixed_line(line, width),
            (_, None) => lexer.free_line(line),
        }
    }
    lexer.tokens
}

/// The words in part of a text, strings and comments included.
pub fn words(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let pieces = bytes[range.clone()].chunk_by(|a, b| continues_word(*a) == continues_word(*b));
    let ranges = pieces.scan(range.start, |start, piece| Some(std::mem::replace(start, *start + piece.len())..*start));
    ranges.filter(|word| bytes[word.start].is_ascii_alphabetic() || bytes[word.start] == b'_')
}

struct Lexer<'t> {
    bytes: &'t [u8],
    tokens: Vec<Token>,
    /// The delimiter of a string that the last line left open.
    quote: Option<u8>,
}

impl Lexer<'_> {
    fn take(&mut self, class: Class, start: usize, end: usize) -> usize {
        self.tokens.extend((start < end).then_some(Token { class, range: start..end }));
        end
    }

    fn run_end(&self, start: usize, end: usize, test: impl Fn(u8) -> bool) -> usize {
        start + self.bytes[start..end].iter().take_while(|&&byte| test(byte)).count()
    }

    fn word_end(&self, start: usize, end: usize) -> usize {
        self.run_end(start, end, continues_word)
    }

    /// Takes a line that starts with a comment character, and returns where the code after any sentinel starts.
    fn comment_line(&mut self, line: Range<usize>) -> Option<usize> {
        let end = self.word_end(line.start + 1, line.end);
        let word = &self.bytes[line.start + 1..end];
        if [&b"$"[..], b"$omp", b"gcc$"].iter().any(|sentinel| word.eq_ignore_ascii_case(sentinel)) {
            return Some(self.take(Class::Directive, line.start, end));
        }
        self.take(Class::Comment, line.start, line.end);
        None
    }

    fn fixed_line(&mut self, line: Range<usize>, width: usize) {
        let bytes = &self.bytes[line.clone()];
        let label = match bytes.first() {
            Some(b'c' | b'C' | b'*' | b'!') => self.comment_line(line.clone()),
            _ if bytes.trim_ascii().is_empty() => None,
            _ => Some(line.start),
        };
        let Some(label) = label else { return };
        let (mark, start) = match bytes.iter().take(6).position(|&byte| byte == b'\t') {
            Some(tab) if matches!(bytes.get(tab + 1), Some(b'1'..=b'9')) => (tab + 1, tab + 2),
            Some(tab) => (tab + 1, tab + 1),
            None if bytes.iter().take(5).skip(1).any(|&byte| byte == b'!') => (1, 1),
            None if bytes.get(5).is_some_and(|byte| !b" 0".contains(byte)) => (5, 6),
            None => (bytes.len().min(6), bytes.len().min(6)),
        };
        let (mark, start) = (label.max(line.start + mark), label.max(line.start + start));
        let quote = self.quote.take().filter(|_| mark < start);
        self.code(label..mark, false);
        self.take(Class::Continuation, mark, start);
        self.quote = quote;
        let mut end = line.end.min(start.saturating_add(width.saturating_sub(6)));
        // A column is a byte, but a token holds whole characters.
        end = self.run_end(end, line.end, |byte| byte & 0xc0 == 0x80);
        self.code(start..end, false);
        self.take(Class::Comment, end, line.end);
    }

    fn free_line(&mut self, line: Range<usize>) {
        let mut start = self.run_end(line.start, line.end, |byte| byte.is_ascii_whitespace());
        match self.bytes[start..line.end].first() {
            None => return,
            Some(b'!') => {
                let Some(code) = self.comment_line(start..line.end) else { return };
                start = code;
            }
            Some(b'&') => start = self.take(Class::Continuation, start, start + 1),
            Some(_) => {}
        }
        self.code(start..line.end, false);
        self.quote = self.quote.filter(|_| self.bytes[line].trim_ascii_end().ends_with(b"&"));
    }

    fn code(&mut self, Range { mut start, end }: Range<usize>, is_directive: bool) {
        if let Some(quote) = self.quote {
            start = self.string(start, start, end, quote);
        }
        while start < end {
            start = match self.bytes[start..end] {
                [b'!', ..] if !is_directive => self.take(Class::Comment, start, end),
                [b'/', b'*', ..] if is_directive => self.take(Class::Comment, start, end),
                [b'&', ..] if !is_directive => self.take(Class::Continuation, start, start + 1),
                [quote @ (b'\'' | b'"'), ..] => self.string(start, start + 1, end, quote),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                    self.take(Class::Number, start, self.number_end(start, end))
                }
                [b'.', ..] => {
                    self.dotted_end(start, end).map_or(start + 1, |after| self.take(Class::Dotted, start, after))
                }
                [b'_', ..] if start > 0 && matches!(self.bytes[start - 1], b'0'..=b'9' | b'.') => start + 1,
                [byte, ..] if byte.is_ascii_alphabetic() || byte == b'_' => {
                    // The kind before a string ends in an underscore that is no part of its name.
                    let after = self.word_end(start, end);
                    let is_boz =
                        matches!(self.bytes[start..end], [b'b' | b'o' | b'z' | b'B' | b'O' | b'Z', b'\'' | b'"', ..]);
                    let is_kind = matches!(self.bytes[after - 1..end], [b'_', b'\'' | b'"', ..]);
                    self.take(if is_boz { Class::String } else { Class::Word }, start, after - usize::from(is_kind));
                    after
                }
                _ => start + 1,
            };
        }
    }

    fn string(&mut self, start: usize, inside: usize, end: usize, quote: u8) -> usize {
        let close = memchr::memchr(quote, &self.bytes[inside..end]);
        self.quote = close.is_none().then_some(quote);
        self.take(Class::String, start, close.map_or(end, |close| inside + close + 1))
    }

    fn dotted_end(&self, dot: usize, end: usize) -> Option<usize> {
        let close = self.run_end(dot + 1, end, |byte| byte.is_ascii_alphabetic());
        (close > dot + 1 && self.bytes[close..end].starts_with(b".")).then_some(close + 1)
    }

    fn number_end(&self, start: usize, end: usize) -> usize {
        let digits = |from| self.run_end(from, end, |byte| byte.is_ascii_digit());
        let mut after = digits(start);
        if self.bytes[after..end].starts_with(b".") && self.dotted_end(after, end).is_none() {
            after = digits(after + 1);
        }
        match self.bytes[after..end] {
            [b'e' | b'E' | b'd' | b'D' | b'q' | b'Q', b'0'..=b'9', ..]
            | [b'e' | b'E' | b'd' | b'D' | b'q' | b'Q', b'+' | b'-', b'0'..=b'9', ..] => digits(after + 2),
            _ => after,
        }
    }
}
