//! The command-line options that a main program hands to the runtime, packed in one word.

/// A year is packed in a byte, as its distance from this one.
const FIRST_YEAR: u16 = 1966;

/// The byte order of unformatted files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convert {
    #[default]
    Native,
    Swap,
    BigEndian,
    LittleEndian,
}

/// Bits in a set of floating-point exceptions.
pub mod exception {
    pub const INVALID: u8 = 1;
    pub const DENORMAL: u8 = 2;
    pub const ZERO: u8 = 4;
    pub const OVERFLOW: u8 = 8;
    pub const UNDERFLOW: u8 = 16;
    pub const INEXACT: u8 = 32;
    pub const ALL: u8 = 63;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-fconvert`
    pub convert: Convert,
    /// `-frecord-marker=8`
    pub long_record_markers: bool,
    /// False under `-fno-sign-zero`.
    pub sign_zero: bool,
    /// `-std=legacy`
    pub legacy: bool,
    /// The year of the standard under `-std=f95` to `-std=f2023`. With extensions, [`Options::EXTENDED`].
    pub standard: u16,
    /// `-pedantic`
    pub pedantic: bool,
    /// `-fdec` or `-fdec-format-defaults`
    pub dec: bool,
    /// `-fcheck=bounds`
    pub checks_bounds: bool,
    /// `-ffpe-trap`, as [`exception`] bits.
    pub fpe_trap: u8,
    /// `-ffpe-summary`, as [`exception`] bits.
    pub fpe_summary: u8,
    /// `-fmax-subrecord-length`
    pub max_subrecord_length: u32,
}

impl Options {
    /// Later than every standard.
    pub const EXTENDED: u16 = FIRST_YEAR + u8::MAX as u16;

    /// What holds with no flags, and with no Fortran main program.
    pub const DEFAULT: Options = Options {
        convert: Convert::Native,
        long_record_markers: false,
        sign_zero: true,
        legacy: false,
        standard: Options::EXTENDED,
        pedantic: false,
        dec: false,
        checks_bounds: false,
        fpe_trap: 0,
        fpe_summary: exception::ALL & !exception::INEXACT,
        max_subrecord_length: 2_147_483_639,
    };

    pub const fn encode(self) -> i64 {
        self.convert as i64
            | (self.long_record_markers as i64) << 2
            | (self.sign_zero as i64) << 3
            | (self.legacy as i64) << 4
            | (self.pedantic as i64) << 5
            | (self.dec as i64) << 6
            | (self.checks_bounds as i64) << 7
            | ((self.standard - FIRST_YEAR) as i64) << 8
            | (self.fpe_trap as i64) << 16
            | (self.fpe_summary as i64) << 24
            | (self.max_subrecord_length as i64) << 32
    }

    pub const fn decode(word: i64) -> Options {
        Options {
            convert: [Convert::Native, Convert::Swap, Convert::BigEndian, Convert::LittleEndian][word as usize & 3],
            long_record_markers: word & 1 << 2 != 0,
            sign_zero: word & 1 << 3 != 0,
            legacy: word & 1 << 4 != 0,
            standard: FIRST_YEAR + (word >> 8) as u8 as u16,
            pedantic: word & 1 << 5 != 0,
            dec: word & 1 << 6 != 0,
            checks_bounds: word & 1 << 7 != 0,
            fpe_trap: (word >> 16) as u8,
            fpe_summary: (word >> 24) as u8,
            max_subrecord_length: (word >> 32) as u32,
        }
    }
}

impl Default for Options {
    fn default() -> Options {
        Options::DEFAULT
    }
}
