//! The functions of [`abi::library::QUICK_MATHS`]. Each works out the ordinary cases, and leaves zeros, infinities,
//! NaNs and extreme sizes to the C library. Kind 4 is computed in kind 8.

/// As C's `_Complex`, in memory and in calls.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
struct Complex<T>(T, T);

mod c {
    use super::Complex;

    unsafe extern "C" {
        pub safe fn cexp(z: Complex<f64>) -> Complex<f64>;
        pub safe fn clog(z: Complex<f64>) -> Complex<f64>;
        pub safe fn cpow(z: Complex<f64>, power: Complex<f64>) -> Complex<f64>;
        pub safe fn csqrt(z: Complex<f64>) -> Complex<f64>;
    }
}

const FRACTION_BITS: u32 = 52;
const BIAS: u64 = 1023;

fn biased_exponent(x: f64) -> u64 {
    x.abs().to_bits() >> FRACTION_BITS
}

impl Complex<f64> {
    /// Whether the squares of the parts, and their rounding errors, are in range, and are not both zero. The test
    /// is on the bits, so it raises no exception.
    fn is_ordinary(self) -> bool {
        let is_moderate = |x| biased_exponent(x).abs_diff(BIAS) < 400;
        let is_zero = |x: f64| x.abs().to_bits() == 0;
        let Complex(x, y) = self;
        is_moderate(x) && (is_moderate(y) || is_zero(y)) || is_zero(x) && is_moderate(y)
    }

    fn narrowed(self) -> Complex<f32> {
        Complex(self.0 as f32, self.1 as f32)
    }
}

impl Complex<f32> {
    fn widened(self) -> Complex<f64> {
        Complex(self.0.into(), self.1.into())
    }
}

#[unsafe(export_name = "_oxfort_csqrt")]
extern "C" fn square_root(z @ Complex(x, y): Complex<f64>) -> Complex<f64> {
    if !z.is_ordinary() {
        return c::csqrt(z);
    }
    let larger = (0.5 * (x.abs() + (x * x + y * y).sqrt())).sqrt();
    let smaller = if x == 0.0 { larger } else { 0.5 * y.abs() / larger };
    if x > 0.0 { Complex(larger, smaller.copysign(y)) } else { Complex(smaller, larger.copysign(y)) }
}

/// The square of the modulus is kept to twice the precision, because the logarithm magnifies its error near 1.
#[unsafe(export_name = "_oxfort_clog")]
extern "C" fn logarithm(z @ Complex(x, y): Complex<f64>) -> Complex<f64> {
    if !z.is_ordinary() {
        return c::clog(z);
    }
    let (first, second) = (x * x, y * y);
    let sum = first + second;
    if (sum - 1.0).abs() < 1e-12 {
        return c::clog(z);
    }
    let lost = first.min(second) - (sum - first.max(second)) + (x.mul_add(x, -first) + y.mul_add(y, -second));
    Complex(0.5 * (sum.ln() + lost / sum), y.atan2(x))
}

#[unsafe(export_name = "_oxfort_cpow")]
extern "C" fn power(z: Complex<f64>, w: Complex<f64>) -> Complex<f64> {
    if !z.is_ordinary() || !w.is_ordinary() {
        return c::cpow(z, w);
    }
    let Complex(x, y) = logarithm(z);
    c::cexp(Complex(w.0 * x - w.1 * y, w.0 * y + w.1 * x))
}

/// Exact, by one division of the significands.
#[unsafe(export_name = "_oxfort_fmod")]
extern "C" fn remainder(x: f64, y: f64) -> f64 {
    let (exponent, least) = (biased_exponent(x), biased_exponent(y));
    if least <= FRACTION_BITS.into() || least.max(exponent) > 2 * BIAS || exponent >= least + 64 {
        return x % y;
    }
    if exponent < least {
        return x;
    }
    let significand = |value: f64| value.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let (dividend, divisor) = (u128::from(significand(x)) << (exponent - least), significand(y));
    let rest = u64::try_from(dividend).map_or_else(|_| (dividend % u128::from(divisor)) as u64, |it| it % divisor);
    let unit = f64::from_bits((least - u64::from(FRACTION_BITS)) << FRACTION_BITS);
    (rest as i64 as f64 * unit).copysign(x)
}

#[unsafe(export_name = "_oxfort_csqrtf")]
extern "C" fn single_square_root(z: Complex<f32>) -> Complex<f32> {
    square_root(z.widened()).narrowed()
}

#[unsafe(export_name = "_oxfort_clogf")]
extern "C" fn single_logarithm(z: Complex<f32>) -> Complex<f32> {
    logarithm(z.widened()).narrowed()
}

#[unsafe(export_name = "_oxfort_cpowf")]
extern "C" fn single_power(z: Complex<f32>, w: Complex<f32>) -> Complex<f32> {
    power(z.widened(), w.widened()).narrowed()
}

#[unsafe(export_name = "_oxfort_fmodf")]
extern "C" fn single_remainder(x: f32, y: f32) -> f32 {
    remainder(x.into(), y.into()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of both signs: special values, extreme ones, and many of moderate size.
    fn samples() -> Vec<f64> {
        let special = [0.0, 1.0, 0.6, 0.8, 0.8000001, 1e-9, 5e-324, 1e-300, 1e119, 1e300, f64::INFINITY, f64::NAN];
        let moderate = (-150..150).map(|step| 1.17_f64.powi(step) * (1.0 + f64::from(step).sin() / 3.0));
        special.into_iter().chain(moderate).flat_map(|x| [x, -x]).collect()
    }

    fn pairs() -> impl Iterator<Item = (f64, f64)> {
        samples().into_iter().flat_map(|x| samples().into_iter().map(move |y| (x, y)))
    }

    fn is_within(places: u64, ours: f64, theirs: f64) -> bool {
        ours.is_nan() && theirs.is_nan() || ours.to_bits().abs_diff(theirs.to_bits()) <= places
    }

    #[test]
    fn remainders_are_exact() {
        pairs().for_each(|(x, y)| assert!(is_within(0, remainder(x, y), x % y), "{x} {y}"));
    }

    #[test]
    fn roots_and_logarithms_agree_with_the_c_library() {
        for z in pairs().map(|(x, y)| Complex(x, y)) {
            for (ours, theirs) in [(square_root(z), c::csqrt(z)), (logarithm(z), c::clog(z))] {
                assert!(is_within(3, ours.0, theirs.0) && is_within(3, ours.1, theirs.1), "{z:?} {ours:?} {theirs:?}");
            }
        }
    }

    #[test]
    fn powers_agree_with_the_c_library() {
        for z in pairs().map(|(x, y)| Complex(x, y)).filter(|z| z.is_ordinary()) {
            let (ours, theirs) = (power(z, Complex(0.7, -1.5)), c::cpow(z, Complex(0.7, -1.5)));
            assert!((ours.0 - theirs.0).hypot(ours.1 - theirs.1) <= 3e-13 * theirs.0.hypot(theirs.1), "{z:?}");
        }
    }
}
