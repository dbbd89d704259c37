//! Format specifications (F2023 13.2 and 13.3), parsed to a flat list. The compiler checks constant formats with the
//! parser that the runtime uses.
//!
//! Commas may be left out wherever that is unambiguous, and whatever follows the closing parenthesis is ignored.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Format {
    /// Without the outer parentheses.
    pub items: Vec<Item>,
    /// The characters of every literal and DT type name.
    pub text: Vec<u8>,
    /// The v-lists of every DT descriptor.
    pub values: Vec<i32>,
    /// The item that control reverts to at the end (13.4 paragraph 9).
    pub reversion: usize,
    /// Whether there is a data edit descriptor from there on.
    pub reversion_has_data: bool,
    /// The offset just past the closing parenthesis.
    pub end: usize,
}

/// A range in [`Format::text`] or [`Format::values`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub start: u32,
    pub end: u32,
}

impl Slice {
    pub fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..self.end as usize]
    }
}

/// The repeat count of `*(...)`.
pub const UNLIMITED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Data {
        repeat: u32,
        edit: Edit,
    },
    Derived {
        repeat: u32,
        name: Slice,
        values: Slice,
    },
    Group {
        repeat: u32,
    },
    EndGroup,
    Literal(Slice),
    /// `T`
    Tab(u32),
    /// `TL`
    Left(u32),
    /// `TR` and `X`
    Right(u32),
    /// `/`, with its repeat count.
    NextRecord(u32),
    Colon,
    /// `$`
    NoAdvance,
    /// `P`
    Scale(i32),
    Sign(Sign),
    /// `BZ` or `BN`
    BlankZero(bool),
    Round(Round),
    /// `DC` or `DP`
    DecimalComma(bool),
    LeadingZero(LeadingZero),
}

/// A data edit descriptor: `Ew.dEe`, or `Iw.m` with `m` as `digits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    pub code: Code,
    pub width: Option<u32>,
    pub digits: Option<u32>,
    pub exponent: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    I,
    B,
    O,
    Z,
    F,
    E,
    EN,
    ES,
    EX,
    D,
    G,
    L,
    A,
    AT,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sign {
    #[default]
    Processor,
    Plus,
    Suppress,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Round {
    #[default]
    Processor,
    Up,
    Down,
    Zero,
    Nearest,
    Compatible,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LeadingZero {
    #[default]
    Processor,
    Print,
    Suppress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub offset: usize,
    pub message: &'static str,
}

pub fn parse(source: &[u8]) -> Result<Format, Error> {
    Parser { source, offset: 0, default_widths: false, format: Format::default() }.format()
}

/// As [`parse`], but a numeric descriptor may lack its width or digits (`-fdec-format-defaults`).
pub fn parse_with_default_widths(source: &[u8]) -> Result<Format, Error> {
    Parser { source, offset: 0, default_widths: true, format: Format::default() }.format()
}

struct Parser<'a> {
    source: &'a [u8],
    offset: usize,
    default_widths: bool,
    format: Format,
}

const UNEXPECTED_END: &str = "Unexpected end of format string";
const UNEXPECTED_ELEMENT: &str = "Unexpected element in format";

impl Parser<'_> {
    fn format(mut self) -> Result<Format, Error> {
        if !self.eat(b'(') {
            return self.fail("Missing initial left parenthesis in format");
        }
        let mut depth = 0;
        loop {
            if self.eat(b',') {
                continue;
            }
            let item = if self.eat(b')') { Item::EndGroup } else { self.item()? };
            match item {
                Item::EndGroup if depth == 0 => break,
                Item::EndGroup => depth -= 1,
                Item::Group { .. } => {
                    if depth == 0 {
                        self.format.reversion = self.format.items.len();
                    }
                    depth += 1;
                }
                _ => {}
            }
            self.format.items.push(item);
        }
        let reverted = &self.format.items[self.format.reversion..];
        let reversion_has_data = reverted.iter().any(|item| matches!(item, Item::Data { .. } | Item::Derived { .. }));
        Ok(Format { end: self.offset, reversion_has_data, ..self.format })
    }

    fn item(&mut self) -> Result<Item, Error> {
        if self.eat(b'*') {
            let opens = self.eat(b'(');
            return if opens {
                Ok(Item::Group { repeat: UNLIMITED })
            } else {
                self.fail("Left parenthesis required after '*'")
            };
        }
        if matches!(self.peek(), Some(b'+' | b'-')) {
            let scale = self.signed_number()?;
            return if self.eat(b'P') { Ok(Item::Scale(scale)) } else { self.fail("Expected P edit descriptor") };
        }
        let count = self.number()?;
        match count {
            Some(scale) if self.eat(b'P') => return Ok(Item::Scale(scale as i32)),
            Some(0) => return self.fail("Zero is not a valid count in format"),
            Some(length) if self.eat(b'H') => return self.hollerith(length as usize),
            _ => {}
        }
        let start = self.offset;
        if let Some(item) = self.unrepeatable()? {
            return if count.is_none() { Ok(item) } else { Err(Error { offset: start, message: UNEXPECTED_ELEMENT }) };
        }
        let repeat = count.unwrap_or(1);
        if self.eat(b'(') {
            Ok(Item::Group { repeat })
        } else if self.eat(b'/') {
            Ok(Item::NextRecord(repeat))
        } else if self.eat(b'X') {
            Ok(Item::Right(repeat))
        } else if self.eat_word(b"DT") {
            self.derived(repeat)
        } else {
            Ok(Item::Data { repeat, edit: self.edit()? })
        }
    }

    fn unrepeatable(&mut self) -> Result<Option<Item>, Error> {
        const WORDS: &[(&[u8], Item)] = &[
            (b":", Item::Colon),
            (b"$", Item::NoAdvance),
            (b"SP", Item::Sign(Sign::Plus)),
            (b"SS", Item::Sign(Sign::Suppress)),
            (b"S", Item::Sign(Sign::Processor)),
            (b"BN", Item::BlankZero(false)),
            (b"BZ", Item::BlankZero(true)),
            (b"DC", Item::DecimalComma(true)),
            (b"DP", Item::DecimalComma(false)),
            (b"RU", Item::Round(Round::Up)),
            (b"RD", Item::Round(Round::Down)),
            (b"RZ", Item::Round(Round::Zero)),
            (b"RN", Item::Round(Round::Nearest)),
            (b"RC", Item::Round(Round::Compatible)),
            (b"RP", Item::Round(Round::Processor)),
            (b"LZP", Item::LeadingZero(LeadingZero::Print)),
            (b"LZS", Item::LeadingZero(LeadingZero::Suppress)),
            (b"LZ", Item::LeadingZero(LeadingZero::Processor)),
        ];
        if matches!(self.peek(), Some(b'\'' | b'"')) {
            return Ok(Some(Item::Literal(self.literal()?)));
        }
        if self.eat(b'T') {
            let item = match () {
                () if self.eat(b'L') => Item::Left,
                () if self.eat(b'R') => Item::Right,
                () => Item::Tab,
            };
            return match self.number()? {
                Some(position @ 1..) => Ok(Some(item(position))),
                _ => self.fail("Positive width required with T descriptor"),
            };
        }
        Ok(WORDS.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, item)| item))
    }

    fn edit(&mut self) -> Result<Edit, Error> {
        use Code::*;
        const CODES: &[(&[u8], Code)] = &[
            (b"I", I),
            (b"F", F),
            (b"AT", AT),
            (b"A", A),
            (b"EN", EN),
            (b"ES", ES),
            (b"EX", EX),
            (b"E", E),
            (b"D", D),
            (b"G", G),
            (b"L", L),
            (b"B", B),
            (b"O", O),
            (b"Z", Z),
        ];
        let Some(&(_, code)) = CODES.iter().find(|(word, _)| self.eat_word(word)) else {
            let message = if self.peek().is_none() { UNEXPECTED_END } else { UNEXPECTED_ELEMENT };
            return self.fail(message);
        };
        let width = if code == AT { None } else { self.number()? };
        let mut edit = Edit { code, width, digits: None, exponent: None };
        match (code, width) {
            (A, Some(0)) => return self.fail("Positive width required in format"),
            (A | AT | L, _) => return Ok(edit),
            (_, None) if self.default_widths => return Ok(edit),
            (_, None) => return self.fail("Nonnegative width required in format"),
            _ => {}
        }
        if !self.eat(b'.') {
            let optional = matches!(code, I | B | O | Z) || (code == G && width == Some(0));
            if !optional && !self.default_widths {
                return self.fail("Period required in format");
            }
            edit.digits = (!optional).then_some(0);
            return Ok(edit);
        }
        edit.digits = self.number()?;
        if edit.digits.is_none() {
            return self.fail("Nonnegative width required in format");
        }
        if matches!(code, E | EN | ES | EX | G | D) && self.eat(b'E') {
            edit.exponent = self.number()?;
            if edit.exponent.is_none() && !self.default_widths {
                return self.fail("Positive exponent width required in format");
            }
        }
        Ok(edit)
    }

    /// `DT'name'(1,2)`
    fn derived(&mut self, repeat: u32) -> Result<Item, Error> {
        let name = if matches!(self.peek(), Some(b'\'' | b'"')) { self.literal()? } else { Slice::default() };
        let start = self.format.values.len() as u32;
        if self.eat(b'(') {
            loop {
                let value = self.signed_number()?;
                self.format.values.push(value);
                if self.eat(b')') {
                    break;
                }
                if !self.eat(b',') {
                    return self.fail("Right parenthesis expected in format");
                }
            }
        }
        Ok(Item::Derived { repeat, name, values: Slice { start, end: self.format.values.len() as u32 } })
    }

    fn literal(&mut self) -> Result<Slice, Error> {
        let quote = self.source[self.offset];
        let start = self.format.text.len() as u32;
        loop {
            self.offset += 1;
            let Some(&byte) = self.source.get(self.offset) else {
                return self.fail("Unterminated character constant in format");
            };
            if byte == quote {
                self.offset += 1;
                if self.source.get(self.offset) != Some(&quote) {
                    return Ok(Slice { start, end: self.format.text.len() as u32 });
                }
            }
            self.format.text.push(byte);
        }
    }

    fn hollerith(&mut self, length: usize) -> Result<Item, Error> {
        let Some(text) = self.source.get(self.offset..self.offset + length) else {
            return self.fail("Hollerith constant extends past the end of the format");
        };
        let start = self.format.text.len() as u32;
        self.format.text.extend_from_slice(text);
        self.offset += length;
        Ok(Item::Literal(Slice { start, end: start + length as u32 }))
    }

    fn signed_number(&mut self) -> Result<i32, Error> {
        let negative = !self.eat(b'+') && self.eat(b'-');
        match self.number()? {
            Some(value) => Ok(if negative { -(value as i32) } else { value as i32 }),
            None => self.fail("Integer required in format"),
        }
    }

    fn number(&mut self) -> Result<Option<u32>, Error> {
        let mut number = None;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            let value = u64::from(number.unwrap_or(0)) * 10 + u64::from(digit - b'0');
            if value > i32::MAX as u64 {
                return self.fail("Value overflow in format");
            }
            number = Some(value as u32);
            self.offset += 1;
        }
        Ok(number)
    }

    /// The next character that is not blank, in upper case.
    fn peek(&mut self) -> Option<u8> {
        while matches!(self.source.get(self.offset), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.offset += 1;
        }
        self.source.get(self.offset).map(u8::to_ascii_uppercase)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.offset += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &[u8]) -> bool {
        let start = self.offset;
        let found = word.iter().all(|&letter| self.eat(letter));
        if !found {
            self.offset = start;
        }
        found
    }

    fn fail<T>(&self, message: &'static str) -> Result<T, Error> {
        Err(Error { offset: self.offset, message })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_reverts_to_the_last_outer_group() {
        let format = parse(b"(1x, 2(i 2, (a)), 3(f5.1), 'it''s') ignored").unwrap();
        assert_eq!(format.items[format.reversion], Item::Group { repeat: 3 });
        assert_eq!(format.text, b"it's");
        assert!(format.reversion_has_data);
    }

    #[test]
    fn commas_may_be_left_out() {
        let edit = Edit { code: Code::E, width: Some(9), digits: Some(2), exponent: Some(3) };
        let items = [Item::Scale(-1), Item::Data { repeat: 2, edit }, Item::NextRecord(1), Item::Right(4)];
        assert_eq!(parse(b"(-1p2e9.2e3/4x)").unwrap().items, items);
    }

    #[test]
    fn errors_are_located() {
        for (source, offset) in [("i5", 0), ("(i5", 3), ("(f5)", 3), ("(i5,y)", 4), ("(5hab)", 3), ("(i)", 2)] {
            assert_eq!(parse(source.as_bytes()).unwrap_err().offset, offset, "{source}");
        }
        assert!(parse_with_default_widths(b"(i,f,g)").is_ok());
    }
}
