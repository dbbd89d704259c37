//! Output of reals (F2023 13.7.2.3 and 13.7.5.2).

use abi::format::{Code, Edit, LeadingZero, Sign};

use crate::io::error::{self, Result};
use crate::io::modes::Modes;
use crate::io::unit::Unit;
use crate::program;
use crate::real::{Class, Decimal, Precision, Real, Tail};
use crate::scalar::{Scalar, copy_short};

/// How list-directed output and G0 write a kind: with enough digits to read back the same value.
#[derive(Clone, Copy)]
pub struct Natural {
    pub width: usize,
    digits: i32,
    exponent_digits: u32,
}

impl Natural {
    pub fn of(kind: u8) -> Natural {
        let (width, digits, exponent_digits) = match kind {
            4 => (16, 9, 2),
            8 => (25, 17, 3),
            10 => (30, 21, 4),
            _ => (45, 36, 4),
        };
        Natural { width, digits, exponent_digits }
    }
}

#[derive(Clone, Copy)]
struct Exponent {
    letter: Option<u8>,
    value: i32,
    digits: usize,
}

impl Exponent {
    /// F2023 table 13.1.
    fn new(letter: u8, value: i32, digits: Option<u32>) -> Exponent {
        let needed = Exponent::needed(value);
        let (letter, digits) = match digits {
            Some(0) => (Some(letter), needed),
            Some(digits) => (Some(letter), digits as usize),
            None if needed <= 2 => (Some(letter), 2),
            None => (None, 3),
        };
        Exponent { letter, value, digits }
    }

    fn needed(value: i32) -> usize {
        value.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1
    }

    fn length(self) -> usize {
        usize::from(self.letter.is_some()) + 1 + self.digits
    }

    fn write(self, field: &mut [u8]) {
        let (head, digits) = field.split_at_mut(field.len() - self.digits);
        head[0] = self.letter.unwrap_or(0);
        head[head.len() - 1] = if self.value < 0 { b'-' } else { b'+' };
        digits.iter_mut().rev().fold(self.value.unsigned_abs(), |value, digit| {
            *digit = b'0' + (value % 10) as u8;
            value / 10
        });
    }
}

/// A finite value, rounded and ready to be placed in a field.
struct Number {
    negative: bool,
    decimal: Decimal,
    /// How many of the digits come before the point. If negative, zeros come after it first.
    point: i32,
    places: usize,
    exponent: Option<Exponent>,
    /// The blanks with which G editing replaces an exponent.
    trailing: usize,
    /// Whether a field of any width has a zero before the point.
    prefers_zero: bool,
}

impl Number {
    #[inline(always)]
    fn new(value: Real, decimal: Decimal, point: i32, places: i32) -> Number {
        let negative = value.negative && (!decimal.digits().is_empty() || program::options().sign_zero);
        Number { negative, decimal, point, places: places as usize, exponent: None, trailing: 0, prefers_zero: true }
    }

    #[inline(always)]
    fn fixed(value: Real, places: i32, modes: Modes) -> Number {
        let decimal = Decimal::new(value, Precision::Places(places.saturating_add(modes.scale)), modes.round);
        let point = if decimal.digits().is_empty() { 0 } else { decimal.exponent.saturating_add(modes.scale) };
        Number { prefers_zero: false, ..Number::new(value, decimal, point, places) }
    }

    /// With `point` digits before the point, and an exponent to match.
    #[inline(always)]
    fn scientific(value: Real, decimal: Decimal, point: i32, places: i32, edit: Edit) -> Number {
        let power = if decimal.digits().is_empty() { 0 } else { decimal.exponent - point };
        let letter = if edit.code == Code::D { b'D' } else { b'E' };
        let exponent = Some(Exponent::new(letter, power, edit.exponent));
        Number { exponent, ..Number::new(value, decimal, point, places) }
    }

    /// E and D editing under a scale factor.
    #[inline(always)]
    fn scaled(value: Real, digits: i32, edit: Edit, modes: Modes) -> Result<Number> {
        let scale = modes.scale;
        error::Code::Format
            .unless(digits > 0 || scale != 0, "Precision not greater than zero in format specifier 'E' or 'D'")?;
        error::Code::Format.unless(
            -digits < scale && scale - 2 < digits,
            "Scale factor out of range in format specifier 'E' or 'D'",
        )?;
        let significant = digits.saturating_add(scale.min(1));
        let decimal = Decimal::new(value, Precision::Significant(significant), modes.round);
        Ok(Number::scientific(value, decimal, scale, significant - scale, edit))
    }

    fn engineering(value: Real, digits: i32, edit: Edit, modes: Modes) -> Number {
        let point = |decimal: &Decimal| if value.mantissa == 0 { 1 } else { (decimal.exponent - 1).rem_euclid(3) + 1 };
        let unrounded = Decimal::new(value, Precision::Significant(1), abi::format::Round::Zero);
        let decimal =
            Decimal::new(value, Precision::Significant(digits.saturating_add(point(&unrounded))), modes.round);
        let point = point(&decimal);
        Number::scientific(value, decimal, point, digits, edit)
    }

    /// G editing: fixed if `digits` significant digits can show the magnitude. Otherwise, with `shown` digits.
    #[inline(always)]
    fn general(value: Real, digits: i32, shown: i32, edit: Edit, modes: Modes) -> Result<Number> {
        if digits == 0 {
            return Number::scaled(value, shown, edit, modes);
        }
        let decimal = Decimal::new(value, Precision::Significant(digits), modes.round);
        let point = decimal.exponent;
        if (0..=digits).contains(&point) {
            let trailing =
                if edit.width == Some(0) { 0 } else { edit.exponent.filter(|&e| e > 0).map_or(4, |e| e as usize + 2) };
            let places = digits - point - i32::from(value.mantissa == 0);
            Ok(Number { trailing, ..Number::new(value, decimal, point, places) })
        } else if modes.scale == 1 && shown + 1 == digits {
            Ok(Number::scientific(value, decimal, 1, shown, edit))
        } else {
            Number::scaled(value, shown, edit, modes)
        }
    }

    /// Without a zero before the point that could be left out.
    #[inline(always)]
    fn least_length(&self, modes: Modes) -> usize {
        let sign = usize::from(modes.sign_of(self.negative).is_some());
        sign + self.point.max(0) as usize + 1 + self.places + self.exponent.map_or(0, Exponent::length) + self.trailing
    }

    #[inline(always)]
    fn has_leading_zero(&self, width: usize, modes: Modes) -> bool {
        self.point <= 0
            && match modes.leading_zero {
                _ if self.places == 0 => true,
                LeadingZero::Print => true,
                LeadingZero::Suppress => false,
                LeadingZero::Processor if width == 0 => self.prefers_zero,
                LeadingZero::Processor => self.least_length(modes) < width,
            }
    }

    fn write(&self, unit: &mut Unit, width: usize) -> Result {
        let modes = unit.modes;
        let zero = self.has_leading_zero(width, modes);
        let length = self.least_length(modes) + usize::from(zero);
        let field = unit.field(if width == 0 { length } else { width })?;
        if length > field.len()
            || self.exponent.is_some_and(|exponent| Exponent::needed(exponent.value) > exponent.digits)
        {
            field.fill(b'*');
            return Ok(());
        }
        let start = field.len() - length;
        let mut rest = &mut field[start..];
        let mut take = |count: usize| rest.split_off_mut(..count).expect("the length counts every part");
        if let Some(sign) = modes.sign_of(self.negative) {
            take(1)[0] = sign;
        }
        if zero {
            take(1)[0] = b'0';
        }
        let (digits, before) = (self.decimal.digits(), self.point.max(0) as usize);
        copy_digits(take(before), digits);
        take(1)[0] = modes.point();
        let zeros = (self.point.min(0).unsigned_abs() as usize).min(self.places);
        copy_digits(take(zeros), &[]);
        copy_digits(take(self.places - zeros), digits.get(before..).unwrap_or_default());
        if let Some(exponent) = self.exponent {
            exponent.write(take(exponent.length()));
        }
        Ok(())
    }
}

/// Zeros make up for digits that are lacking.
#[inline(always)]
fn copy_digits(field: &mut [u8], digits: &[u8]) {
    match (field, digits) {
        ([], _) => {}
        ([only], [first, ..]) => *only = *first,
        (field, _) if field.len() <= digits.len() => copy_short(field, &digits[..field.len()]),
        (field, _) => {
            field[..digits.len()].copy_from_slice(digits);
            field[digits.len()..].fill(b'0');
        }
    }
}

fn justify(unit: &mut Unit, text: &[u8], width: usize) -> Result {
    let field = unit.field(if width == 0 { text.len() } else { width })?;
    match field.len().checked_sub(text.len()) {
        Some(start) => field[start..].copy_from_slice(text),
        None => field.fill(b'*'),
    }
    Ok(())
}

#[cold]
fn special(unit: &mut Unit, value: Real, width: usize) -> Result {
    let text = match (value.class, value.negative, unit.modes.sign == Sign::Plus && width != 3) {
        (Class::NotANumber, ..) => "NaN",
        (_, true, _) => ["-Inf", "-Infinity"][usize::from(width > 8)],
        (_, _, true) => ["+Inf", "+Infinity"][usize::from(width > 8)],
        _ => ["Inf", "Infinity"][usize::from(width >= 8)],
    };
    justify(unit, text.as_bytes(), width)
}

/// EX editing. The digit before the point is 1, unless the value is zero.
#[cold]
fn hexadecimal(unit: &mut Unit, value: Real, edit: Edit, width: usize) -> Result {
    const HELD: usize = 30;
    let zeros = value.mantissa.leading_zeros();
    let (mut mantissa, mut power) = match value.mantissa {
        0 => (0, 0),
        _ => (value.mantissa << zeros >> (127 - 4 * HELD), value.exponent + 127 - zeros as i32),
    };
    let exact = HELD.saturating_sub(mantissa.trailing_zeros() as usize / 4);
    let places = edit.digits.filter(|&digits| digits > 0).map_or(exact, |digits| digits as usize);
    if places < HELD {
        let discarded = 4 * (HELD - places) as u32;
        let (kept, tail) = Tail::split(mantissa, discarded);
        mantissa = (kept + u128::from(tail.rounds_up(unit.modes.round, value.negative, kept & 1 != 0))) << discarded;
    }
    if mantissa >> (4 * HELD) > 1 {
        (mantissa, power) = (mantissa >> 1, power + 1);
    }
    let digits = format!("{mantissa:031X}").into_bytes();
    let exponent = Exponent::new(b'P', power, edit.exponent.or(Some(0)));
    let mut text: Vec<_> =
        unit.modes.sign_of(value.negative).into_iter().chain([b'0', b'X', digits[0], unit.modes.point()]).collect();
    let start = text.len();
    text.resize(start + places + exponent.length(), b'*');
    copy_digits(&mut text[start..start + places], &digits[1..]);
    exponent.write(&mut text[start + places..]);
    if Exponent::needed(power) > exponent.digits {
        text = vec![b'*'; width.max(text.len())];
    }
    justify(unit, &text, width)
}

pub fn real(unit: &mut Unit, item: Scalar, mut edit: Edit) -> Result {
    let (value, modes, natural) = (Real::load(item), unit.modes, Natural::of(item.ty.kind));
    if edit.width.is_none() {
        // DEC's defaults.
        let (width, digits) = match item.ty.kind {
            4 => (15, 7),
            8 => (25, 16),
            _ => (42, 33),
        };
        (edit.width, edit.digits) = (Some(width), Some(digits));
    }
    let (width, digits) = (edit.width.unwrap_or(0) as usize, edit.digits.unwrap_or(0) as i32);
    if value.class != Class::Finite {
        return special(unit, value, width);
    }
    if width == 0 && edit.code != Code::EX {
        edit.exponent = edit.exponent.or(Some(natural.exponent_digits));
    }
    let number = match edit.code {
        Code::F => Number::fixed(value, digits, modes),
        Code::ES => {
            let decimal = Decimal::new(value, Precision::Significant(digits.saturating_add(1)), modes.round);
            Number::scientific(value, decimal, 1, digits, edit)
        }
        Code::EN => Number::engineering(value, digits, edit, modes),
        Code::EX => return hexadecimal(unit, value, edit, width),
        Code::G if width == 0 && digits == 0 => {
            let shown = natural.digits - i32::from(modes.scale > 0);
            Number::general(value, natural.digits, shown, edit, modes)?
        }
        Code::G => Number::general(value, digits, digits, edit, modes)?,
        _ => Number::scaled(value, digits, edit, modes)?,
    };
    number.write(unit, width)
}

/// List-directed output, in the kind's natural width or in the least.
pub fn listed(unit: &mut Unit, item: Scalar, padded: bool, is_part: bool) -> Result {
    let (value, natural) = (Real::load(item), Natural::of(item.ty.kind));
    let width = if padded { natural.width } else { 0 };
    if value.class != Class::Finite {
        return special(unit, value, width);
    }
    let edit = Edit { code: Code::G, width: Some(width as u32), digits: None, exponent: Some(natural.exponent_digits) };
    // With an exponent, gfortran gives a part of a complex value one more digit.
    let shown = natural.digits - i32::from(!is_part);
    Number::general(value, natural.digits, shown, edit, Modes { scale: 1, ..unit.modes })?.write(unit, width)
}
