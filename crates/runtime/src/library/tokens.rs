//! SPLIT and TOKENIZE (F2023 16.9.196 and 16.9.210).

use abi::descriptor::Category;

use super::{Value, integer};
use crate::array::Array;
use crate::program;

/// The positions of the delimiters, counted from 1, with one before the string and one after it.
fn delimiters(string: Array, set: Array) -> Vec<usize> {
    let is_delimiter = |&(character, _): &(u32, usize)| set.scalar().characters().any(|member| member == character);
    let inner = string.scalar().characters().zip(1..).filter(is_delimiter).map(|(_, position)| position);
    [0].into_iter().chain(inner).chain([string.scalar().length() + 1]).collect()
}

fn reallocate(array: Array, element_size: usize, count: usize) -> impl Iterator<Item = crate::scalar::Scalar> {
    unsafe { libc::free(array.base().cast()) };
    array.allocate(element_size, count);
    array.elements()
}

subroutines! {
    fn split(string: Array, set: Array, position: Array, back: Option<Array>) {
        let (string, from, back) = (string.scalar(), integer(position), back.is_some_and(|back| integer(back) != 0));
        let length = string.length();
        if !(0..=length as i64).contains(&(from - i64::from(back))) {
            program::fail("The POS argument of SPLIT lies outside the string");
        }
        let from = from as usize;
        let is_delimiter = |character| set.scalar().characters().any(|member| member == character);
        let found = if back {
            string.substring(0, from - 1).characters().rposition(is_delimiter).map_or(0, |index| index + 1)
        } else {
            string.substring(from, length - from).characters().position(is_delimiter).map_or(length, |index| from + index) + 1
        };
        (found as i64).set(position);
    }

    fn tokenize(string: Array, set: Array, third: Array, fourth: Option<Array>) {
        let delimiters = delimiters(string, set);
        let (count, kind) = (delimiters.len() - 1, usize::from(third.ty().kind));
        let bounds = || delimiters.windows(2).map(|pair| (pair[0], pair[1] - 1));
        if let (Category::Integer, Some(last)) = (third.ty().category, fourth) {
            let pairs = reallocate(third, kind, count).zip(reallocate(last, last.ty().kind.into(), count));
            for ((first, last), (start, end)) in pairs.zip(bounds()) {
                first.set_integer(start as i128 + 1);
                last.set_integer(end as i128);
            }
            return;
        }
        let longest = bounds().map(|(start, end)| end - start).max().unwrap_or(0);
        for (token, (start, end)) in reallocate(third, longest * kind, count).zip(bounds()) {
            token.set_characters(string.scalar().substring(start, end - start).characters());
        }
        for (separator, (_, end)) in fourth.into_iter().flat_map(|all| reallocate(all, kind, count - 1)).zip(bounds()) {
            separator.set_characters(string.scalar().substring(end, 1).characters());
        }
    }
}
