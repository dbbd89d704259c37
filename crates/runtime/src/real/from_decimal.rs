//! Decimal to binary.

use abi::format::Round;
use num_bigint::BigUint;
use smallvec::SmallVec;

use super::powers::Product;
use super::{Real, is_to_nearest};

/// Decimal exponents beyond this overflow or underflow every kind.
const EXPONENT_LIMIT: i64 = 5000;

/// A whole number, given a digit at a time.
#[derive(Default)]
pub struct DecimalBuilder {
    leading: u64,
    /// The digits that did not fit.
    rest: SmallVec<[u8; 24]>,
}

impl DecimalBuilder {
    #[inline(always)]
    pub fn push(&mut self, digit: u8) {
        if self.leading < 10u64.pow(18) {
            self.leading = self.leading * 10 + u64::from(digit);
        } else {
            self.rest.push(digit);
        }
    }

    /// Takes the digits at the start of the text, and returns how many there are.
    #[inline(always)]
    pub fn push_digits(&mut self, text: &[u8]) -> usize {
        let mut count = 0;
        while self.leading < 10u64.pow(11)
            && let Some(eight) = text[count..].first_chunk().and_then(eight_digits)
        {
            self.leading = self.leading * 10u64.pow(8) + eight;
            count += 8;
        }
        while let Some(digit @ b'0'..=b'9') = text.get(count) {
            self.push(digit - b'0');
            count += 1;
        }
        count
    }

    /// The number times `10^power`, with enough bits to be stored in the kind with that rounding.
    #[inline(always)]
    pub fn finish(&self, negative: bool, power: i64, kind: u8, round: Round) -> Real {
        if self.leading == 0 {
            return Real::finite(negative, 0, 0);
        }
        let approximate = |digits| fast(negative, digits, power + self.rest.len() as i64, kind, round);
        // With more digits, the value lies between two that have few enough. Usually both round the same way.
        let agrees = |low: &Real| {
            approximate(self.leading + 1).is_some_and(|high| high.encode(kind, round) == low.encode(kind, round))
        };
        approximate(self.leading)
            .filter(|low| self.rest.is_empty() || agrees(low))
            .unwrap_or_else(|| self.exact(negative, power))
    }

    #[cold]
    pub(super) fn exact(&self, negative: bool, power: i64) -> Real {
        let ten = |power: i64| BigUint::from(10u8).pow(power.max(0) as u32);
        let length = self.rest.len() as i64;
        let power = power.clamp(-EXPONENT_LIMIT - length, EXPONENT_LIMIT);
        let whole = ten(length) * self.leading + BigUint::from_radix_be(&self.rest, 10).unwrap_or_default();
        let (numerator, denominator) = (whole * ten(power), ten(-power));
        let shift = 126 + denominator.bits() as i64 - numerator.bits() as i64;
        let (numerator, denominator) = (numerator << shift.max(0), denominator << (-shift).max(0));
        let quotient = &numerator / &denominator;
        let mantissa = u128::try_from(&quotient).expect("the quotient has at most 127 bits");
        Real::finite(negative, mantissa | u128::from(quotient * denominator != numerator), -shift as i32)
    }
}

#[inline(always)]
fn fast(negative: bool, digits: u64, power: i64, kind: u8, round: Round) -> Option<Real> {
    // A subnormal result has fewer bits, so it is left to the exact path.
    let least_power = if kind == 4 { -37 } else { -307 };
    if kind > 10 || power < least_power {
        return None;
    }
    let product = Product::new(digits, power.try_into().ok()?)?;
    let discarded = 128 - product.mantissa.leading_zeros() - Real::precision(kind);
    product
        .settles(discarded, || is_to_nearest(round))
        .then(|| Real::finite(negative, product.mantissa, product.exponent))
}

/// The value of eight characters, if all are digits. Each step joins neighbouring groups.
#[inline(always)]
fn eight_digits(text: &[u8; 8]) -> Option<u64> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text) ^ (ONES * u64::from(b'0'));
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 {
        return None;
    }
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}
