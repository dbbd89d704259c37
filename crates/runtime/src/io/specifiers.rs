//! The values given to the specifiers of one statement.

use std::mem::MaybeUninit;
use std::ptr;

use abi::io::Specifier;

use super::error::{Code, Result};
use super::modes::{Keyword, parse_keyword};
use crate::scalar::{assign, elements, elements_mut};
use crate::strings;

pub struct Specifiers {
    /// For messages.
    pub statement: &'static str,
    pub present: u64,
    /// An address and a length, or null and an integer.
    values: [MaybeUninit<(*mut u8, i64)>; Specifier::GIVEN],
}

impl Specifiers {
    /// A text must last as long as the statement.
    pub unsafe fn set(&mut self, specifier: Specifier, text: *mut u8, number: i64) {
        self.values[specifier as usize].write((text, number));
        self.present |= 1 << specifier as u32;
    }

    pub fn set_integer(&mut self, specifier: Specifier, value: i64) {
        unsafe { self.set(specifier, ptr::null_mut(), value) }
    }

    pub fn has(&self, specifier: Specifier) -> bool {
        self.present & 1 << specifier as u32 != 0
    }

    pub fn has_any(&self, specifiers: &[Specifier]) -> bool {
        self.present & specifiers.iter().fold(0, |bits, &specifier| bits | 1 << specifier as u32) != 0
    }

    fn get(&self, specifier: Specifier) -> Option<(*mut u8, i64)> {
        self.has(specifier).then(|| unsafe { self.values[specifier as usize].assume_init() })
    }

    pub fn integer(&self, specifier: Specifier) -> Option<i64> {
        self.get(specifier).map(|(_, value)| value)
    }

    pub fn text(&self, specifier: Specifier) -> Option<&[u8]> {
        self.get(specifier).map(|(text, length)| unsafe { elements(text, length) })
    }

    /// Without trailing blanks, and as far as a zero byte.
    pub fn file_name(&self) -> Option<&[u8]> {
        strings::trim(self.text(Specifier::File)?).split(|&byte| byte == 0).next()
    }

    pub fn keyword<K: Keyword>(&self, specifier: Specifier) -> Result<Option<K>> {
        let bad =
            || Code::BadOption.because(format!("Bad {} parameter in {} statement", spell(specifier), self.statement));
        self.text(specifier).map(|text| parse_keyword(text).ok_or_else(bad)).transpose()
    }

    pub fn set_message(&self, message: &str) {
        if let Some((variable, length)) = self.get(Specifier::Iomsg) {
            assign(unsafe { elements_mut(variable, length) }, message.as_bytes());
        }
    }
}

pub fn spell(specifier: Specifier) -> String {
    specifier.name().to_ascii_uppercase()
}
