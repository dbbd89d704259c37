//! Format control (F2023 13.4).

use std::ops::Range;
use std::rc::Rc;

use abi::descriptor::Category;
use abi::format::{self, Code, Edit, Format, Item, UNLIMITED};
use abi::options::Options;
use smallvec::SmallVec;

use super::edit::input::{self, Invalid};
use super::edit::{output, real_output};
use super::error::{self, Error, Result};
use super::modes::{Answer, Blank, Decimal};
use super::record::{BYTE_ORDER_MARK, State};
use super::unit::Unit;
use crate::scalar::Scalar;
use crate::{program, strings};

/// Parsed formats, found by the address of their text and checked against it.
#[derive(Default)]
pub struct FormatCache([Option<(Vec<u8>, Rc<Format>)>; 31]);

impl FormatCache {
    #[inline]
    pub fn parse(&mut self, text: &[u8]) -> Result<Rc<Format>> {
        let entry = &mut self.0[text.as_ptr().addr() % self.0.len()];
        if let Some((known, format)) = entry
            && text.starts_with(known)
        {
            return Ok(format.clone());
        }
        let options = program::options();
        let parse = if options.dec || options.legacy { format::parse_with_default_widths } else { format::parse };
        let format = Rc::new(parse(text).map_err(|problem| {
            let text = String::from_utf8_lossy(strings::trim(text));
            let element = text.get(problem.offset..=problem.offset).unwrap_or_default();
            let message = problem.message.replace("element", &format!("element '{element}'"));
            error::Code::Format.because(format!("{message}\n{text}\n{}^", " ".repeat(problem.offset)))
        })?);
        if options.pedantic {
            check_widths(&format, options.standard)?;
        }
        *entry = Some((text[..format.end].to_vec(), format.clone()));
        Ok(format)
    }
}

/// G0 came with Fortran 2008, and a zero width for the exponent forms with Fortran 2018.
fn check_widths(format: &Format, standard: u16) -> Result {
    let since = |item: &Item| match item {
        Item::Data { edit: Edit { width: Some(0), code: Code::G, .. }, .. } => 2008,
        Item::Data { edit: Edit { width: Some(0), code: Code::D | Code::E | Code::EN | Code::ES, .. }, .. } => 2018,
        _ => 0,
    };
    error::Code::Format.unless(format.items.iter().all(|item| since(item) <= standard), ZERO_WIDTH)
}

pub struct Formatted {
    format: Rc<Format>,
    index: usize,
    /// How often the descriptor at `index` has been used.
    uses: u32,
    /// For each open group: its first item, and how many more times it is to be done.
    groups: SmallVec<[(u32, u32); 4]>,
    /// Whether an unlimited group has gone round since the last data edit descriptor.
    idle: bool,
    reading: bool,
    pub advancing: bool,
    items: usize,
}

impl Formatted {
    pub fn new(format: Rc<Format>, reading: bool, advancing: bool) -> Formatted {
        let groups = SmallVec::new();
        Formatted { format, index: 0, uses: 0, groups, idle: false, reading, advancing, items: 0 }
    }

    /// Does control items up to the next data edit descriptor, which it returns. With no item to transfer, a colon or
    /// the end of the format stops it too.
    #[inline(always)]
    fn next(&mut self, unit: &mut Unit, has_item: bool) -> Result<Option<&Item>> {
        loop {
            match self.format.items.get(self.index) {
                Some(&(Item::Data { repeat, .. } | Item::Derived { repeat, .. })) => {
                    let index = self.index;
                    (self.uses, self.idle) = (self.uses + 1, false);
                    if self.uses == repeat {
                        (self.index, self.uses) = (self.index + 1, 0);
                    }
                    return Ok(Some(&self.format.items[index]));
                }
                None | Some(Item::Colon) if !has_item => return Ok(None),
                None => {
                    error::Code::Format.unless(self.format.reversion_has_data, EXHAUSTED)?;
                    self.index = self.format.reversion;
                    if self.reading || !unit.record.is_prompt {
                        self.next_record(unit)?;
                    }
                }
                Some(&item) => {
                    self.index += 1;
                    self.control(unit, item)?;
                }
            }
        }
    }

    fn next_record(&self, unit: &mut Unit) -> Result {
        if self.reading {
            unit.end_reading().map(|()| unit.record.reset(State::Between))
        } else {
            unit.write_next_record()
        }
    }

    fn control(&mut self, unit: &mut Unit, item: Item) -> Result {
        if self.reading && matches!(item, Item::Tab(_) | Item::Left(_) | Item::Right(_) | Item::Literal(_)) {
            unit.begin_reading()?;
        }
        let (record, modes) = (&mut unit.record, &mut unit.modes);
        match item {
            Item::Data { .. } | Item::Derived { .. } | Item::Colon => {}
            Item::Group { repeat } => self.groups.push((self.index as u32, repeat)),
            Item::EndGroup => match self.groups.pop().expect("groups nest") {
                (_, 1) => {}
                (_, UNLIMITED) if std::mem::replace(&mut self.idle, true) => {
                    return Err(error::Code::Format.because(EXHAUSTED));
                }
                (start, left) => {
                    self.index = start as usize;
                    self.groups.push((start, if left == UNLIMITED { left } else { left - 1 }));
                }
            },
            Item::Literal(_) if self.reading => {
                return Err(error::Code::Format.because("Constant string in input format"));
            }
            Item::Literal(text) => unit.put(text.of(&self.format.text))?,
            Item::Tab(column) => record.position = record.left + column as usize - 1,
            Item::Left(count) => record.position = record.position.saturating_sub(count as usize).max(record.left),
            Item::Right(count) => record.position += count as usize,
            Item::NextRecord(count) => (0..count).try_for_each(|_| self.next_record(unit))?,
            Item::NoAdvance => (self.advancing, record.is_prompt) = (self.advancing && self.reading, true),
            Item::Scale(scale) => modes.scale = scale,
            Item::Sign(sign) => modes.sign = sign,
            Item::BlankZero(zero) => modes.blank = if zero { Blank::Zero } else { Blank::Null },
            Item::Round(round) => modes.round = round,
            Item::DecimalComma(comma) => modes.decimal = if comma { Decimal::Comma } else { Decimal::Point },
            Item::LeadingZero(zero) => modes.leading_zero = zero,
        }
        Ok(())
    }

    pub fn finish(&mut self, unit: &mut Unit) -> Result {
        self.next(unit, false).map(drop)
    }

    /// The `iotype` and `v_list` arguments of a defined input/output procedure.
    pub fn next_derived(&mut self, unit: &mut Unit) -> Result<(Vec<u8>, Vec<i32>)> {
        self.items += 1;
        let Some(&Item::Derived { name, values, .. }) = self.next(unit, true)? else {
            return Err(self.mismatch("an intrinsic type", Category::Struct));
        };
        Ok(([b"DT", name.of(&self.format.text)].concat(), values.of(&self.format.values).to_vec()))
    }

    #[inline(always)]
    pub fn transfer(&mut self, unit: &mut Unit, item: Scalar) -> Result {
        self.items += 1;
        if item.ty.category == Category::Complex {
            item.parts().into_iter().try_for_each(|part| self.transfer_field(unit, part))
        } else {
            self.transfer_field(unit, item)
        }
    }

    fn transfer_field(&mut self, unit: &mut Unit, item: Scalar) -> Result {
        let category = item.ty.category;
        let Some(&Item::Data { mut edit, .. }) = self.next(unit, true)? else {
            return Err(error::Code::Format.because(format!(
                "Missing DTIO procedure or intrinsic type passed for item {} in formatted transfer",
                self.items
            )));
        };
        match (edit.code, category) {
            (Code::G, Category::Integer | Category::Unsigned) => edit = Edit { code: Code::I, digits: None, ..edit },
            (Code::G, Category::Logical) => edit.code = Code::L,
            (Code::G, Category::Character) => {
                edit = Edit { code: Code::A, width: edit.width.filter(|&width| width > 0), ..edit }
            }
            (Code::I | Code::B | Code::O | Code::Z, Category::Integer | Category::Unsigned)
            | (Code::L, Category::Logical)
            | (Code::A, _) => {}
            (Code::B | Code::O | Code::Z, Category::Real) if program::options().standard >= 2008 => {}
            (Code::B | Code::O | Code::Z, _) if program::options().standard == Options::EXTENDED => {}
            (Code::B | Code::O | Code::Z, Category::Character | Category::Logical) => {
                return Err(self.mismatch("numeric type", category));
            }
            (Code::AT, Category::Character) if !self.reading => {}
            (Code::AT, _) => return Err(self.mismatch("CHARACTER output", category)),
            (Code::I | Code::B | Code::O | Code::Z, _) => return Err(self.mismatch("INTEGER", category)),
            (Code::L, _) => return Err(self.mismatch("LOGICAL", category)),
            (_, Category::Real) => {}
            _ => return Err(self.mismatch("REAL", category)),
        }
        if self.reading { self.read(unit, item, edit) } else { write(unit, item, edit) }
    }

    #[cold]
    fn mismatch(&self, expected: &str, found: Category) -> Error {
        let found =
            if found == Category::Struct { "DERIVED".into() } else { format!("{found:?}").to_ascii_uppercase() };
        error::Code::Format
            .because(format!("Expected {expected} for item {} in formatted transfer, got {found}", self.items))
    }

    #[inline(always)]
    fn read(&mut self, unit: &mut Unit, item: Scalar, edit: Edit) -> Result {
        error::Code::Format.unless(edit.width != Some(0), ZERO_WIDTH)?;
        let width = width(item, edit);
        let (field, short) = self.take_field(unit, width, edit.code != Code::A)?;
        if edit.code == Code::A {
            let skipped = width.saturating_sub(item.length()).min(field.len());
            unit.record.copy_to(field.start + skipped..field.end, item);
        } else if let Err(error) =
            read_value(unit, field.clone(), if short { width - field.len() } else { 0 }, item, edit)
        {
            return self.read_past_mark(unit, field, item, edit, error);
        }
        if short && !self.advancing { Err(error::end_of_record()) } else { Ok(()) }
    }

    /// The first item is read again if it was a byte-order mark that spoiled its field.
    #[cold]
    #[inline(never)]
    fn read_past_mark(
        &mut self,
        unit: &mut Unit,
        field: Range<usize>,
        item: Scalar,
        edit: Edit,
        error: Error,
    ) -> Result {
        if self.items > 1 || field.start >= BYTE_ORDER_MARK.len() || !unit.record.drop_byte_order_mark() {
            return Err(error);
        }
        unit.record.position = field.start;
        unit.record.characters_read -= field.len();
        self.read(unit, item, edit)
    }

    /// The characters of the next field, and whether the record ended within it.
    #[inline(always)]
    fn take_field(&self, unit: &mut Unit, width: usize, separable: bool) -> Result<(Range<usize>, bool)> {
        unit.begin_reading()?;
        let separable = separable && (!unit.is_internal() || program::options().legacy);
        let record = &mut unit.record;
        let start = record.position.min(record.bytes.len());
        let text = &record.bytes[start..record.bytes.len().min(start + width)];
        // A separator ends a numeric field early, as in most compilers.
        if separable && let Some(length) = memchr::memchr(unit.modes.separator(), text) {
            record.position += length + 1;
            record.characters_read += length;
            return Ok((start..start + length, false));
        }
        let length = text.len();
        record.position += width;
        record.characters_read += length;
        if length == 0
            && width > 0
            && !self.advancing
            && matches!(record.state, State::Reading { terminated: false, .. })
        {
            return Err(unit.reach_end());
        }
        if length < width && unit.modes.pad == Answer::No {
            return Err(if record.bytes.is_empty() && unit.is_internal() {
                error::end_of_file()
            } else {
                error::end_of_record()
            });
        }
        Ok((start..start + length, length < width))
    }
}

const ZERO_WIDTH: &str = "Zero width in format descriptor";
const EXHAUSTED: &str = "Insufficient data descriptors in format after reversion";

/// Where a number has none, DEC's default.
#[inline(always)]
fn width(item: Scalar, edit: Edit) -> usize {
    match (edit.width, edit.code, item.ty.category, item.ty.size) {
        (Some(width), ..) => width as usize,
        (_, Code::A, ..) => item.length(),
        (_, Code::L, ..) => 2,
        (_, _, Category::Real, size) => [15, 25, 42][size / 8],
        (.., ..=2) => 7,
        (.., 4) => 12,
        (.., 8) => 23,
        _ => 44,
    }
}

#[inline(always)]
fn write(unit: &mut Unit, item: Scalar, edit: Edit) -> Result {
    let least = edit.digits.unwrap_or(1) as usize;
    match edit.code {
        Code::I if item.ty.category == Category::Unsigned => output::unsigned(unit, item, width(item, edit), least),
        Code::I => output::integer(unit, item.integer(), width(item, edit), least),
        Code::B | Code::O | Code::Z => output::bits(unit, item, edit.code, width(item, edit), least),
        Code::L => output::logical(unit, item, edit.width.unwrap_or(1) as usize),
        Code::A => output::characters(unit, item, edit.width.map(|width| width as usize)),
        Code::AT => {
            let length = item.characters().rposition(|code| code != b' '.into()).map_or(0, |last| last + 1);
            output::characters(unit, item, Some(length))
        }
        Code::F | Code::E | Code::EN | Code::ES | Code::EX | Code::D | Code::G => real_output::real(unit, item, edit),
    }
}

/// `padding` counts the blanks that stand in for what the record lacks.
#[inline(always)]
fn read_value(unit: &Unit, field: Range<usize>, padding: usize, item: Scalar, edit: Edit) -> Result {
    let convert = |text: &[u8]| match edit.code {
        Code::L => input::logical(text, item),
        _ if text.is_empty() => {
            item.bytes_mut().fill(0);
            Ok(())
        }
        Code::I if item.ty.category == Category::Unsigned => input::unsigned(text, item),
        Code::I => input::integer(text, item),
        Code::B | Code::O | Code::Z => input::bits(text, item, edit.code),
        _ => input::real(text, item, edit.digits.or(Some(0)), unit.modes),
    };
    let text = input::skip_blanks(&unit.record.bytes[field]);
    let text = if unit.modes.blank == Blank::Null { text.trim_ascii_end() } else { text };
    // Few fields have blanks within them, so try without looking for them.
    let pads_with_zeros = padding > 0 && unit.modes.blank == Blank::Zero && item.ty.category == Category::Integer;
    if !pads_with_zeros && convert(text).is_ok() {
        return Ok(());
    }
    // To ignore it like a blank would join the digits of two columns.
    let has_tab = text.trim_ascii_end().contains(&b'\t');
    error::Code::ReadValue.unless(!has_tab, "A tab lies within a field of fixed width")?;
    let zeros = unit.modes.blank == Blank::Zero && !text.iter().any(|byte| b"nN".contains(byte));
    let replace = |&byte: &u8| if byte == b' ' || byte == b'\t' { zeros.then_some(b'0') } else { Some(byte) };
    let padding = std::iter::repeat_n(b'0', if pads_with_zeros { padding } else { 0 });
    let converted = convert(&text.iter().filter_map(replace).chain(padding).collect::<Vec<_>>());
    converted.map_err(|invalid| match (invalid, edit.code) {
        (_, Code::L) => error::Code::ReadValue.because("Bad value during logical read"),
        (Invalid::Negative, _) => error::Code::ReadValue.because("Negative sign for unsigned integer read"),
        (Invalid::Overflow, _) if item.ty.category == Category::Unsigned => {
            error::Code::ReadOverflow.because("Value overflowed during unsigned integer read")
        }
        (Invalid::Syntax, Code::I | Code::B | Code::O | Code::Z) => {
            error::Code::ReadValue.because("Bad value during integer read")
        }
        (Invalid::Overflow, Code::I | Code::B | Code::O | Code::Z) => {
            error::Code::ReadOverflow.because("Value overflowed during integer read")
        }
        _ => error::Code::ReadValue.because("Bad value during floating point read"),
    })
}
