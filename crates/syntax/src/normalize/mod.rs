//! From lines in either source form (F2023 6.3) to one text of statements.
//!
//! Comments, continuation marks and INCLUDE lines are gone from the result, and so are the blanks of fixed form.
//! Each statement starts with its label, if any, and ends with a newline.

mod fixed;
mod free;
mod openmp;

use std::ops::Range;
use std::sync::Arc;

use source::{DerivedText, Diagnostic, Span, lint};

use crate::Form;
use crate::session::{Session, Text};

/// Stands for each character of a Hollerith constant in [`Statements::folded`].
pub(crate) const HOLLERITH: u8 = 1;

pub(crate) struct Statements {
    /// The offset of the text in the source map.
    pub base: u32,
    pub text: Arc<Vec<u8>>,
    /// The text in lower case, with Hollerith constants masked, so that scanning it needs no context.
    pub folded: Vec<u8>,
    pub list: Vec<Statement>,
}

pub(crate) struct Statement {
    /// Without the final newline.
    pub range: Range<usize>,
    pub written: Written,
}

/// What a statement was written as. Of a directive, only the text after the sentinel is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Written {
    Code,
    /// `!GCC$`.
    CompilerDirective,
    /// `!$omp`.
    OpenMp,
}

pub(crate) fn run(session: &mut Session, file: &Text) -> Statements {
    let mut normalizer = Normalizer {
        fixed: session.options.form == Form::Fixed,
        session,
        text: DerivedText::default(),
        list: Vec::new(),
        holleriths: Vec::new(),
        start: 0,
        state: State::Code,
        continued: None,
        written: Written::Code,
        keeps_simd: false,
    };
    if let Some(name) = &normalizer.session.options.pre_include {
        let fixed = std::mem::take(&mut normalizer.fixed);
        normalizer.include(name.as_bytes(), file, Span::default());
        normalizer.fixed = fixed;
    }
    normalizer.file(file);
    if let Some(span) = normalizer.continued {
        normalizer.session.error(span, "the file ends where a continuation line should follow");
    }
    let end = file.base + file.bytes.len() as u32;
    normalizer.finish_statement(end);
    // The empty statement on which the parser rests at the end of the file.
    normalizer.text.copy(b"\n", end);

    let Normalizer { text, list, holleriths, .. } = normalizer;
    let (base, text) = session.sources.add_derived(text);
    let mut folded = text.to_ascii_lowercase();
    for range in holleriths {
        folded[range].fill(HOLLERITH);
    }
    Statements { base, text, folded, list }
}

/// Part of a line, and the offset of its first byte in the source map.
#[derive(Clone, Copy)]
struct Piece<'a> {
    bytes: &'a [u8],
    origin: u32,
}

impl<'a> Piece<'a> {
    fn skip(self, count: usize) -> Piece<'a> {
        let count = count.min(self.bytes.len());
        Piece { bytes: &self.bytes[count..], origin: self.origin + count as u32 }
    }

    fn take(self, count: usize) -> Piece<'a> {
        Piece { bytes: &self.bytes[..count.min(self.bytes.len())], origin: self.origin }
    }

    fn trim_start(self) -> Piece<'a> {
        self.skip(self.bytes.iter().take_while(|&&byte| is_blank(byte)).count())
    }

    fn is_blank_or_comment(self) -> bool {
        matches!(self.trim_start().bytes, [] | [b'!', ..])
    }

    /// What follows `prefix`, which is matched in either case.
    fn after(self, prefix: &str) -> Option<Piece<'a>> {
        self.take(prefix.len()).bytes.eq_ignore_ascii_case(prefix.as_bytes()).then(|| self.skip(prefix.len()))
    }

    fn span(self) -> Span {
        Span::new(self.origin, self.origin + self.bytes.len() as u32)
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0c' | b'\r')
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Code,
    /// Inside a character literal with this delimiter.
    Quoted(u8),
    /// This many characters of a Hollerith constant are still to come.
    Hollerith(usize),
}

struct Normalizer<'a, 's> {
    session: &'a mut Session<'s>,
    fixed: bool,
    text: DerivedText,
    list: Vec<Statement>,
    holleriths: Vec<Range<usize>>,
    /// Where the current statement starts in `text`.
    start: usize,
    state: State,
    /// The `&` that ended the last line of free form.
    continued: Option<Span>,
    /// Of the current statement.
    written: Written,
    /// The last `simd` directive was kept, and so its end directive is.
    keeps_simd: bool,
}

impl Normalizer<'_, '_> {
    fn file(&mut self, file: &Text) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &file.bytes).chain([file.bytes.len()]) {
            let bytes = &file.bytes[start..end];
            let length = bytes.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1);
            let line = Piece { bytes: &bytes[..length], origin: file.base + start as u32 };
            start = end + 1;
            match line.bytes {
                [] => {}
                [b'#', rest @ ..] => self.hash_line(rest, line.span()),
                _ if self.fixed => self.fixed_line(line, file),
                _ => self.free_line(line, file),
            }
        }
    }

    fn hash_line(&mut self, rest: &[u8], span: Span) {
        if !self.session.line_marker(rest.strip_prefix(b"line").unwrap_or(rest), span.start) {
            let warning = Diagnostic::warning(&lint::CPP, span, "this preprocessor directive is ignored");
            self.session.diagnostics.push(warning.help("pass -cpp, or give the file an upper-case suffix"));
        }
    }

    /// Takes in the file that `line` names, if it is an INCLUDE line (F2023 6.4).
    fn include_line(&mut self, line: Piece, from: &Text) -> bool {
        let mut rest = line.trim_start();
        let span = rest.span();
        for letter in ["i", "n", "c", "l", "u", "d", "e"] {
            let Some(after) = rest.after(letter) else { return false };
            rest = if self.fixed { after.trim_start() } else { after };
        }
        let rest = rest.trim_start();
        let [quote @ (b'\'' | b'"'), name @ ..] = rest.bytes else { return false };
        let Some(length) = memchr::memchr(*quote, name) else { return false };
        if !rest.skip(length + 2).is_blank_or_comment() {
            return false;
        }
        self.include(&name[..length], from, span);
        true
    }

    fn include(&mut self, name: &[u8], from: &Text, span: Span) {
        if let Some(file) = self.session.enter_include(name, from, span) {
            self.file(&file);
            self.session.leave_include();
        }
    }

    /// Deals with what follows the comment character of a line, and returns the code after a `!$` sentinel.
    fn sentinel<'p>(&mut self, comment: Piece<'p>) -> Option<Piece<'p>> {
        if let Some(directive) = comment.after("gcc$").filter(|_| self.continued.is_none()) {
            self.finish_statement(comment.origin);
            self.written = Written::CompilerDirective;
            self.append(directive.trim_start());
            self.continued = None;
            self.finish_statement(directive.span().end);
        } else if self.session.options.openmp || self.session.options.openmp_simd {
            let Some(directive) = comment.after("$omp") else {
                return comment.after("$").filter(|_| self.session.options.openmp);
            };
            self.openmp_line(directive);
        }
        None
    }

    fn current(&self) -> &[u8] {
        &self.text.bytes()[self.start..]
    }

    /// Appends the statement text of a line. Returns how much of it is code, and not comment.
    fn append(&mut self, line: Piece) -> usize {
        let mut rest = line;
        while !rest.bytes.is_empty() {
            let length = match self.state {
                State::Code => self.append_code(rest),
                State::Quoted(quote) => match memchr::memchr(quote, rest.bytes) {
                    Some(close) => {
                        self.state = State::Code;
                        Some(self.copy(rest.take(close + 1)))
                    }
                    None => Some(self.append_literal(rest)),
                },
                State::Hollerith(count) => Some(self.append_hollerith(rest, count)),
            };
            let Some(length) = length else { break };
            rest = rest.skip(length);
        }
        line.bytes[..line.bytes.len() - rest.bytes.len()].trim_ascii_end().len()
    }

    fn copy(&mut self, piece: Piece) -> usize {
        self.text.copy(piece.bytes, piece.origin);
        piece.bytes.len()
    }

    /// Appends the rest of a line on which a literal does not end, less any free-form `&`.
    fn append_literal(&mut self, rest: Piece) -> usize {
        match rest.bytes.trim_ascii_end().strip_suffix(b"&").filter(|_| !self.fixed) {
            Some(literal) => {
                self.continued = Some(rest.skip(literal.len()).take(1).span());
                self.copy(rest.take(literal.len()))
            }
            None => self.copy(rest),
        };
        rest.bytes.len()
    }

    fn append_hollerith(&mut self, rest: Piece, count: usize) -> usize {
        let start = self.text.bytes().len();
        let ends_here = count < rest.bytes.trim_ascii_end().len() || self.fixed;
        let consumed = if ends_here { self.copy(rest.take(count)) } else { self.append_literal(rest) };
        let end = self.text.bytes().len().min(start + count);
        self.holleriths.push(start..end);
        self.state = if end - start == count { State::Code } else { State::Hollerith(count - (end - start)) };
        consumed
    }

    /// Appends the next piece of code, and returns its length, or `None` at a comment.
    fn append_code(&mut self, rest: Piece) -> Option<usize> {
        let byte = rest.bytes[0];
        match byte {
            b'!' => return None,
            b';' => self.finish_statement(rest.origin),
            b'&' if !self.fixed && rest.skip(1).is_blank_or_comment() => {
                self.continued = Some(rest.take(1).span());
                return Some(rest.bytes.len() - rest.skip(1).trim_start().bytes.len());
            }
            b'\'' | b'"' => {
                self.state = State::Quoted(byte);
                self.copy(rest.take(1));
            }
            b'h' | b'H' => {
                self.state = self.hollerith_count().map_or(State::Code, State::Hollerith);
                self.copy(rest.take(1));
            }
            _ if is_blank(byte) => {
                let after = rest.trim_start();
                // Even in fixed form a blank parts two literals, which would otherwise be one with a doubled quote.
                let parts_literals =
                    matches!(after.bytes, [b'\'' | b'"', ..]) && self.current().last() == after.bytes.first();
                if parts_literals || !(self.fixed || self.current().is_empty()) {
                    self.text.copy(b" ", rest.origin);
                }
                return Some(rest.bytes.len() - after.bytes.len());
            }
            _ => {
                let is_plain =
                    |&&byte: &&u8| byte > b' ' && !matches!(byte, b'!' | b';' | b'&' | b'\'' | b'"' | b'h' | b'H');
                return Some(self.copy(rest.take(1 + rest.bytes[1..].iter().take_while(is_plain).count())));
            }
        }
        Some(1)
    }

    /// The length of the Hollerith constant, if an `H` at this point would start one.
    fn hollerith_count(&self) -> Option<usize> {
        let statement = self.current();
        let is_format = || self.starts_with_keyword("format", Some(b'('));
        let digits_end = match statement {
            [.., b'0'..=b'9'] => statement,
            [.., b'0'..=b'9', b' '] if is_format() => statement.trim_ascii_end(),
            _ => return None,
        };
        let digit_count = digits_end.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (before, digits) = digits_end.split_at(digits_end.len() - digit_count);
        let is_constant = match before.trim_ascii_end() {
            // Not the `8 H` of `REAL*8 H`.
            [.., letter, b'*'] if letter.is_ascii_alphabetic() => self.starts_with_keyword("data", None),
            [.., b'(' | b')' | b'[' | b',' | b'=' | b'/' | b'*' | b'+' | b'-' | b'.' | b'<' | b'>' | b':'] => true,
            _ => is_format(),
        };
        str::from_utf8(digits).ok()?.parse().ok().filter(|&count| is_constant && count > 0)
    }

    fn starts_with_keyword(&self, keyword: &str, followed_by: Option<u8>) -> bool {
        let statement = Piece { bytes: self.current(), origin: 0 };
        let label = statement.bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let rest = statement.skip(label).trim_start().after(keyword);
        rest.is_some_and(|rest| {
            followed_by.is_none_or(|next| label > 0 && rest.trim_start().bytes.first() == Some(&next))
        })
    }

    /// Ends the current statement, if there is one. `origin` is where the source has got to.
    fn finish_statement(&mut self, origin: u32) {
        let length = if self.state == State::Code { self.code_length() } else { self.current().len() };
        self.state = State::Code;
        let written = std::mem::replace(&mut self.written, Written::Code);
        if length == 0 {
            return;
        } else if written == Written::OpenMp && !self.keeps_openmp_directive() {
            return self.text.truncate(self.start);
        }
        let range = self.start..self.start + length;
        self.text.truncate(range.end);
        self.text.copy(b"\n", origin);
        self.start = range.end + 1;
        self.list.push(Statement { range, written });
    }

    /// The length of the current statement without trailing blanks, other than those of a Hollerith constant.
    fn code_length(&self) -> usize {
        let hollerith_end = self.holleriths.last().map_or(0, |range| range.end.saturating_sub(self.start));
        self.current().trim_ascii_end().len().max(hollerith_end)
    }
}
