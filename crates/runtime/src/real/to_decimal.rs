//! Binary to decimal.

use abi::format::Round;
use num_bigint::BigUint;

use super::powers::Product;
use super::{Real, Tail, is_to_nearest};

#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// At least one.
    Significant(i32),
    /// Places after the decimal point; it may be negative.
    Places(i32),
}

/// The most digits that the fast path makes.
const SHORT: i32 = 18;

const TENS: [u64; 20] = {
    let (mut tens, mut power) = ([1; 20], 1);
    while power < tens.len() {
        tens[power] = tens[power - 1] * 10;
        power += 1;
    }
    tens
};

/// `0.digits * 10^exponent`. The first digit is not zero, and zero has no digits.
#[derive(Default)]
pub struct Decimal {
    short: [u8; 24],
    short_length: usize,
    long: Vec<u8>,
    pub exponent: i32,
}

impl Decimal {
    /// In ASCII.
    pub fn digits(&self) -> &[u8] {
        if self.long.is_empty() { &self.short[self.short.len() - self.short_length..] } else { &self.long }
    }

    /// The magnitude of a finite value.
    #[inline]
    pub fn new(value: Real, precision: Precision, round: Round) -> Decimal {
        if value.mantissa == 0 {
            return Decimal::default();
        }
        Decimal::fast(value, precision, round).unwrap_or_else(|| Decimal::exact(value, precision, round))
    }

    #[inline(always)]
    fn fast(value: Real, precision: Precision, round: Round) -> Option<Decimal> {
        let mantissa = u64::try_from(value.mantissa).ok()?;
        // The digits before the point, or one fewer. The factor is 2^18 times the decimal logarithm of two.
        let estimate = (((value.exponent + mantissa.ilog2() as i32) * 78_913) >> 18) + 1;
        let mut places = match precision {
            Precision::Significant(count) => count.checked_sub(estimate)?,
            Precision::Places(places) => places,
        };
        if places > SHORT - estimate {
            return None;
        }
        let product = Product::new(mantissa, places)?;
        let fraction_bits = -(product.exponent + value.exponent) as u32;
        let (whole, mut tail) = Tail::split(product.mantissa, fraction_bits);
        let mut whole = whole as u64;
        let one_too_many = matches!(precision, Precision::Significant(count) if whole >= TENS[count as usize]);
        let may_be_tie = || one_too_many && matches!(whole % 10, 4 | 5);
        if !product.settles(fraction_bits, || is_to_nearest(round) && !may_be_tie()) {
            return None;
        }
        if one_too_many {
            (whole, tail, places) = (whole / 10, Tail::new((whole % 10) as u8, 5, tail != Tail::Zero), places - 1);
        }
        whole += u64::from(tail.rounds_up(round, value.negative, whole & 1 != 0));
        let mut short = [0; 24];
        let short_length = write_digits(whole, &mut short);
        let exponent = if whole == 0 { 0 } else { short_length as i32 - places };
        Some(Decimal { short, short_length, long: Vec::new(), exponent })
    }

    /// Makes exact digits, and then rounds.
    #[cold]
    pub(super) fn exact(value: Real, precision: Precision, round: Round) -> Decimal {
        let kept = |exponent: i32| match precision {
            Precision::Significant(count) => count,
            Precision::Places(places) => exponent.saturating_add(places),
        };
        let (mut digits, mut exponent) = fixed_point_digits(value, kept).unwrap_or_else(|| all_digits(value));
        let kept = kept(exponent);
        if kept < digits.len() as i32 {
            let tail = match usize::try_from(kept) {
                Ok(kept) => Tail::new(digits[kept], 5, digits[kept + 1..].iter().any(|&digit| digit != 0)),
                Err(_) => Tail::BelowHalf,
            };
            digits.truncate(kept.max(0) as usize);
            if tail.rounds_up(round, value.negative, digits.last().is_some_and(|digit| digit & 1 != 0)) {
                while digits.pop_if(|digit| *digit == 9).is_some() {}
                match digits.last_mut() {
                    Some(digit) => *digit += 1,
                    None => (digits, exponent) = (vec![1], exponent - kept.min(0) + 1),
                }
            }
        }
        digits.iter_mut().for_each(|digit| *digit += b'0');
        Decimal { exponent: if digits.is_empty() { 0 } else { exponent }, long: digits, ..Decimal::default() }
    }
}

/// Every digit, as a number, and the exponent of a [`Decimal`].
fn all_digits(value: Real) -> (Vec<u8>, i32) {
    let zeros = value.mantissa.trailing_zeros();
    let (mantissa, power) = (BigUint::from(value.mantissa >> zeros), value.exponent + zeros as i32);
    let whole = if power >= 0 { mantissa << power } else { mantissa * BigUint::from(5u8).pow(-power as u32) };
    let digits = whole.to_radix_be(10);
    let exponent = digits.len() as i32 + power.min(0);
    (digits, exponent)
}

/// As [`all_digits`], for a value that fits 64 bits before the point and 128 after it. Past those that are `kept` for
/// the exponent and one more, a last digit only says whether any other is not zero.
fn fixed_point_digits(value: Real, kept: impl Fn(i32) -> i32) -> Option<(Vec<u8>, i32)> {
    const GROUP: usize = 19;
    let bits = u32::try_from(-value.exponent).ok().filter(|bits| (1..=128).contains(bits))?;
    let (whole, mut fraction) = ((value.mantissa >> (bits - 1) >> 1).try_into().ok()?, value.mantissa << (128 - bits));
    let (mut digits, mut buffer) = (Vec::with_capacity(64), [0; 24]);
    let mut append = |digits: &mut Vec<u8>, group: u64| {
        let significant = write_digits(group, &mut buffer);
        let count = if digits.is_empty() { significant } else { GROUP };
        digits.extend(buffer[buffer.len() - count..].iter().map(|digit| digit - b'0'));
        count as i32
    };
    let mut exponent = append(&mut digits, whole);
    while fraction != 0 && (digits.is_empty() || digits.len() as i32 <= kept(exponent)) {
        let low = (fraction as u64 as u128) * u128::from(TENS[GROUP]);
        let high = (fraction >> 64) * u128::from(TENS[GROUP]) + (low >> 64);
        fraction = high << 64 | low as u64 as u128;
        exponent -= GROUP as i32 - append(&mut digits, (high >> 64) as u64);
    }
    digits.push((fraction != 0).into());
    Some((digits, exponent))
}

/// Eight digits at once, each step halving the groups that share the word.
#[inline(always)]
fn eight_digits(value: u64) -> [u8; 8] {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    (tens | (twos - tens * 10) << 8 | u64::from_le_bytes([b'0'; 8])).to_le_bytes()
}

/// Fills the buffer with the value and leading zeros, and returns how many digits are significant: none for zero.
#[inline(always)]
pub fn write_digits(value: u64, buffer: &mut [u8; 24]) -> usize {
    const GROUP: u64 = TENS[8];
    *buffer = [b'0'; 24];
    buffer[16..].copy_from_slice(&eight_digits(value % GROUP));
    if value >= GROUP {
        buffer[8..16].copy_from_slice(&eight_digits(value / GROUP % GROUP));
        buffer[..8].copy_from_slice(&eight_digits(value / GROUP / GROUP));
    }
    let at_least = ((64 - value.leading_zeros() as usize) * 1233) >> 12;
    at_least + usize::from(value >= TENS[at_least])
}
