//! List-directed output, in gfortran's layout.

use abi::descriptor::Category;

use crate::io::edit::output;
use crate::io::edit::real_output::{self, Natural};
use crate::io::environment;
use crate::io::error::Result;
use crate::io::modes::{Carriage, Delimiter};
use crate::io::unit::{Medium, Unit};
use crate::scalar::Scalar;

#[derive(Default)]
pub struct Writer {
    started: bool,
    after_bare_text: bool,
}

/// The width of a value that is not of character type.
pub fn width(item: Scalar) -> usize {
    match (item.ty.category, item.ty.size) {
        (Category::Real, _) => Natural::of(item.ty.kind).width,
        (Category::Complex, _) => 2 * Natural::of(item.ty.kind).width + 3,
        (Category::Logical, _) => 1,
        (_, 1) => 4,
        (_, 2) => 6,
        (_, 4) => 11,
        (_, 8) => 20,
        _ => 40,
    }
}

/// Whether output that does not fit the record can go on in another.
fn can_wrap(unit: &Unit) -> bool {
    unit.record.limit > 1 && !matches!(&unit.medium, Medium::Internal(internal) if !internal.is_array)
}

/// Starts another record if there is no room for `width` characters in this one.
#[inline]
pub fn make_room(unit: &mut Unit, width: usize) -> Result {
    if unit.record.position + width > unit.record.limit && unit.record.position > 0 && can_wrap(unit) {
        unit.write_next_record()?;
    }
    Ok(())
}

/// A value that is not of character type, in its full width or with no blanks.
#[inline]
pub fn value(unit: &mut Unit, item: Scalar, padded: bool) -> Result {
    match item.ty.category {
        Category::Real => real_output::listed(unit, item, padded, false),
        Category::Logical => output::logical(unit, item, 1),
        Category::Unsigned => output::unsigned(unit, item, if padded { width(item) } else { 0 }, 1),
        Category::Complex => complex(unit, item, padded),
        _ => output::integer(unit, item.integer(), if padded { width(item) } else { 0 }, 1),
    }
}

fn complex(unit: &mut Unit, item: Scalar, padded: bool) -> Result {
    let (start, [real, imaginary]) = (unit.record.position, item.parts());
    unit.put(b"(")?;
    real_output::listed(unit, real, false, true)?;
    unit.put(&[unit.modes.separator()])?;
    real_output::listed(unit, imaginary, false, true)?;
    unit.put(b")")?;
    if padded {
        let blanks = width(item) - (unit.record.position - start);
        unit.field(blanks)?;
        unit.record.bytes[start..unit.record.position].rotate_right(blanks);
    }
    Ok(())
}

pub fn characters(unit: &mut Unit, item: Scalar, delimiter: Option<u8>) -> Result {
    let Some(delimiter) = delimiter else { return bare_text(unit, item) };
    let put_delimiters =
        |unit: &mut Unit, count| make_room(unit, count).and_then(|()| unit.put(&[delimiter; 2][..count]));
    put_delimiters(unit, 1)?;
    let mut rest = item;
    while rest.length() > 0 {
        make_room(unit, 1)?;
        let room = unit.record.limit.saturating_sub(unit.record.position).clamp(1, rest.length());
        let plain = rest.substring(0, room).find(delimiter).unwrap_or(room);
        if plain == 0 {
            put_delimiters(unit, 2)?
        } else {
            unit.put_characters(rest.substring(0, plain))?
        }
        rest = rest.substring(plain.max(1), rest.length() - plain.max(1));
    }
    put_delimiters(unit, 1)
}

fn bare_text(unit: &mut Unit, mut text: Scalar) -> Result {
    loop {
        let room = unit.record.limit.saturating_sub(unit.record.position);
        if text.length() <= room || !can_wrap(unit) {
            return unit.put_characters(text);
        }
        unit.put_characters(text.substring(0, room))?;
        unit.write_next_record()?;
        unit.put(b" ")?;
        text = text.substring(room, text.length() - room);
    }
}

impl Writer {
    /// Writes what comes before a value.
    #[inline]
    pub fn separate(&mut self, unit: &mut Unit, width: usize, is_bare_text: bool) -> Result {
        let started = std::mem::replace(&mut self.started, true);
        if std::mem::replace(&mut self.after_bare_text, is_bare_text) && is_bare_text {
            return Ok(());
        }
        make_room(unit, width + 1)?;
        match environment().list_separator.as_slice() {
            _ if !started && unit.properties.carriage == Carriage::Fortran => Ok(()),
            separator if started && separator != b" " && unit.record.position > 0 => unit.put(separator),
            _ => unit.field(1).map(drop),
        }
    }

    #[inline(never)]
    pub fn write(&mut self, unit: &mut Unit, item: Scalar) -> Result {
        if item.ty.category == Category::Character {
            let delimiter = unit.modes.delimiter.and_then(Delimiter::character);
            self.separate(unit, item.length().min(1), delimiter.is_none())?;
            characters(unit, item, delimiter)
        } else {
            self.separate(unit, width(item), false)?;
            value(unit, item, true)
        }
    }
}
