//! What to say of a character that is not ASCII where only Fortran's own may stand. Most come from a word processor or
//! a web page, and look like the one that was meant.

use source::{Diagnostic, Span};

/// Its name, and what to write instead.
fn lookalike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ("a typographic space", "a plain space"),
        '\u{200b}' | '\u{feff}' => ("an invisible character", "nothing"),
        '\u{2018}' | '\u{2019}' => ("a typographic quote", "`'`"),
        '\u{201c}' | '\u{201d}' => ("a typographic quote", "`\"`"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "`-`"),
        _ => return None,
    })
}

/// The character that starts `text`, and its length. What is not UTF-8 is taken to be from Windows code page 1252.
fn first_character(text: &[u8]) -> (char, usize) {
    match text.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some(character) => (character, character.len_utf8()),
        None => match text[0] {
            0x91 => ('\u{2018}', 1),
            0x92 => ('\u{2019}', 1),
            0x93 => ('\u{201c}', 1),
            0x94 => ('\u{201d}', 1),
            0x96 => ('\u{2013}', 1),
            byte => (byte.into(), 1),
        },
    }
}

/// The error for the first such character outside a literal in `text`, which is at offset `origin`.
pub(crate) fn find(text: &[u8], origin: u32) -> Option<Diagnostic> {
    let mut quote = None;
    let offset = text.iter().position(|&byte| {
        match quote {
            None if matches!(byte, b'\'' | b'"') => quote = Some(byte),
            Some(open) if byte == open => quote = None,
            _ => {}
        }
        quote.is_none() && !byte.is_ascii()
    })?;
    let (character, length) = first_character(&text[offset..]);
    let (start, code) = (origin + offset as u32, u32::from(character));
    let error = |what| Diagnostic::error(Span::new(start, start + length as u32), format!("U+{code:04X} is {what}"));
    Some(match lookalike(character) {
        Some((name, instead)) => error(name).help(format!("write {instead} in its place")),
        None => error("not ASCII").help("it can stand only in a comment or a character literal"),
    })
}
