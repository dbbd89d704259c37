//! Output of integers, bits, logicals and characters.

use abi::descriptor::Category;
use abi::format::Code;
use smallvec::SmallVec;

use crate::io::error::Result;
use crate::io::unit::Unit;
use crate::real::write_digits;
use crate::scalar::{Scalar, copy_short};

/// Right-justifies a sign and at least `least` digits. A width of 0 is the smallest that will do.
#[inline(always)]
fn number(unit: &mut Unit, sign: Option<u8>, digits: &[u8], width: usize, least: usize) -> Result {
    let count = digits.len().max(least);
    let sign = sign.filter(|_| count > 0);
    let length = count + usize::from(sign.is_some());
    let field = unit.field(if width == 0 { length.max(1) } else { width })?;
    let Some(start) = field.len().checked_sub(length) else {
        field.fill(b'*');
        return Ok(());
    };
    let (head, tail) = field.split_at_mut(field.len() - digits.len());
    copy_short(tail, digits);
    if count > digits.len() {
        head[start..].fill(b'0');
    }
    if let Some(sign) = sign {
        field[start] = sign;
    }
    Ok(())
}

#[inline]
pub fn integer(unit: &mut Unit, value: i128, width: usize, least: usize) -> Result {
    let sign = unit.modes.sign_of(value < 0);
    let Ok(magnitude) = value.unsigned_abs().try_into() else {
        return number(unit, sign, value.unsigned_abs().to_string().as_bytes(), width, least);
    };
    let mut digits = [0; 24];
    let count = write_digits(magnitude, &mut digits);
    number(unit, sign, &digits[digits.len() - count..], width, least)
}

pub fn unsigned(unit: &mut Unit, item: Scalar, width: usize, least: usize) -> Result {
    let digits = item.unsigned().to_string();
    number(unit, unit.modes.sign_of(false), digits.trim_start_matches('0').as_bytes(), width, least)
}

/// B, O or Z editing of an item of any type.
pub fn bits(unit: &mut Unit, item: Scalar, code: Code, width: usize, least: usize) -> Result {
    let size = if item.ty.category == Category::Real { item.ty.kind.into() } else { item.ty.size };
    let (bytes, step) = (&item.bytes()[..size], super::bits_per_digit(code));
    let byte = |index: usize| usize::from(bytes.get(index).copied().unwrap_or(0));
    let digit = |low: usize| (byte(low / 8) | byte(low / 8 + 1) << 8) >> (low % 8) & ((1 << step) - 1);
    let digits = (0..(8 * size).div_ceil(step)).rev().map(|index| digit(index * step)).skip_while(|&digit| digit == 0);
    let digits: SmallVec<[u8; 64]> = digits.map(|digit| b"0123456789ABCDEF"[digit]).collect();
    number(unit, None, &digits, width, least)
}

pub fn logical(unit: &mut Unit, item: Scalar, width: usize) -> Result {
    number(unit, None, if item.integer() != 0 { b"T" } else { b"F" }, width, 1)
}

pub fn characters(unit: &mut Unit, item: Scalar, width: Option<usize>) -> Result {
    let width = width.unwrap_or(item.length());
    if width > item.length() {
        unit.field(width - item.length())?;
    }
    unit.put_characters(item.substring(0, width.min(item.length())))
}
