//! The properties of a connection that specifiers name by keyword.

use abi::format::{LeadingZero, Round, Sign};
use abi::io::Specifier;
use abi::options::Convert;

use super::error::Result;
use super::specifiers::Specifiers;
use crate::strings;

pub trait Keyword: Copy + PartialEq + 'static {
    const SPELLINGS: &[(&str, Self)];

    fn spelling(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(_, value)| *value == self).map_or("UNDEFINED", |(spelling, _)| spelling)
    }
}

pub fn parse_keyword<K: Keyword>(text: &[u8]) -> Option<K> {
    let text = strings::trim(text);
    K::SPELLINGS.iter().find(|(spelling, _)| spelling.as_bytes().eq_ignore_ascii_case(text)).map(|&(_, value)| value)
}

macro_rules! spellings {
    ($($type:ident { $($variant:ident $spelling:literal)* })*) => {$(
        impl Keyword for $type {
            const SPELLINGS: &[(&str, Self)] = &[$(($spelling, $type::$variant)),*];
        }
    )*};
}

/// The first variant is the default.
macro_rules! keywords {
    ($($type:ident { $first:ident $first_spelling:literal $($variant:ident $spelling:literal)* })*) => {$(
        #[derive(Clone, Copy, Default, PartialEq)]
        pub enum $type {
            #[default]
            $first,
            $($variant),*
        }

        spellings!($type { $first $first_spelling $($variant $spelling)* });
    )*};
}

keywords! {
    Access { Sequential "SEQUENTIAL" Direct "DIRECT" Stream "STREAM" Append "APPEND" }
    Action { ReadWrite "READWRITE" Read "READ" Write "WRITE" }
    Answer { Yes "YES" No "NO" }
    Blank { Null "NULL" Zero "ZERO" }
    Carriage { List "LIST" Fortran "FORTRAN" None "NONE" }
    Decimal { Point "POINT" Comma "COMMA" }
    Delimiter { None "NONE" Apostrophe "APOSTROPHE" Quote "QUOTE" }
    Disposal { Keep "KEEP" Delete "DELETE" }
    Encoding { Default "DEFAULT" Utf8 "UTF-8" }
    Form { Formatted "FORMATTED" Unformatted "UNFORMATTED" }
    Position { AsIs "ASIS" Rewind "REWIND" Append "APPEND" }
    Share { DenyNone "DENYNONE" DenyReadWrite "DENYRW" }
    Status { Unknown "UNKNOWN" Old "OLD" New "NEW" Replace "REPLACE" Scratch "SCRATCH" }
}

spellings! {
    Convert { Native "NATIVE" Swap "SWAP" BigEndian "BIG_ENDIAN" LittleEndian "LITTLE_ENDIAN" }
    LeadingZero { Processor "PROCESSOR_DEFINED" Print "PRINT" Suppress "SUPPRESS" }
    Round { Processor "PROCESSOR_DEFINED" Up "UP" Down "DOWN" Zero "ZERO" Nearest "NEAREST" Compatible "COMPATIBLE" }
    Sign { Processor "PROCESSOR_DEFINED" Plus "PLUS" Suppress "SUPPRESS" }
}

/// The changeable modes (F2023 12.5.2).
#[derive(Clone, Copy, Default)]
pub struct Modes {
    pub blank: Blank,
    pub decimal: Decimal,
    /// If none was specified, namelist output has quotes and list output has none.
    pub delimiter: Option<Delimiter>,
    pub leading_zero: LeadingZero,
    pub pad: Answer,
    pub round: Round,
    pub sign: Sign,
    pub scale: i32,
}

impl Modes {
    pub const SPECIFIERS: &[Specifier] = &[
        Specifier::Blank,
        Specifier::Decimal,
        Specifier::Delim,
        Specifier::LeadingZero,
        Specifier::Pad,
        Specifier::Round,
        Specifier::Sign,
    ];

    pub fn changed_by(self, given: &Specifiers) -> Result<Modes> {
        Ok(Modes {
            blank: given.keyword(Specifier::Blank)?.unwrap_or(self.blank),
            decimal: given.keyword(Specifier::Decimal)?.unwrap_or(self.decimal),
            delimiter: given.keyword(Specifier::Delim)?.or(self.delimiter),
            leading_zero: given.keyword(Specifier::LeadingZero)?.unwrap_or(self.leading_zero),
            pad: given.keyword(Specifier::Pad)?.unwrap_or(self.pad),
            round: given.keyword(Specifier::Round)?.unwrap_or(self.round),
            sign: given.keyword(Specifier::Sign)?.unwrap_or(self.sign),
            scale: self.scale,
        })
    }

    pub fn point(self) -> u8 {
        if self.decimal == Decimal::Comma { b',' } else { b'.' }
    }

    /// Between values.
    pub fn separator(self) -> u8 {
        if self.decimal == Decimal::Comma { b';' } else { b',' }
    }

    pub fn sign_of(self, negative: bool) -> Option<u8> {
        let plus = match self.sign {
            Sign::Processor => super::environment().optional_plus,
            sign => sign == Sign::Plus,
        };
        if negative { Some(b'-') } else { plus.then_some(b'+') }
    }
}

impl Delimiter {
    pub fn character(self) -> Option<u8> {
        match self {
            Delimiter::None => None,
            Delimiter::Apostrophe => Some(b'\''),
            Delimiter::Quote => Some(b'"'),
        }
    }
}
