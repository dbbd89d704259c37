//! Seeded property tests. Rust's own conversions judge rounding to nearest, and the exact paths judge the fast ones.

use super::*;

const CASES: usize = 20_000;
const MODES: [Round; 5] = [Round::Nearest, Round::Compatible, Round::Up, Round::Down, Round::Zero];

struct Generator(u64);

impl Generator {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: u64) -> i32 {
        (self.next() % limit) as i32
    }

    /// Any positive double, or one likely to be a tie or a short decimal.
    fn double(&mut self) -> f64 {
        match self.below(4) {
            0 => f64::from(self.below(100_000) + 1) / f64::from(1 << self.below(12)),
            1 => format!("{}e{}", self.below(1000) + 1, self.below(60) - 30).parse().unwrap(),
            _ => f64::from_bits(self.next() % (f64::MAX.to_bits() - 1) + 1),
        }
    }
}

fn canonical(decimal: &Decimal) -> (String, i32) {
    (str::from_utf8(decimal.digits()).unwrap().trim_end_matches('0').to_owned(), decimal.exponent)
}

fn builder(digits: &[u8]) -> DecimalBuilder {
    let mut builder = DecimalBuilder::default();
    assert_eq!(builder.push_digits(digits), digits.len());
    builder
}

#[test]
fn output_to_nearest_matches_the_standard_library() {
    let mut random = Generator(1);
    for _ in 0..CASES {
        let (value, count) = (random.double(), random.below(40) + 1);
        let expected = format!("{value:.*e}", count as usize - 1).replace('.', "");
        let (digits, exponent) = expected.split_once('e').unwrap();
        let expected = (digits.trim_end_matches('0').to_owned(), exponent.parse::<i32>().unwrap() + 1);
        assert_eq!(canonical(&Decimal::new(value.into(), Precision::Significant(count), Round::Nearest)), expected);
    }
}

#[test]
fn fast_output_matches_exact_output_in_every_mode() {
    let mut random = Generator(2);
    for case in 0..CASES {
        let value = Real { negative: case % 2 == 0, ..random.double().into() };
        let precision =
            [Precision::Significant(random.below(18) + 1), Precision::Places(random.below(24) - 4)][case / 2 % 2];
        let round = MODES[case % 5];
        let (fast, exact) = (Decimal::new(value, precision, round), Decimal::exact(value, precision, round));
        assert_eq!(canonical(&fast), canonical(&exact), "{value:?} {precision:?} {round:?}");
    }
}

#[test]
fn input_matches_the_standard_library_and_the_exact_path() {
    let mut random = Generator(3);
    for case in 0..CASES {
        let mut digits = format!("{}{}", random.next(), random.next());
        digits.truncate(random.below(24) as usize + 1);
        let power = i64::from(if case % 2 == 0 { random.below(700) - 360 } else { random.below(40) - 20 });
        let (number, text) = (builder(digits.as_bytes()), format!("{digits}e{power}"));
        let convert = |kind, round| number.finish(false, power, kind, round).encode(kind, round);
        assert_eq!(convert(8, Round::Nearest), text.parse::<f64>().unwrap().to_bits().into(), "{text}");
        assert_eq!(convert(4, Round::Nearest), text.parse::<f32>().unwrap().to_bits().into(), "{text}");
        let (kind, round) = ([4, 8, 10][case % 3], MODES[case % 5]);
        assert_eq!(convert(kind, round), number.exact(false, power).encode(kind, round), "{text} {kind} {round:?}");
    }
}

#[test]
fn extended_kinds_survive_a_round_trip() {
    let mut random = Generator(4);
    for (kind, count) in [(10, 21), (16, 36)].repeat(100) {
        let mantissa = u128::from(random.next()) << 64 | u128::from(random.next());
        let bits = Real::finite(false, mantissa, random.below(32_700) - 16_500).encode(kind, Round::Zero);
        let decimal = Decimal::new(Real::decode(bits, kind), Precision::Significant(count), Round::Nearest);
        let power = i64::from(decimal.exponent) - decimal.digits().len() as i64;
        assert_eq!(
            builder(decimal.digits()).finish(false, power, kind, Round::Nearest).encode(kind, Round::Nearest),
            bits
        );
    }
}

#[test]
fn directed_input_brackets_the_value() {
    let tenth = |round| f64::from_bits(builder(b"1").finish(false, -1, 8, round).encode(8, round) as u64);
    assert_eq!((tenth(Round::Down), tenth(Round::Up)), (0.1f64.next_down(), 0.1));
    assert_eq!(builder(b"1").finish(false, 400, 8, Round::Zero).encode(8, Round::Zero), f64::MAX.to_bits().into());
}
