//! One value of an intrinsic type, at an address that need not be aligned.

use std::slice;

use abi::descriptor::Category;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub category: Category,
    pub kind: u8,
    /// Bytes in one value.
    pub size: usize,
}

impl Type {
    pub fn new(code: i16, size: usize) -> Type {
        use Category::*;
        const CATEGORIES: [Category; 10] =
            [Other, Integer, Logical, Real, Complex, Character, Struct, CPointer, CFunctionPointer, Unsigned];
        let category = CATEGORIES.get(usize::from(code as u8)).copied().unwrap_or(Other);
        Type { category, kind: (code >> 8) as u8, size }
    }

    /// The type of either part of a complex value.
    pub fn part(self) -> Type {
        Type { category: Category::Real, kind: self.kind, size: self.size / 2 }
    }
}

#[derive(Clone, Copy)]
pub struct Scalar {
    address: *mut u8,
    pub ty: Type,
}

impl Scalar {
    /// `address` must hold a value of the type for as long as the result is used.
    pub unsafe fn new(address: *mut u8, ty: Type) -> Scalar {
        Scalar { address, ty }
    }

    pub fn parts(self) -> [Scalar; 2] {
        let ty = self.ty.part();
        [Scalar { address: self.address, ty }, Scalar { address: self.address.wrapping_add(ty.size), ty }]
    }

    pub fn bytes<'a>(self) -> &'a [u8] {
        unsafe { elements(self.address, self.ty.size as i64) }
    }

    pub fn bytes_mut<'a>(self) -> &'a mut [u8] {
        unsafe { elements_mut(self.address, self.ty.size as i64) }
    }

    /// The value of an integer or a logical.
    pub fn integer(self) -> i128 {
        unsafe {
            match self.ty.size {
                4 => self.address.cast::<i32>().read_unaligned().into(),
                8 => self.address.cast::<i64>().read_unaligned().into(),
                2 => self.address.cast::<i16>().read_unaligned().into(),
                16 => self.address.cast::<i128>().read_unaligned(),
                _ => self.address.cast::<i8>().read().into(),
            }
        }
    }

    /// The value of an UNSIGNED.
    pub fn unsigned(self) -> u128 {
        self.integer() as u128 & self.unsigned_huge()
    }

    pub fn unsigned_huge(self) -> u128 {
        self.huge() as u128 * 2 + 1
    }

    /// Keeps the low bits.
    pub fn set_integer(self, value: i128) {
        unsafe {
            match self.ty.size {
                4 => self.address.cast::<i32>().write_unaligned(value as i32),
                8 => self.address.cast::<i64>().write_unaligned(value as i64),
                2 => self.address.cast::<i16>().write_unaligned(value as i16),
                16 => self.address.cast::<i128>().write_unaligned(value),
                _ => self.address.write(value as u8),
            }
        }
    }

    /// HUGE of an integer of this size.
    pub fn huge(self) -> i128 {
        i128::MAX >> (128 - 8 * self.ty.size.min(16))
    }

    pub fn is_wide(self) -> bool {
        self.ty.category == Category::Character && self.ty.kind == 4
    }

    /// The number of characters. A value of another type holds one in each byte, as Hollerith data.
    pub fn length(self) -> usize {
        if self.is_wide() { self.ty.size / 4 } else { self.ty.size }
    }

    /// The characters, as code points.
    pub fn characters(self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        self.bytes().chunks_exact(if self.is_wide() { 4 } else { 1 }).map(|bytes| match bytes.try_into() {
            Ok(wide) => u32::from_ne_bytes(wide),
            Err(_) => bytes[0].into(),
        })
    }

    pub fn find(self, character: u8) -> Option<usize> {
        if self.is_wide() {
            self.characters().position(|code| code == character.into())
        } else {
            memchr::memchr(character, self.bytes())
        }
    }

    /// Assigns, with blank padding. A character that the kind cannot hold becomes `?`.
    pub fn set_characters(self, characters: impl Iterator<Item = u32>) {
        let padded = characters.chain(std::iter::repeat(b' '.into()));
        if self.is_wide() {
            for (bytes, character) in self.bytes_mut().chunks_exact_mut(4).zip(padded) {
                bytes.copy_from_slice(&character.to_ne_bytes());
            }
        } else {
            for (byte, character) in self.bytes_mut().iter_mut().zip(padded) {
                *byte = character.try_into().unwrap_or(b'?');
            }
        }
    }

    /// Assigns, with blank padding.
    pub fn set_text(self, text: &[u8]) {
        if self.is_wide() {
            self.set_characters(text.iter().map(|&byte| byte.into()));
        } else {
            assign(self.bytes_mut(), text);
        }
    }

    pub fn substring(self, start: usize, length: usize) -> Scalar {
        assert!(start + length <= self.length(), "a substring lies within its string");
        let unit = if self.is_wide() { 4 } else { 1 };
        Scalar { address: self.address.wrapping_add(start * unit), ty: Type { size: length * unit, ..self.ty } }
    }
}

/// `copy_from_slice`, with no call for the lengths that most items and fields have.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..]);
    }
    assert!(to.len() == from.len(), "the lengths agree");
    match from.len() {
        4..8 => both_ends::<4>(to, from),
        8..16 => both_ends::<8>(to, from),
        16..=32 => both_ends::<16>(to, from),
        _ => to.copy_from_slice(from),
    }
}

/// Character assignment: truncates, or pads with blanks.
pub fn assign(variable: &mut [u8], text: &[u8]) {
    let (head, tail) = variable.split_at_mut(text.len().min(variable.len()));
    head.copy_from_slice(&text[..head.len()]);
    tail.fill(b' ');
}

/// Unlike a Rust slice, an empty Fortran one may have a null address or a negative length.
pub unsafe fn elements<'a, T>(address: *const T, length: i64) -> &'a [T] {
    if length <= 0 { &[] } else { slice::from_raw_parts(address, length as usize) }
}

pub unsafe fn elements_mut<'a, T>(address: *mut T, length: i64) -> &'a mut [T] {
    if length <= 0 { &mut [] } else { slice::from_raw_parts_mut(address, length as usize) }
}
