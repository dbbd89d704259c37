//! What the report of bad input adds to its message: the text, a mark under the fault, and a cause that is hard to see.

use std::ops::Range;

use super::record::Record;

/// Characters shown on each side of the mark.
const REACH: usize = 60;

/// Starts with a newline, unless it is empty.
pub fn excerpt(record: &Record) -> String {
    if record.is_utf16() {
        return "\nThe file is in UTF-16: save it as UTF-8.".into();
    }
    let read = record.bytes[..record.position.min(record.bytes.len())].trim_ascii_end();
    let start = read.len().saturating_sub(REACH);
    let text = shown(record, start..record.bytes.len().min(read.len() + REACH));
    if text.trim().is_empty() {
        return String::new();
    }
    let before = shown(record, start..read.len());
    let value = before.rsplit([' ', ',']).next().unwrap_or_default();
    format!("\n{}\n{}^{}", text.trim_end(), " ".repeat(before.chars().count().saturating_sub(1)), cause(value))
}

fn shown(record: &Record, range: Range<usize>) -> String {
    let printable = |character| match character {
        '\t' => ' ',
        '\u{feff}' | '\0'..' ' | '\x7f'..'\u{a0}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    String::from_utf8_lossy(&record.encode_utf8(range)).chars().map(printable).collect()
}

fn cause(value: &str) -> &'static str {
    if !value.is_ascii() {
        "\nThis has a character that is not printable ASCII, such as a typographic minus, quote or space."
    } else if value.contains(';') {
        "\nSemicolons separate values only under DECIMAL='COMMA'."
    } else {
        ""
    }
}
