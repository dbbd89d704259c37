//! Tokens, lists, and scans ahead within one statement.

use source::{Diagnostic, Span, Standard};

use super::{Parse, Parser, fail};
use crate::ast::{Ident, Label, Name};
use crate::normalize::Written;

const NAME_LENGTH_LIMIT: usize = 63;

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Parser<'a> {
    pub(super) fn enter_statement(&mut self, index: usize) {
        let last = self.text.len() - 1;
        let range = self.statements.list.get(index).map_or(last..last, |statement| statement.range.clone());
        (self.index, self.position, self.start, self.end) = (index, range.start, range.start, range.end);
        self.label = None;
        if self.peek().is_ascii_digit() {
            match self.label() {
                Ok(label) if self.at_end() => {
                    self.error(label.span, "a label needs a statement");
                }
                Ok(label) => self.label = Some(label),
                Err(diagnostic) => self.report(*diagnostic),
            }
            self.start = self.position;
        }
    }

    pub(super) fn next_statement(&mut self) {
        self.enter_statement(self.index + 1);
        while self.at_end() && !self.at_end_of_file() {
            self.enter_statement(self.index + 1);
        }
    }

    pub(super) fn at_end_of_file(&self) -> bool {
        self.index >= self.statements.list.len()
    }

    fn written(&self) -> Written {
        self.statements.list.get(self.index).map_or(Written::Code, |statement| statement.written)
    }

    pub(super) fn at_directive(&self) -> bool {
        self.written() != Written::Code
    }

    pub(super) fn at_compiler_directive(&self) -> bool {
        self.written() == Written::CompilerDirective
    }

    pub(super) fn at_openmp(&self) -> bool {
        self.written() == Written::OpenMp
    }

    pub(super) fn at_end(&self) -> bool {
        self.position >= self.end
    }

    pub(super) fn peek(&self) -> u8 {
        self.text[self.position]
    }

    /// The byte at an offset, or a newline beyond the statement.
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text[offset.min(self.end)]
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.position..self.end]
    }

    /// The first offset from `offset` on whose byte fails `test`.
    pub(super) fn scan(&self, mut offset: usize, test: impl Fn(u8) -> bool) -> usize {
        while offset < self.end && test(self.text[offset]) {
            offset += 1;
        }
        offset
    }

    pub(super) fn skip_blanks(&self, offset: usize) -> usize {
        self.scan(offset, |byte| byte == b' ')
    }

    pub(super) fn move_to(&mut self, offset: usize) {
        self.position = self.skip_blanks(offset.min(self.end));
    }

    pub(super) fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.statements.base + start as u32, self.statements.base + end as u32)
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        self.span(start, start + self.text[start..self.position].trim_ascii_end().len())
    }

    pub(super) fn statement_span(&self) -> Span {
        self.span(self.start, self.end)
    }

    /// The next token, or the last character if the statement is at its end.
    pub(super) fn token_span(&self) -> Span {
        if self.at_end() {
            return self.span(self.end.saturating_sub(1), self.end);
        }
        self.span(self.position, self.scan(self.position, is_name_byte).max(self.position + 1))
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parse<T> {
        if self.at_end() {
            return fail(self.token_span(), format!("expected {what}, but the statement ends"));
        }
        let token = &self.statements.text[self.position..self.scan(self.position, is_name_byte).max(self.position + 1)];
        let found = if token == b"'" || token == b"\"" {
            "a character literal".to_owned()
        } else {
            format!("`{}`", token.escape_ascii())
        };
        fail(self.token_span(), format!("expected {what}, found {found}"))
    }

    pub(super) fn expect_end(&self) -> Parse<()> {
        if self.at_end() { Ok(()) } else { self.expected("the end of the statement") }
    }

    #[inline]
    pub(super) fn at(&self, token: &str) -> bool {
        self.peek() == token.as_bytes()[0] && self.rest().starts_with(token.as_bytes())
    }

    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.move_to(self.position + token.len());
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Parse<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Takes words whatever follows them. A blank in `words` stands for optional blanks.
    #[inline]
    pub(super) fn eat_words(&mut self, words: &str) -> bool {
        self.words_end(words).map(|end| self.move_to(end)).is_some()
    }

    /// Takes a keyword, which in free form must not run into a name.
    #[inline]
    pub(super) fn keyword(&mut self, words: &str) -> bool {
        let end = self.words_end(words).filter(|&end| self.fixed || !is_name_byte(self.text[end]));
        end.map(|end| self.move_to(end)).is_some()
    }

    pub(super) fn at_keyword(&mut self, words: &str) -> bool {
        self.look_ahead(|parser| parser.keyword(words))
    }

    /// Takes a keyword only if `token` comes next.
    pub(super) fn keyword_before(&mut self, words: &str, token: &str) -> bool {
        self.attempt(|parser| (parser.keyword(words) && parser.at(token)).then_some(())).is_some()
    }

    /// Takes the first keyword of a table that is present, and returns its meaning.
    pub(super) fn keyword_of<T: Clone>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let first = self.peek();
        table.iter().find(|(words, _)| words.as_bytes()[0] == first && self.keyword(words)).map(|row| row.1.clone())
    }

    #[inline]
    fn words_end(&self, words: &str) -> Option<usize> {
        let mut offset = self.position;
        for &wanted in words.as_bytes() {
            if wanted == b' ' {
                offset = self.skip_blanks(offset);
            } else if self.text[offset] == wanted {
                offset += 1;
            } else {
                return None;
            }
        }
        Some(offset)
    }

    pub(super) fn at_name(&self) -> bool {
        self.peek().is_ascii_alphabetic()
    }

    /// Where the token after the name at `offset` starts, if there is a name.
    pub(super) fn after_name(&self, offset: usize) -> Option<usize> {
        self.byte(offset).is_ascii_alphabetic().then(|| self.skip_blanks(self.scan(offset, is_name_byte)))
    }

    /// Whether `name =` comes next.
    pub(super) fn at_name_and_equals(&self) -> bool {
        self.after_name(self.position)
            .is_some_and(|next| self.byte(next) == b'=' && !b"=>".contains(&self.byte(next + 1)))
    }

    /// Takes the ASCII text up to `end`.
    pub(super) fn take_text(&mut self, end: usize) -> Name {
        let text = Name::new(str::from_utf8(&self.text[self.position..end]).expect("a token is ASCII"));
        self.move_to(end);
        text
    }

    pub(super) fn name(&mut self) -> Parse<Ident> {
        if !self.at_name() {
            return self.expected("a name");
        }
        let end = self.scan(self.position, is_name_byte);
        let span = self.span(self.position, end);
        let name = self.take_text(end);
        if name.len() > NAME_LENGTH_LIMIT {
            self.error(span, format!("a name may have at most {NAME_LENGTH_LIMIT} characters"));
        }
        if name.len() > 31 {
            self.require(Standard::F2003, span, "a name of more than 31 characters");
        }
        self.require_flag(
            self.options.dollar_ok || self.options.dec || !name.contains('$'),
            span,
            "`$` in a name",
            "-fdollar-ok",
        );
        Ok(Ident { name, span })
    }

    pub(super) fn optional_name(&mut self) -> Parse<Option<Ident>> {
        self.at_name().then(|| self.name()).transpose()
    }

    pub(super) fn names(&mut self) -> Parse<Vec<Ident>> {
        self.list(Self::name)
    }

    pub(super) fn small_integer(&mut self, what: &str) -> Parse<u32> {
        let (start, end) = (self.position, self.scan(self.position, |byte| byte.is_ascii_digit()));
        if start == end {
            return self.expected(what);
        }
        self.take_text(end).parse().or_else(|_| fail(self.span(start, end), format!("this is too large for {what}")))
    }

    pub(super) fn label(&mut self) -> Parse<Label> {
        let start = self.position;
        let value = self.small_integer("a label")?;
        let span = self.span_from(start);
        if !(1..=99_999).contains(&value) {
            return fail(span, "a label must be between 1 and 99999");
        }
        Ok(Label { value, span })
    }

    /// `item [, item]...`
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `( rule )`
    pub(super) fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.enclosed("(", ")", rule)
    }

    pub(super) fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        rule: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Parse<T> {
        let opening = self.span(self.position, self.position + open.len());
        self.expect(open)?;
        let value = rule(self)?;
        let point_back = |error: Box<Diagnostic>| Box::new(error.secondary(opening, "opened here"));
        self.expect(close).map_err(point_back)?;
        Ok(value)
    }

    /// `( [item [, item]...] )`
    pub(super) fn parenthesized_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        self.parenthesized(|parser| if parser.at(")") { Ok(Vec::new()) } else { parser.list(item) })
    }

    /// The first offset from `offset` on that passes `test` outside brackets and literals. The search ends at a
    /// closing bracket that has no opening one, after testing it.
    pub(super) fn find_outer(&self, mut offset: usize, test: impl Fn(usize) -> bool) -> Option<usize> {
        let mut depth = 0_usize;
        while offset < self.end {
            if depth == 0 && test(offset) {
                return Some(offset);
            }
            match self.text[offset] {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.checked_sub(1)?,
                quote @ (b'\'' | b'"') => offset = self.scan(offset + 1, |byte| byte != quote),
                _ => {}
            }
            offset += 1;
        }
        None
    }

    /// Where the token after the bracketed text at `offset` starts.
    pub(super) fn after_brackets(&self, offset: usize) -> Option<usize> {
        let close = self.find_outer(offset + 1, |offset| matches!(self.text[offset], b')' | b']'))?;
        Some(self.skip_blanks(close + 1))
    }

    /// Whether the rest of the statement is one parenthesised text.
    pub(super) fn at_final_parentheses(&self) -> bool {
        self.at("(") && self.after_brackets(self.position) == Some(self.end)
    }

    /// Whether the next list item starts with `type ::`.
    pub(super) fn at_type_and_double_colon(&self) -> bool {
        let is_stop = |offset: usize| matches!(self.text[offset], b',' | b':');
        self.at_name()
            && self.find_outer(self.position, is_stop).is_some_and(|stop| self.text[stop..].starts_with(b"::"))
    }

    /// Whether the rest of the statement is an assignment or a pointer assignment. No keyword is reserved, so this is
    /// asked before any is looked for.
    pub(super) fn at_assignment(&self) -> bool {
        let mut next = self.after_name(self.position);
        while let Some(offset) = next {
            next = match self.byte(offset) {
                b'(' | b'[' => self.after_brackets(offset),
                b'%' => self.after_name(self.skip_blanks(offset + 1)),
                b'.' if self.options.dec => self.after_name(self.skip_blanks(offset + 1)),
                // The comma tells `DO10I=1,5` from `DO10I=1.5`, and DEC's `PARAMETERA=1,B=2` from `PARAMETERA=1`.
                b'=' if self.fixed && (self.at("do") || self.at("parameter")) => {
                    return self.find_outer(offset, |at| self.text[at] == b',').is_none();
                }
                byte => return byte == b'=',
            };
        }
        false
    }
}
