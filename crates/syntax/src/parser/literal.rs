//! Literal constants (F2023 7.4, 7.7).

use source::Standard;

use super::cursor::is_name_byte;
use super::{Parse, Parser, fail};
use crate::ast::{ExponentLetter, Expr, ExprKind, Name};
use crate::normalize::HOLLERITH;

fn boz_radix(letter: u8) -> Option<u32> {
    match letter {
        b'b' => Some(2),
        b'o' => Some(8),
        b'z' | b'x' => Some(16),
        _ => None,
    }
}

pub(super) fn is_quote(byte: u8) -> bool {
    byte == b'\'' || byte == b'"'
}

impl Parser<'_> {
    fn after_digits(&self, offset: usize) -> usize {
        self.scan(offset, |byte| byte.is_ascii_digit())
    }

    /// `1`, `1.5e3_dp`, `4Habcd` or `4_"text"`.
    pub(super) fn number(&mut self) -> Parse<ExprKind> {
        let start = self.position;
        let digits_end = self.after_digits(start);
        match (self.byte(digits_end), self.byte(digits_end + 1)) {
            (b'h', HOLLERITH) => return self.hollerith(digits_end + 1),
            (b'u', _) if self.options.unsigned => {
                let digits = self.take_text(digits_end);
                self.move_to(digits_end + 1);
                return Ok(ExprKind::Unsigned { digits, kind: self.kind_suffix(digits_end + 1)? });
            }
            (b'_', quote) if is_quote(quote) => return self.character_with_kind(digits_end),
            _ => {}
        }
        let mut end = digits_end;
        if self.byte(end) == b'.' && self.dotted_word_at(end).is_none() {
            end = self.after_digits(end + 1);
        }
        let mantissa_end = end;
        let first_digit = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'd' | b'q') && self.byte(first_digit).is_ascii_digit() {
            end = self.after_digits(first_digit);
        } else if self.options.dec && self.byte(end) == b'e' && !is_name_byte(self.byte(end + 1)) {
            // DEC lets an exponent have no digits.
            let text = self.take_text(end);
            self.move_to(end + 1);
            return Ok(ExprKind::Real { text, exponent: ExponentLetter::E, kind: None });
        }
        let text = self.take_text(end);
        let kind = self.kind_suffix(end)?;
        if end == digits_end {
            return Ok(ExprKind::Integer { digits: text, kind });
        }
        let exponent = match self.text[mantissa_end..end] {
            [b'd', ..] => ExponentLetter::D,
            [b'q', ..] => ExponentLetter::Q,
            _ => return Ok(ExprKind::Real { text, exponent: ExponentLetter::E, kind }),
        };
        if kind.is_some() {
            return fail(self.span_from(start), "a real constant with a kind must use `e` for its exponent");
        }
        if exponent == ExponentLetter::Q {
            self.require(Standard::Gnu, self.span_from(start), "the exponent letter `q`");
        }
        Ok(ExprKind::Real { text: Name::new(text.replace(['d', 'q'], "e")), exponent, kind })
    }

    /// `_8` or `_name`, directly after a constant that ends at `end`.
    pub(super) fn kind_suffix(&mut self, end: usize) -> Parse<Option<Box<Expr>>> {
        if self.byte(end) != b'_' {
            return Ok(None);
        }
        self.move_to(end + 1);
        let end =
            if self.at_name() { self.scan(self.position, is_name_byte) } else { self.after_digits(self.position) };
        if end == self.position {
            return self.expected("a kind after `_`");
        }
        Ok(Some(self.digits_or_name(end)))
    }

    /// The digits or the name that end at `end`.
    pub(super) fn digits_or_name(&mut self, end: usize) -> Box<Expr> {
        let (span, is_name) = (self.span(self.position, end), self.at_name());
        let text = self.take_text(end);
        let kind = if is_name { ExprKind::Name(text) } else { ExprKind::Integer { digits: text, kind: None } };
        Box::new(Expr { kind, span })
    }

    fn hollerith(&mut self, first: usize) -> Parse<ExprKind> {
        let start = self.position;
        let count = self.small_integer("a Hollerith constant")? as usize;
        let end = self.scan(first, |byte| byte == HOLLERITH);
        self.move_to(end);
        if end - first != count {
            return fail(
                self.span_from(start),
                format!("the statement ends before the {count} characters of this constant"),
            );
        }
        self.legacy(self.span_from(start), "a Hollerith constant");
        Ok(ExprKind::Hollerith(self.statements.text[first..end].to_vec()))
    }

    /// A literal that starts like a name: `z"ff"` or `ascii_"text"`. The quote is at `quote`.
    pub(super) fn prefixed_literal(&mut self, quote: usize) -> Parse<ExprKind> {
        let start = self.position;
        match (&self.text[start..quote], boz_radix(self.peek())) {
            ([.., b'_'], _) => self.character_with_kind(quote - 1),
            (&[letter], Some(radix)) => {
                self.move_to(quote);
                let (digits, _) = self.quoted()?;
                if letter == b'x' {
                    self.legacy(self.span_from(start), "`X` for a hexadecimal constant");
                }
                self.boz(&digits, radix, start)
            }
            _ => {
                self.move_to(quote);
                self.expected("an operator")
            }
        }
    }

    fn character_with_kind(&mut self, underscore: usize) -> Parse<ExprKind> {
        let kind = Some(self.digits_or_name(underscore));
        self.move_to(underscore + 1);
        let (bytes, _) = self.quoted()?;
        Ok(self.character_value(bytes, kind))
    }

    /// `"text"`, or `"ff"z`.
    pub(super) fn character(&mut self) -> Parse<ExprKind> {
        let start = self.position;
        let (bytes, end) = self.quoted()?;
        let Some(radix) = boz_radix(self.byte(end)).filter(|_| !is_name_byte(self.byte(end + 1))) else {
            return Ok(self.character_value(bytes, None));
        };
        self.move_to(end + 1);
        self.legacy(self.span_from(start), "a radix letter after the digits");
        self.boz(&bytes, radix, start)
    }

    fn boz(&self, digits: &[u8], radix: u32, start: usize) -> Parse<ExprKind> {
        let digits = String::from_utf8_lossy(digits).replace(' ', "");
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return fail(self.span_from(start), format!("this constant needs digits of base {radix}"));
        }
        let too_long = |_| fail(self.span_from(start), "this constant has more than 128 bits");
        u128::from_str_radix(&digits, radix).map(ExprKind::Boz).or_else(too_long)
    }

    /// The value of a quoted text, and the offset after its closing quote.
    fn quoted(&mut self) -> Parse<(Vec<u8>, usize)> {
        let (start, quote) = (self.position, self.peek());
        let mut bytes = Vec::new();
        let mut offset = start;
        while self.byte(offset) == quote {
            let close = self.scan(offset + 1, |byte| byte != quote);
            if close == self.end {
                return fail(self.span(start, start + 1), "this character literal is not closed");
            }
            // After the first piece, the opening quote is the second of a doubled pair.
            bytes.extend_from_slice(&self.statements.text[offset + usize::from(offset == start)..close]);
            offset = close + 1;
        }
        self.move_to(offset);
        Ok((bytes, offset))
    }

    fn character_value(&self, bytes: Vec<u8>, kind: Option<Box<Expr>>) -> ExprKind {
        if !self.options.backslash {
            return ExprKind::Character { bytes, codes: None, kind };
        }
        let codes = replace_escapes(&bytes);
        let bytes = encode(&codes);
        ExprKind::Character { bytes, codes: codes.iter().any(|&code| code > 0xff).then(|| codes.into()), kind }
    }
}

pub(super) fn replace_escapes(mut text: &[u8]) -> Vec<u32> {
    let mut codes = Vec::with_capacity(text.len());
    while let Some((&first, rest)) = text.split_first() {
        let (code, length) = if first == b'\\' { escape(rest) } else { None }.unwrap_or((first.into(), 0));
        codes.push(code);
        text = &rest[length..];
    }
    codes
}

/// The meaning of the escape that follows a backslash, and its length.
fn escape(text: &[u8]) -> Option<(u32, usize)> {
    let letter = *text.first()?;
    if let Some(index) = memchr::memchr(letter, b"abfnrtv0\\") {
        return Some((b"\x07\x08\x0c\n\r\t\x0b\0\\"[index].into(), 1));
    }
    let digits = [2, 4, 8][memchr::memchr(letter, b"xuU")?];
    Some((u32::from_str_radix(str::from_utf8(text.get(1..=digits)?).ok()?, 16).ok()?, digits + 1))
}

/// A code beyond one byte is written in UTF-8.
pub(super) fn encode(codes: &[u32]) -> Vec<u8> {
    let encode = |&code: &u32| match (u8::try_from(code), char::from_u32(code)) {
        (Err(_), Some(character)) => character.to_string().into_bytes(),
        _ => vec![code as u8],
    };
    codes.iter().flat_map(encode).collect()
}
