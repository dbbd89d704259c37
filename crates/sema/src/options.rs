//! What the command line says about the language and its meaning.

use hir::Kind;
use source::Standard;

#[derive(Clone, Debug)]
pub struct Options {
    pub target: &'static target::Target,
    pub standard: Standard,
    /// Also the default logical kind.
    pub default_integer: Kind,
    pub default_real: Kind,
    pub default_double: Kind,
    /// `-freal-4-real-8` and its kin, as pairs of the kind written and the kind meant.
    pub real_promotions: Vec<(Kind, Kind)>,
    /// `-finteger-4-integer-8`.
    pub integer_4_is_8: bool,
    /// `-fshort-enums`.
    pub short_enums: bool,
    pub implicit_none: bool,
    pub underscoring: bool,
    pub second_underscore: bool,
    /// `-fno-automatic`: the locals of procedures that are not recursive are saved.
    pub no_automatic: bool,
    /// `-frecursive`, or `-fopenmp`.
    pub recursive: bool,
    pub openmp: bool,
    pub allow_argument_mismatch: bool,
    pub allow_invalid_boz: bool,
    /// `-fall-intrinsics`: every intrinsic is available, whatever the standard.
    pub all_intrinsics: bool,
    pub range_check: bool,
    pub sign_zero: bool,
    pub dec: bool,
    /// Whether to look for the warnings that are off by default.
    pub lints: bool,
    pub unsigned: bool,
    /// `-fdec-format-defaults`: an edit descriptor needs no width.
    pub default_widths: bool,
    /// `-fdec-char-conversions`: a character constant may be assigned to a number, as a Hollerith constant may.
    pub character_conversions: bool,
    pub align_commons: bool,
    pub module_private: bool,
    pub coarrays: bool,
    /// What COMPILER_OPTIONS returns.
    pub text: String,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: target::HOST,
            standard: Standard::default(),
            default_integer: 4,
            default_real: 4,
            default_double: 8,
            real_promotions: Vec::new(),
            integer_4_is_8: false,
            short_enums: false,
            implicit_none: false,
            underscoring: true,
            second_underscore: false,
            no_automatic: false,
            recursive: false,
            openmp: false,
            allow_argument_mismatch: false,
            allow_invalid_boz: false,
            all_intrinsics: false,
            range_check: true,
            sign_zero: true,
            dec: false,
            lints: false,
            unsigned: false,
            default_widths: false,
            character_conversions: false,
            align_commons: true,
            module_private: false,
            coarrays: true,
            text: String::new(),
        }
    }
}

impl Options {
    pub(crate) fn real_kind(&self, written: Kind) -> Kind {
        self.real_promotions.iter().find(|(from, _)| *from == written).map_or(written, |(_, to)| *to)
    }

    pub(crate) fn integer_kind(&self, written: Kind) -> Kind {
        if self.integer_4_is_8 && written == 4 { 8 } else { written }
    }

    /// The symbol of an external procedure or a named COMMON block.
    pub(crate) fn external_link_name(&self, name: &str) -> String {
        let suffix = match (self.underscoring, self.second_underscore && name.contains('_')) {
            (false, _) => "",
            (true, false) => "_",
            (true, true) => "__",
        };
        [name, suffix].concat()
    }
}
