//! The conversion of one value to or from one field (F2023 13.7).

pub mod input;
pub mod output;
pub mod real_output;

use abi::format::Code;

/// The bits that one digit stands for, in B, O or Z editing.
fn bits_per_digit(code: Code) -> usize {
    match code {
        Code::B => 1,
        Code::O => 3,
        _ => 4,
    }
}
