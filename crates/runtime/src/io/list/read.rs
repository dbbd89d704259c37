//! List-directed input.
//!
//! The separator after a value is left until another value is wanted, so a statement never reads a record that it does
//! not need.

use std::ops::Range;

use abi::descriptor::Category;

use crate::io::edit::input::{self, Invalid};
use crate::io::error::{Code, Error, Result};
use crate::io::unit::Unit;
use crate::scalar::Scalar;

#[derive(Default)]
enum Token {
    #[default]
    Null,
    /// In the current record.
    Plain(Range<usize>),
    /// The inside of a delimited string, in the current record.
    Quoted(Range<usize>),
    /// A delimited string that is not in one piece.
    Joined(Vec<u32>),
    Complex(Box<[Vec<u8>; 2]>),
}

#[derive(Default)]
pub struct Reader {
    /// Whether `!` starts a comment.
    in_namelist: bool,
    after_value: bool,
    after_slash: bool,
    token: Token,
    /// How many more items the token is for.
    pub repeats: u32,
    items: usize,
}

impl Reader {
    pub fn for_namelist() -> Reader {
        Reader { in_namelist: true, ..Reader::default() }
    }

    /// The characters that end a value, as bits. Unless it is text, so does the `$end` or `&end` of a namelist group.
    #[inline(always)]
    fn enders(&self, separator: u8, is_text: bool) -> u64 {
        const ALWAYS: u64 = 1 << b' ' | 1 << b'\t' | 1 << b'\r' | 1 << b'\n' | 1 << b'/';
        let group_end = if is_text { 0 } else { 1 << b'$' | 1 << b'&' };
        ALWAYS | 1 << separator | if self.in_namelist { 1 << b'!' | 1 << b';' | group_end } else { 0 }
    }

    pub fn ends_name(&self, byte: u8) -> bool {
        is_among(byte, self.enders(b',', true))
    }

    /// Moves to the next character that is not blank, in this record or a later one.
    #[inline(always)]
    pub fn skip_blanks(&self, unit: &mut Unit) -> Result<u8> {
        unit.begin_reading()?;
        loop {
            let rest = unit.record.rest();
            let text = input::skip_blanks(rest);
            match text.first() {
                Some(&byte) if byte != b'!' || !self.in_namelist => {
                    unit.record.position += rest.len() - text.len();
                    return Ok(byte);
                }
                _ => skip_line(unit)?,
            }
        }
    }

    /// Moves to where the next value starts, and returns its first character.
    #[inline(always)]
    pub fn find_value(&mut self, unit: &mut Unit) -> Result<u8> {
        let byte = self.skip_blanks(unit)?;
        if std::mem::take(&mut self.after_value)
            && (byte == unit.modes.separator() || (self.in_namelist && byte == b';'))
        {
            unit.record.position += 1;
            return self.skip_blanks(unit);
        }
        Ok(byte)
    }

    /// Prepares for a defined input procedure to read the next value, and says whether there is one.
    #[inline(always)]
    pub fn delegate(&mut self, unit: &mut Unit) -> Result<bool> {
        self.after_slash = self.after_slash || self.find_value(unit)? == b'/';
        self.after_value = true;
        Ok(!self.after_slash)
    }

    #[inline(never)]
    pub fn read(&mut self, unit: &mut Unit, item: Scalar) -> Result {
        self.items += 1;
        if self.repeats == 0 {
            if !self.delegate(unit)? {
                return Ok(());
            }
            let digits = unit.record.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
            let is_repeated = digits > 0 && unit.record.rest().get(digits) == Some(&b'*');
            self.repeats = if is_repeated { self.repeat_count(unit, digits)? } else { 1 };
            self.token = self.token(unit, item.ty.category, if is_repeated { 0 } else { digits })?;
        }
        self.repeats -= 1;
        self.assign(unit, item).or_else(|invalid| self.read_past_mark(unit, item, invalid))
    }

    /// The first item is read again if it was a byte-order mark that spoiled its value.
    #[cold]
    #[inline(never)]
    fn read_past_mark(&mut self, unit: &mut Unit, item: Scalar, invalid: Invalid) -> Result {
        let is_first =
            self.items == 1 && !self.in_namelist && matches!(self.token, Token::Plain(Range { start: 0, .. }));
        if !is_first || !unit.record.drop_byte_order_mark() {
            return Err(self.bad_value(invalid, item.ty.category));
        }
        (*self, unit.record.position) = (Reader::default(), 0);
        self.read(unit, item)
    }

    fn repeat_count(&self, unit: &mut Unit, digits: usize) -> Result<u32> {
        let count = input::integer_value(&unit.record.rest()[..digits], i32::MAX.into());
        unit.record.position += digits + 1;
        match count {
            Ok(0) => Err(self.error("Zero repeat count in item")),
            Ok(count) => Ok(count as u32),
            Err(_) => Err(self.error("Repeat count overflow in item")),
        }
    }

    /// It is known to start with this many digits.
    #[inline(always)]
    fn token(&self, unit: &mut Unit, category: Category, digits: usize) -> Result<Token> {
        let token = match (unit.record.rest().first(), category) {
            (Some(&quote @ (b'\'' | b'"')), Category::Character) => quoted(unit, quote)?,
            (Some(b'('), Category::Complex) => {
                Token::Complex(Box::new([self.part(unit, unit.modes.separator())?, self.part(unit, b')')?]))
            }
            _ => {
                let start = unit.record.position;
                unit.record.position += digits;
                unit.record.position += self.plain_length(unit, category == Category::Character);
                let range = start..unit.record.position;
                return Ok(if range.is_empty() { Token::Null } else { Token::Plain(range) });
            }
        };
        if self.plain_length(unit, false) == 0 { Ok(token) } else { Err(self.bad_value(Invalid::Syntax, category)) }
    }

    #[inline(always)]
    fn plain_length(&self, unit: &Unit, is_text: bool) -> usize {
        let (rest, enders) = (unit.record.rest(), self.enders(unit.modes.separator(), is_text));
        rest.iter().position(|&byte| is_among(byte, enders)).unwrap_or(rest.len())
    }

    /// A part of a complex value, from the character before it. After the second, the parenthesis is passed too.
    fn part(&self, unit: &mut Unit, closer: u8) -> Result<Vec<u8>> {
        unit.record.position += 1;
        self.skip_blanks(unit)?;
        let text = &unit.record.rest()[..self.plain_length(unit, false)];
        // A NaN may have parentheses of its own.
        let mut closers = text.iter().enumerate().filter(|&(_, &byte)| byte == b')').map(|(index, _)| index);
        let text = text[..closers.nth(usize::from(text.contains(&b'('))).unwrap_or(text.len())].to_vec();
        unit.record.position += text.len();
        if self.skip_blanks(unit)? != closer {
            return Err(self.bad_value(Invalid::Syntax, Category::Complex));
        }
        unit.record.position += usize::from(closer == b')');
        Ok(text)
    }

    #[inline(always)]
    fn assign(&self, unit: &Unit, item: Scalar) -> std::result::Result<(), Invalid> {
        let modes = crate::io::modes::Modes { scale: 0, ..unit.modes };
        match (&self.token, item.ty.category) {
            (Token::Null, _) => return Ok(()),
            (Token::Plain(range) | Token::Quoted(range), Category::Character) => {
                unit.record.copy_to(range.clone(), item)
            }
            (Token::Plain(range), Category::Integer) => input::integer(&unit.record.bytes[range.clone()], item)?,
            (Token::Plain(range), Category::Unsigned) => input::unsigned(&unit.record.bytes[range.clone()], item)?,
            (Token::Plain(range), Category::Real) => input::real(&unit.record.bytes[range.clone()], item, None, modes)?,
            (Token::Plain(range), Category::Logical) => input::logical(&unit.record.bytes[range.clone()], item)?,
            (Token::Joined(text), Category::Character) => item.set_characters(text.iter().copied()),
            (Token::Complex(texts), Category::Complex) => {
                texts.iter().zip(item.parts()).try_for_each(|(text, part)| input::real(text, part, None, modes))?;
            }
            _ => return Err(Invalid::Syntax),
        }
        crate::unset::note_set(item.bytes_mut());
        Ok(())
    }

    /// The number of characters in the latest value, if it was a delimited string.
    pub fn string_length(&self) -> usize {
        match &self.token {
            Token::Quoted(range) => range.len(),
            Token::Joined(text) => text.len(),
            Token::Null | Token::Plain(_) | Token::Complex(_) => 0,
        }
    }

    #[cold]
    fn bad_value(&self, invalid: Invalid, category: Category) -> Error {
        let item = self.items;
        Code::ReadValue.because(match (category, invalid) {
            (Category::Integer, Invalid::Overflow) => format!("Integer overflow while reading item {item}"),
            (Category::Unsigned, Invalid::Overflow) => {
                format!("Unsigned integer overflow while reading item {item} of list input")
            }
            (Category::Unsigned, Invalid::Negative) => {
                format!("Negative sign for unsigned integer in item {item} of list input")
            }
            (Category::Integer | Category::Unsigned, _) => format!("Bad integer for item {item} in list input"),
            (Category::Logical, _) => format!("Bad logical value while reading item {item}"),
            (Category::Real, _) => format!("Bad real number in item {item} of list input"),
            (Category::Complex, _) => format!("Bad complex value in item {item} of list input"),
            _ => format!("Invalid string input in item {item}"),
        })
    }

    fn error(&self, problem: &str) -> Error {
        Code::ReadValue.because(format!("{problem} {} of list input", self.items))
    }
}

#[inline(always)]
fn is_among(byte: u8, bits: u64) -> bool {
    (byte < 64) & (bits >> (byte & 63) & 1 != 0)
}

/// Passes blanks and a comment. A character variable may hold a whole file, newlines and all, as one record.
#[inline(never)]
fn skip_line(unit: &mut Unit) -> Result {
    let newline = if unit.is_internal() { memchr::memchr(b'\n', unit.record.rest()) } else { None };
    let Some(length) = newline else { return unit.read_record() };
    unit.record.position += length + 1;
    Ok(())
}

/// A delimited string, which may go on through several records.
fn quoted(unit: &mut Unit, quote: u8) -> Result<Token> {
    unit.record.position += 1;
    let (start, rest) = (unit.record.position, unit.record.rest());
    if let Some(length) = memchr::memchr(quote, rest)
        && rest.get(length + 1) != Some(&quote)
    {
        unit.record.position += length + 1;
        return Ok(Token::Quoted(start..start + length));
    }
    let mut text = Vec::new();
    loop {
        let record = &mut unit.record;
        match *record.rest() {
            [] => unit.read_record()?,
            [first, second, ..] if first == quote && second == quote => {
                text.push(quote.into());
                record.position += 2;
            }
            [first, ..] => {
                record.position += 1;
                if first == quote {
                    return Ok(Token::Joined(text));
                }
                text.push(record.character(record.position - 1));
            }
        }
    }
}
