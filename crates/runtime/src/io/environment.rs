//! The `GFORTRAN_*` environment variables.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use abi::options::Convert;

pub struct Environment {
    /// The units of standard input, output and error.
    pub preconnected: [i32; 3],
    pub unbuffered_all: bool,
    pub unbuffered_preconnected: bool,
    pub show_locus: bool,
    pub optional_plus: bool,
    pub list_separator: Vec<u8>,
    pub formatted_buffer_size: usize,
    pub unformatted_buffer_size: usize,
    /// Later rules override earlier ones.
    conversions: Vec<(RangeInclusive<i32>, Convert)>,
}

pub fn environment() -> &'static Environment {
    static ENVIRONMENT: OnceLock<Environment> = OnceLock::new();
    ENVIRONMENT.get_or_init(|| {
        let text = |name: &str| std::env::var(["GFORTRAN_", name].concat()).ok();
        let number = |name, default: i32| text(name).and_then(|text| text.trim().parse().ok()).unwrap_or(default);
        let flag = |name, default| text(name).map_or(default, |text| text.starts_with(['y', 'Y', '1']));
        let buffer_size = |name| number(name, 128 << 10).max(64) as usize;
        let is_separator = |text: &String| !text.is_empty() && matches!(text.trim_matches(' '), "" | ",");
        Environment {
            preconnected: [number("STDIN_UNIT", 5), number("STDOUT_UNIT", 6), number("STDERR_UNIT", 0)],
            unbuffered_all: flag("UNBUFFERED_ALL", false),
            unbuffered_preconnected: flag("UNBUFFERED_PRECONNECTED", false),
            show_locus: flag("SHOW_LOCUS", true),
            optional_plus: flag("OPTIONAL_PLUS", false),
            list_separator: text("LIST_SEPARATOR").filter(is_separator).map_or(vec![b' '], String::into_bytes),
            formatted_buffer_size: buffer_size("FORMATTED_BUFFER_SIZE"),
            unformatted_buffer_size: buffer_size("UNFORMATTED_BUFFER_SIZE"),
            conversions: text("CONVERT_UNIT").and_then(|text| conversions(&text)).unwrap_or_default(),
        }
    })
}

impl Environment {
    pub fn conversion(&self, unit: i32) -> Option<Convert> {
        self.conversions.iter().rfind(|(units, _)| units.contains(&unit)).map(|&(_, convert)| convert)
    }
}

/// `big_endian;native:10-20,25`. Units with no mode are big-endian.
fn conversions(text: &str) -> Option<Vec<(RangeInclusive<i32>, Convert)>> {
    let mode = |name: &str| super::modes::parse_keyword(name.trim().as_bytes());
    let mut rules = Vec::new();
    for clause in text.split(';').filter(|clause| !clause.is_empty()) {
        if let Some(convert) = mode(clause) {
            rules.insert(0, (i32::MIN..=i32::MAX, convert));
            continue;
        }
        let (name, units) = clause.split_once(':').unwrap_or(("big_endian", clause));
        for range in units.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            rules.push((first.trim().parse().ok()?..=last.trim().parse().ok()?, mode(name)?));
        }
    }
    Some(rules)
}

#[test]
fn exceptions_follow_the_default_conversion() {
    let all = i32::MIN..=i32::MAX;
    let expected = vec![(all, Convert::Swap), (10..=20, Convert::Native), (25..=25, Convert::Native)];
    assert_eq!(conversions("native:10-20,25;SWAP"), Some(expected));
    assert_eq!(conversions("sideways:3"), None);
}
