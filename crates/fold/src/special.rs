//! The error, gamma and Bessel functions, from their series.

use hir::Kind;
use rustc_apfloat::Round;

use crate::precise::{Precise, number};

const EULER: &str = "0.57721566490153286060651209008240243104215933593992359880576723488486772677766467";
const WIDEST: Kind = 16;

/// Sums `first` and the terms that `next` makes, each from its index and the one before, until they vanish.
fn series(first: Precise, mut next: impl FnMut(i128, Precise) -> Precise) -> Precise {
    let (mut sum, mut term) = (first.clone(), first);
    for index in 1.. {
        term = next(index, term);
        if term.is_negligible_beside(&sum) {
            break;
        }
        sum = sum + &term;
    }
    sum
}

/// Below this, erfc is found from erf at the cost of some of the spare bits.
fn is_small(x: &Precise) -> bool {
    x.abs() < number(6)
}

pub(crate) fn erf(x: &Precise) -> Precise {
    if !is_small(x) {
        let magnitude = number(1) - erfc(&x.abs());
        return if x.is_negative() { -magnitude } else { magnitude };
    }
    let sum = series(x.clone(), |index, term| term * x.square() * number(2) / number(2 * index + 1));
    sum * (-x.square()).exp() * number(2) / Precise::pi().sqrt()
}

pub(crate) fn erfc(x: &Precise) -> Precise {
    if is_small(x) || x.is_negative() { number(1) - erf(x) } else { erfc_scaled(x) * (-x.square()).exp() }
}

pub(crate) fn erfc_scaled(x: &Precise) -> Precise {
    if is_small(x) || x.is_negative() {
        return erfc(x) * x.square().exp();
    }
    // Laplace's continued fraction.
    let denominator = (1..=200).rev().fold(x.clone(), |tail, index| number(index) / number(2) / tail + x);
    number(1) / denominator / Precise::pi().sqrt()
}

/// Above this, gamma overflows every kind, and a few terms of Stirling's series are exact enough.
const STIRLING_FROM: i128 = 2000;

pub(crate) fn gamma(x: &Precise) -> Precise {
    if x.is_negative() {
        return Precise::pi() / x.sin_pi() / gamma(&(number(1) - x));
    }
    if *x > number(STIRLING_FROM) {
        return log_gamma(x).exp();
    }
    let steps = x.round(WIDEST).to_integer(Round::TowardZero).unwrap_or(0);
    let product = |last: i128| (1..=last).fold(number(1), |product, step| product * (x.clone() - number(step)));
    if x.is_integer() && steps > 0 {
        return product(steps - 1);
    }
    // The integral of the definition, for the fraction of x, cut off where the rest is negligible.
    let (fraction, cut) = (x.clone() - number(steps), number(130));
    let sum = series(number(1) / &fraction, |index, term| term * &cut / (number(index) + &fraction));
    sum * (cut.ln() * &fraction - &cut).exp() * product(steps)
}

pub(crate) fn log_gamma(x: &Precise) -> Precise {
    if x.is_negative() {
        return (Precise::pi() / x.sin_pi().abs()).ln() - log_gamma(&(number(1) - x));
    }
    if *x <= number(STIRLING_FROM) {
        return gamma(x).ln();
    }
    let coefficients = [(1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360_360)];
    let tail =
        coefficients.iter().rfold(number(0), |tail, &(above, below)| tail / x.square() + number(above) / number(below));
    let half = number(1) / number(2);
    (x.clone() - &half) * x.ln() - x + (Precise::pi() * number(2)).ln() * half + tail / x
}

/// Whether the power series of the Bessel functions keep enough bits, and end soon enough.
pub(crate) fn is_in_bessel_range(order: i128, x: &Precise) -> bool {
    order <= 2000 && x.abs() <= number(80)
}

/// (x/2)^n / n!
fn first_bessel_term(order: i128, x: &Precise) -> Precise {
    (1..=order).fold(number(1), |term, index| term * x / number(2 * index))
}

fn next_bessel_term(order: i128, x: &Precise, index: i128, term: Precise) -> Precise {
    -term * x.square() / number(4 * index * (index + order))
}

pub(crate) fn bessel_j(order: i128, x: &Precise) -> Precise {
    series(first_bessel_term(order, x), |index, term| next_bessel_term(order, x, index, term))
}

/// Abramowitz and Stegun 9.1.11.
pub(crate) fn bessel_y(order: i128, x: &Precise) -> Precise {
    let mut term = first_bessel_term(order, x);
    let (mut finite, mut finite_term) = (number(0), number(1) / number(order.max(1)) / &term);
    for index in 1..=order {
        finite = finite + &finite_term;
        finite_term = finite_term * x.square() / number(4 * index * (order - index).max(1));
    }
    let mut harmonics = (1..=order).fold(number(0), |sum, index| sum + number(1) / number(index));
    let infinite = series(term.clone() * &harmonics, |index, _| {
        term = next_bessel_term(order, x, index, term.clone());
        harmonics = harmonics.clone() + number(1) / number(index) + number(1) / number(index + order);
        term.clone() * &harmonics
    });
    let logarithm = (x.clone() / number(2)).ln() + Precise::parse(EULER);
    (logarithm * number(2) * bessel_j(order, x) - finite - infinite) / Precise::pi()
}
