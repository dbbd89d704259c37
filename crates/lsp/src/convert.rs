//! Between the protocol's URIs and UTF-16 columns, and paths and byte offsets.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use index::{Hit, Kind, Node, Place, Text};
use lsp_types::{Location, Position, Range, SymbolKind, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

/// A document that is no file, such as `untitled:Untitled-1`, has its URI for a relative path.
pub fn path(uri: &Uri) -> PathBuf {
    if !uri.as_str().starts_with("file:") {
        return uri.as_str().into();
    }
    index::normalized(Path::new(&OsString::from_vec(percent_decode_str(uri.path().as_str()).collect())))
}

pub fn uri(path: &Path) -> Uri {
    let other = path.to_str().filter(|_| path.is_relative()).and_then(|uri| uri.parse().ok());
    let file = || format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)).parse();
    other.unwrap_or_else(|| file().expect("an escaped path makes a URI"))
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(text: &Text, position: Position) -> usize {
    let line = text.line_range(position.line as usize);
    let Ok(characters) = str::from_utf8(&text.bytes[line.clone()]) else {
        return line.end.min(line.start + position.character as usize);
    };
    let mut columns = characters.char_indices().scan(0, |column, (offset, character)| {
        Some((std::mem::replace(column, *column + character.len_utf16() as u32), offset))
    });
    columns.find(|&(column, _)| column >= position.character).map_or(line.end, |(_, offset)| line.start + offset)
}

pub fn position(text: &Text, offset: usize) -> Position {
    let line = text.line_of(offset);
    Position::new(line as u32, text.slice(text.line_range(line).start..offset).encode_utf16().count() as u32)
}

pub fn range(place: &Place) -> Range {
    Range::new(position(place.text, place.range.start), position(place.text, place.range.end))
}

pub fn location(place: &Place) -> Location {
    Location::new(uri(&place.text.path), range(place))
}

/// Each place once, in order.
pub fn locations<'a>(hits: impl IntoIterator<Item = Hit<'a>>) -> Vec<Location> {
    index::distinct(hits.into_iter()).into_iter().map(|hit| location(&hit.place())).collect()
}

pub fn symbol_kind(node: Node) -> SymbolKind {
    match node.kind {
        Kind::Program | Kind::Module | Kind::Submodule | Kind::BlockData => SymbolKind::MODULE,
        Kind::Procedure | Kind::Intrinsic => SymbolKind::FUNCTION,
        Kind::Generic => SymbolKind::INTERFACE,
        Kind::Type => SymbolKind::STRUCT,
        Kind::Component => SymbolKind::FIELD,
        Kind::Binding => SymbolKind::METHOD,
        Kind::Constant | Kind::Macro => SymbolKind::CONSTANT,
        Kind::Common | Kind::Namelist => SymbolKind::NAMESPACE,
        Kind::Construct | Kind::Label => SymbolKind::KEY,
        Kind::Variable | Kind::Argument | Kind::Alias | Kind::Unknown => SymbolKind::VARIABLE,
    }
}
