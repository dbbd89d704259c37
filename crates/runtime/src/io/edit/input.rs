//! The values of input fields. A field has no blanks by the time that it gets here.

use abi::descriptor::Category;
use abi::format::Code;

use crate::io::modes::Modes;
use crate::real::{Class, DecimalBuilder, Real};
use crate::scalar::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub enum Invalid {
    Syntax,
    Overflow,
    /// A minus sign for an UNSIGNED.
    Negative,
}

type Result<T = ()> = std::result::Result<T, Invalid>;

/// Numbers are right-justified in wide fields, so it goes by the word as far as it can.
#[inline(always)]
pub fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let Some(word) = text.first_chunk() {
        let blanks = (u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
        text = &text[blanks..];
        if blanks < 8 {
            break;
        }
    }
    text.trim_ascii_start()
}

#[inline(always)]
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    let first = text.first().copied();
    let negative = first == Some(b'-');
    (negative, &text[usize::from(negative | (first == Some(b'+')))..])
}

#[inline(always)]
fn magnitude(digits: &[u8], radix: u32) -> Result<u128> {
    let digit = |byte: u8| char::from(byte).to_digit(radix).ok_or(Invalid::Syntax);
    match digits.len() {
        0 => Err(Invalid::Syntax),
        1..=16 => digits
            .iter()
            .try_fold(0, |value, &byte| Ok(value * u64::from(radix) + u64::from(digit(byte)?)))
            .map(u128::from),
        _ => digits.iter().try_fold(0u128, |value, &byte| {
            let digit = digit(byte)?.into();
            value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit)).ok_or(Invalid::Overflow)
        }),
    }
}

/// A signed value no greater than `huge`, and no less than its complement.
#[inline(always)]
pub fn integer_value(text: &[u8], huge: i128) -> Result<i128> {
    let (negative, digits) = split_sign(text);
    match magnitude(digits, 10)? {
        magnitude if magnitude > huge as u128 + u128::from(negative) => Err(Invalid::Overflow),
        magnitude => Ok(if negative { magnitude.wrapping_neg() } else { magnitude } as i128),
    }
}

pub fn integer(text: &[u8], item: Scalar) -> Result {
    integer_value(text, item.huge()).map(|value| item.set_integer(value))
}

pub fn unsigned(text: &[u8], item: Scalar) -> Result {
    let (negative, digits) = split_sign(text);
    match magnitude(digits, 10)? {
        _ if negative && crate::program::options().pedantic => return Err(Invalid::Negative),
        value if value > item.unsigned_huge() => return Err(Invalid::Overflow),
        value => item.set_integer(if negative { value.wrapping_neg() } else { value } as i128),
    }
    Ok(())
}

/// B, O or Z editing of an item of any type.
pub fn bits(text: &[u8], item: Scalar, code: Code) -> Result {
    let (negative, digits) = split_sign(text);
    let magnitude = magnitude(digits, 1 << super::bits_per_digit(code))?;
    let size = if item.ty.category == Category::Real { item.ty.kind.into() } else { item.ty.size.min(16) };
    if magnitude.leading_zeros() < 128 - 8 * size as u32 {
        return Err(Invalid::Overflow);
    }
    let value = if negative { magnitude.wrapping_neg() } else { magnitude };
    item.bytes_mut().fill(0);
    item.bytes_mut()[..size].copy_from_slice(&value.to_le_bytes()[..size]);
    Ok(())
}

pub fn logical(text: &[u8], item: Scalar) -> Result {
    match text.strip_prefix(b".").unwrap_or(text).first() {
        Some(b't' | b'T') => item.set_integer(1),
        Some(b'f' | b'F') => item.set_integer(0),
        _ => return Err(Invalid::Syntax),
    }
    Ok(())
}

/// Far beyond any kind's range, and far from overflowing.
const EXPONENT_LIMIT: u128 = 1 << 28;

/// A longer exponent in a fixed field is more likely the next field's digits.
const FIELD_EXPONENT_LIMIT: i64 = 9999;

fn exponent(text: &[u8]) -> Result<i64> {
    let (negative, digits) = split_sign(text);
    let magnitude = magnitude(digits, 10)?.min(EXPONENT_LIMIT) as i64;
    Ok(if negative { -magnitude } else { magnitude })
}

/// `implied` is the number of places when there is no point. It is none in list input, which also needs a digit.
#[inline]
pub fn real(text: &[u8], item: Scalar, implied: Option<u32>, modes: Modes) -> Result {
    let (negative, text) = split_sign(text);
    let mut number = DecimalBuilder::default();
    let whole = number.push_digits(text);
    let has_point = text.get(whole) == Some(&modes.point());
    let fraction = if has_point { number.push_digits(&text[whole + 1..]) } else { 0 };
    let power = match &text[whole + usize::from(has_point) + fraction..] {
        _ if whole + fraction == 0 && implied.is_none() => None,
        [] => Some(-i64::from(modes.scale)),
        [b'e' | b'E' | b'd' | b'D' | b'q' | b'Q'] if crate::program::options().dec => Some(0),
        [b'e' | b'E' | b'd' | b'D' | b'q' | b'Q', rest @ ..] | rest @ [b'+' | b'-', ..] => {
            Some(exponent(rest)?).filter(|power| implied.is_none() || power.abs() <= FIELD_EXPONENT_LIMIT)
        }
        _ => None,
    };
    let places = if has_point { fraction as i64 } else { implied.unwrap_or(0).into() };
    let value = match power {
        Some(power) => number.finish(negative, power - places, item.ty.kind, modes.round),
        None => unusual(text, negative, modes)?,
    };
    value.store(item, modes.round);
    Ok(())
}

/// An infinity, a NaN, or a hexadecimal significand.
#[cold]
fn unusual(text: &[u8], negative: bool, modes: Modes) -> Result<Real> {
    match text.to_ascii_lowercase().as_slice() {
        b"inf" | b"infinity" => Ok(Real::special(Class::Infinite, negative)),
        b"nan" => Ok(Real::special(Class::NotANumber, negative)),
        [b'n', b'a', b'n', b'(', inside @ .., b')'] if !inside.contains(&b')') => {
            Ok(Real::special(Class::NotANumber, negative))
        }
        [b'0', b'x', rest @ ..] => {
            let letter =
                rest.iter().position(|&byte| byte == b'p').filter(|&index| index > 0).ok_or(Invalid::Syntax)?;
            let (mut mantissa, mut power, mut after_point) = (0u128, exponent(&rest[letter + 1..])? as i32, false);
            for &byte in &rest[..letter] {
                if byte == modes.point() && !std::mem::replace(&mut after_point, true) {
                    continue;
                }
                let digit = magnitude(&[byte], 16)?;
                let full = mantissa >> 124 != 0;
                mantissa = if full { mantissa | u128::from(digit != 0) } else { mantissa << 4 | digit };
                power += 4 * (i32::from(full) - i32::from(after_point));
            }
            Ok(Real::finite(negative, mantissa, power))
        }
        _ => Err(Invalid::Syntax),
    }
}
