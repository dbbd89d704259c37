//! Character intrinsics, for kinds 1 and 4.

use std::cmp::Ordering;
use std::ptr;

use crate::scalar::{elements, elements_mut};

pub trait Character: Copy + Ord + From<u8> + Into<u32> {
    fn blank() -> Self {
        b' '.into()
    }

    fn trimmed_length(string: &[Self]) -> usize {
        length_without_blanks(string)
    }

    fn find_string(string: &[Self], part: &[Self], back: bool) -> Option<usize> {
        index(string, part, back)
    }

    fn find(self, string: &[Self], back: bool) -> Option<usize> {
        search(string, back, |character| character == self)
    }
}

impl Character for u8 {
    /// There are often hundreds of blanks, so it skips them by the block, and then by the word.
    fn trimmed_length(mut string: &[u8]) -> usize {
        let differences = |word: &[u8; 8]| u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        while let Some((rest, block)) = string.split_last_chunk::<32>()
            && block.as_chunks().0.iter().fold(0, |bits, word| bits | differences(word)) == 0
        {
            string = rest;
        }
        while let Some((rest, word)) = string.split_last_chunk() {
            if let Some(last) = differences(word).checked_ilog2() {
                return rest.len() + last as usize / 8 + 1;
            }
            string = rest;
        }
        length_without_blanks(string)
    }

    /// Preparing a proper search pays only in a long string.
    fn find_string(string: &[u8], part: &[u8], back: bool) -> Option<usize> {
        match (string.len(), back) {
            (..512, _) => index(string, part, back),
            (_, false) => memchr::memmem::find(string, part),
            (_, true) => memchr::memmem::rfind(string, part),
        }
    }

    fn find(self, string: &[u8], back: bool) -> Option<usize> {
        if back { memchr::memrchr(self, string) } else { memchr::memchr(self, string) }
    }
}

impl Character for u32 {}

fn search<C: Copy>(string: &[C], back: bool, wanted: impl Fn(C) -> bool) -> Option<usize> {
    let mut characters = string.iter();
    if back { characters.rposition(|&next| wanted(next)) } else { characters.position(|&next| wanted(next)) }
}

fn length_without_blanks<C: Character>(string: &[C]) -> usize {
    search(string, true, |character| character != C::blank()).map_or(0, |last| last + 1)
}

/// Without trailing blanks.
pub fn trim<C: Character>(string: &[C]) -> &[C] {
    &string[..C::trimmed_length(string)]
}

fn compare<C: Character>(left: &[C], right: &[C]) -> i32 {
    // Most strings that differ do so at once.
    if let (Some(first), Some(other)) = (left.first(), right.first())
        && first != other
    {
        return first.cmp(other) as i32;
    }
    let common = left.len().min(right.len());
    let against_blanks = |tail: &[C]| {
        let first = trim(tail).iter().find(|&&character| character != C::blank());
        first.map_or(Ordering::Equal, |character| character.cmp(&C::blank()))
    };
    let order = left[..common].cmp(&right[..common]);
    order.then_with(|| against_blanks(&left[common..])).then_with(|| against_blanks(&right[common..]).reverse()) as i32
}

fn index<C: Character>(string: &[C], part: &[C], back: bool) -> Option<usize> {
    let last_start = string.len().checked_sub(part.len())?;
    let Some((first, rest)) = part.split_first() else { return Some(if back { last_start } else { 0 }) };
    let mut starts = 0..last_start + 1;
    loop {
        let start = starts.start + first.find(&string[starts.clone()], back)?;
        if rest.is_empty() || string[start + 1..].starts_with(rest) {
            return Some(start);
        }
        starts = if back { starts.start..start } else { start + 1..starts.end };
    }
}

/// The first or last character whose membership of the set is `member`.
fn scan<C: Character>(string: &[C], set: &[C], back: bool, member: bool) -> Option<usize> {
    if let ([only], true) = (set, member) {
        return only.find(string, back);
    }
    let mut narrow = [false; 256];
    for &character in set {
        if let Some(entry) = narrow.get_mut(character.into() as usize) {
            *entry = true;
        }
    }
    let is_member =
        |character: C| narrow.get(character.into() as usize).copied().unwrap_or_else(|| set.contains(&character));
    let skip_blanks = back && is_member(C::blank()) != member;
    search(if skip_blanks { trim(string) } else { string }, back, |character| is_member(character) == member)
}

unsafe fn adjust_left<C: Character>(result: *mut C, string: *const C, length: i64) {
    let text = trim(elements(string, length));
    let blanks = text.iter().take_while(|&&character| character == C::blank()).count();
    let kept = text.len() - blanks;
    ptr::copy(string.add(blanks), result, kept);
    elements_mut(result, length)[kept..].fill(C::blank());
}

unsafe fn adjust_right<C: Character>(result: *mut C, string: *const C, length: i64) {
    let kept = trim(elements(string, length)).len();
    let blanks = length.max(0) as usize - kept;
    ptr::copy(string, result.add(blanks), kept);
    elements_mut(result, blanks as i64).fill(C::blank());
}

fn position(found: Option<usize>) -> i64 {
    found.map_or(0, |index| index as i64 + 1)
}

macro_rules! for_kind {
    ($C:ty: $compare:ident $len_trim:ident $index:ident $scan:ident $verify:ident $adjustl:ident $adjustr:ident) => {
        entries! {
            fn $compare(left: *const $C, left_length: i64, right: *const $C, right_length: i64) -> i32 {
                compare(elements(left, left_length), elements(right, right_length))
            }

            fn $len_trim(string: *const $C, length: i64) -> i64 {
                trim(elements(string, length)).len() as i64
            }

            fn $index(string: *const $C, length: i64, part: *const $C, part_length: i64, back: i32) -> i64 {
                position(<$C>::find_string(elements(string, length), elements(part, part_length), back != 0))
            }

            fn $scan(string: *const $C, length: i64, set: *const $C, set_length: i64, back: i32) -> i64 {
                position(scan(elements(string, length), elements(set, set_length), back != 0, true))
            }

            fn $verify(string: *const $C, length: i64, set: *const $C, set_length: i64, back: i32) -> i64 {
                position(scan(elements(string, length), elements(set, set_length), back != 0, false))
            }

            fn $adjustl(result: *mut $C, string: *const $C, length: i64) {
                adjust_left(result, string, length);
            }

            fn $adjustr(result: *mut $C, string: *const $C, length: i64) {
                adjust_right(result, string, length);
            }
        }
    };
}

for_kind!(u8: compare_1 len_trim_1 index_1 scan_1 verify_1 adjustl_1 adjustr_1);
for_kind!(u32: compare_4 len_trim_4 index_4 scan_4 verify_4 adjustl_4 adjustr_4);

entries! {
    fn c_string_length(text: *const u8, limit: i64) -> i64 {
        (0..limit).take_while(|&index| unsafe { *text.add(index as usize) } != 0).count() as i64
    }

    fn repeat(result: *mut u8, string: *const u8, bytes: i64, copies: i64) {
        const SHORT: usize = 48;
        let result = elements_mut(result, bytes.max(0) * copies);
        match elements(string, bytes) {
            [] => {}
            [only] => result.fill(*only),
            string if result.len() <= SHORT => result.iter_mut().zip(string.iter().cycle()).for_each(|(to, from)| *to = *from),
            string => {
                result[..string.len()].copy_from_slice(string);
                let mut done = string.len();
                while done < result.len() {
                    result.copy_within(..done.min(result.len() - done), done);
                    done *= 2;
                }
            }
        }
    }

    fn fill_blanks_4(string: *mut u32, length: i64) {
        elements_mut(string, length).fill(u32::blank());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shorter_operand_is_padded() {
        assert_eq!(compare(b"ab", b"ab                    "), 0);
        assert_eq!(compare(b"ab", b"ab \t"), 1);
        assert_eq!(compare(b"ab  c", b"ab"), 1);
        assert_eq!(compare(b"aa", b"b"), -1);
    }

    #[test]
    fn trimming_finds_the_last_character_at_any_offset() {
        for (length, blanks) in (0..20).flat_map(|length| (0..80).map(move |blanks| (length, blanks))) {
            assert_eq!(trim(&[vec![b'!'; length], vec![b' '; blanks]].concat()).len(), length);
        }
    }

    #[test]
    fn searches_run_both_ways() {
        assert_eq!(index(b"aabab", b"ab", false), Some(1));
        assert_eq!(index(b"ababa", b"ab", true), Some(2));
        assert_eq!(index(b"abc", b"", true), Some(3));
        assert_eq!(scan(b"a/b_c  ", b"/_", true, true), Some(3));
        assert_eq!(scan(b"a/b_c  ", b"c", true, false), Some(6));
    }
}
