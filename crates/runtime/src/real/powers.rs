//! Multiplication by a power of ten, to 128 bits. That settles nearly every conversion of kinds 4 and 8.

const LEAST: i32 = -350;
const GREATEST: i32 = 350;
/// The greatest power of five that fits 128 bits.
const GREATEST_EXACT: i32 = 55;

/// The leading 128 bits of each power of ten, truncated.
static MANTISSAS: [u128; (GREATEST - LEAST + 1) as usize] = {
    let mut table = [0; (GREATEST - LEAST + 1) as usize];
    let (mut rising, mut falling) = ([0; LIMBS], [0; LIMBS]);
    (rising[2], falling[LIMBS - 1]) = (1, 1 << 63);
    let mut power = 0;
    while power <= GREATEST {
        table[(power - LEAST) as usize] = leading_bits(&rising);
        table[(-power - LEAST) as usize] = leading_bits(&falling);
        let (mut limb, mut carry, mut remainder) = (0, 0, 0);
        while limb < LIMBS {
            carry = rising[limb] as u128 * 5 + (carry >> 64);
            rising[limb] = carry as u64;
            let dividend = remainder << 64 | falling[LIMBS - 1 - limb] as u128;
            (falling[LIMBS - 1 - limb], remainder) = ((dividend / 5) as u64, dividend % 5);
            limb += 1;
        }
        power += 1;
    }
    table
};

/// Enough for the greatest power of five and three more.
const LIMBS: usize = 17;

const fn leading_bits(number: &[u64; LIMBS]) -> u128 {
    let mut top = LIMBS - 1;
    while number[top] == 0 {
        top -= 1;
    }
    let zeros = number[top].leading_zeros();
    ((number[top] as u128) << 64 | number[top - 1] as u128) << zeros | (number[top - 2] as u128) << zeros >> 64
}

/// About `mantissa * 2^exponent`, with at least 127 bits in the mantissa.
pub struct Product {
    /// If exact, its lowest bit also stands for any beyond it. If not, the true value is greater, by less than 3.
    pub mantissa: u128,
    pub exponent: i32,
    exact: bool,
}

impl Product {
    /// `value * 10^power`, for a value that is not zero.
    #[inline(always)]
    pub fn new(value: u64, power: i32) -> Option<Product> {
        let factor = *MANTISSAS.get(power.wrapping_sub(LEAST) as usize)?;
        let zeros = value.leading_zeros();
        let value = u128::from(value << zeros);
        let low = value * (factor as u64 as u128);
        let exact = (0..=GREATEST_EXACT).contains(&power);
        let mantissa = (value * (factor >> 64) + (low >> 64)) | u128::from(!exact | (low as u64 != 0));
        // The factor is 2^16 times the binary logarithm of ten.
        Some(Product { mantissa, exponent: ((power * 217_706) >> 16) - 63 - zeros as i32, exact })
    }

    /// Whether the true value rounds as this one does when `count` bits, at least 57, are discarded. A value that is
    /// close to a whole number of units is no trouble in rounding to nearest.
    #[inline(always)]
    pub fn settles(&self, count: u32, nearest: impl FnOnce() -> bool) -> bool {
        if self.exact || (self.mantissa as u64).wrapping_add(4) << 8 >> 11 != 0 || count > 128 {
            return true;
        }
        let shifted = self.mantissa.wrapping_add(4) << (128 - count);
        let near_boundary = shifted << 1 >> (129 - count) < 8;
        !near_boundary || (shifted >> 127 == 0 && nearest())
    }
}
