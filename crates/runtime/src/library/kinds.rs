//! The SELECTED_*_KIND functions, for arguments that are not constant.

use super::{integer, text};
use crate::array::Array;

/// Kind, decimal precision, decimal exponent range.
const REALS: &[(i64, i64, i64)] = &[
    (4, 6, 37),
    (8, 15, 307),
    #[cfg(target_arch = "x86_64")]
    (10, 18, 4931),
    (16, 33, 4931),
];

/// Kind and decimal exponent range.
const INTEGERS: [(i64, i64); 5] = [(1, 2), (2, 4), (4, 9), (8, 18), (16, 38)];

/// F2018 16.9.170.
fn real_kind(precision: i64, range: i64) -> i64 {
    match REALS.iter().find(|real| real.1 >= precision && real.2 >= range) {
        Some(real) => real.0,
        None => {
            -i64::from(REALS.iter().all(|real| real.1 < precision))
                - 2 * i64::from(REALS.iter().all(|real| real.2 < range))
        }
    }
}

functions! {
    fn selected_char_kind(name: Array) {
        match text(name).to_ascii_lowercase().as_slice() {
            b"ascii" | b"default" => 1,
            b"iso_10646" => 4,
            _ => -1,
        }
    }

    fn selected_int_kind(range: Array) {
        INTEGERS.iter().find(|kind| kind.1 >= integer(range)).map_or(-1, |kind| kind.0)
    }

    fn selected_logical_kind(bits: Array) {
        INTEGERS.iter().find(|kind| 8 * kind.0 >= integer(bits)).map_or(-1, |kind| kind.0)
    }

    fn selected_real_kind(precision: Option<Array>, range: Option<Array>, radix: Option<Array>) {
        if radix.map_or(2, integer) == 2 { real_kind(precision.map_or(0, integer), range.map_or(0, integer)) } else { -5 }
    }
}
