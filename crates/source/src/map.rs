//! One space of offsets that covers every file and every text derived from files.
//!
//! The preprocessor's output and the normalised statements are derived texts. Each carries a run-length map to the
//! text that it was made from, so following runs always ends in a file.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

/// A range of offsets in a [`SourceMap`]. The default span has no location.
///
/// Offsets mean nothing to another compilation, so a span is serialised as nothing, and read back as the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    #[serde(skip)]
    pub start: u32,
    #[serde(skip)]
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        match (self.is_known(), other.is_known()) {
            (true, true) => Span::new(self.start.min(other.start), self.end.max(other.end)),
            (true, false) => self,
            (false, _) => other,
        }
    }

    pub fn is_known(self) -> bool {
        self.start != 0
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}..{}", self.start, self.end)
    }
}

/// A position as the user knows it. Lines and columns count from 1; all is empty or zero for an unknown span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

/// Bytes of a derived text, from `start` up to the next run, and where they came from.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    origin: u32,
    /// The length of the origin. Bytes beyond it, as in a long macro expansion, map to its last byte.
    origin_length: u32,
}

/// A text under construction that remembers where each byte came from.
#[derive(Default)]
pub struct DerivedText {
    bytes: Vec<u8>,
    runs: Vec<Run>,
}

impl DerivedText {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Appends bytes that correspond one to one to those at offset `origin`.
    #[inline]
    pub fn copy(&mut self, bytes: &[u8], origin: u32) {
        let (start, length) = (self.bytes.len() as u32, bytes.len() as u32);
        match self.runs.last_mut() {
            Some(run) if run.origin + run.origin_length == origin && run.start + run.origin_length == start => {
                run.origin_length += length;
            }
            _ => self.runs.push(Run { start, origin, origin_length: length }),
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Appends bytes that replace `origin`.
    pub fn substitute(&mut self, bytes: &[u8], origin: Span) {
        let origin_length = origin.end - origin.start;
        self.runs.push(Run { start: self.bytes.len() as u32, origin: origin.start, origin_length });
        self.bytes.extend_from_slice(bytes);
    }

    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        while self.runs.last().is_some_and(|run| run.start as usize >= length) {
            self.runs.pop();
        }
        if let Some(run) = self.runs.last_mut() {
            run.origin_length = run.origin_length.min(length as u32 - run.start);
        }
    }
}

#[derive(Clone)]
struct Buffer {
    base: u32,
    bytes: Arc<Vec<u8>>,
    provenance: Provenance,
}

#[derive(Clone)]
enum Provenance {
    File(File),
    Derived(Vec<Run>),
}

#[derive(Clone)]
struct File {
    path: String,
    line_starts: OnceLock<Vec<u32>>,
    markers: Vec<LineMarker>,
}

/// A `# 12 "name"` line: the line that starts at `offset` is to be called `line` of `path`.
#[derive(Clone)]
struct LineMarker {
    offset: u32,
    line: u32,
    path: String,
}

/// The line of a file in which a span starts.
pub(crate) struct SourceLine<'a> {
    pub location: Location<'a>,
    pub text: &'a [u8],
    /// The part of `text` that the span covers.
    pub range: std::ops::Range<usize>,
}

/// Every text of a compilation.
#[derive(Clone, Default)]
pub struct SourceMap {
    buffers: Vec<Buffer>,
}

impl SourceMap {
    pub fn new() -> SourceMap {
        SourceMap::default()
    }

    /// Adds a file. Returns the offset of its first byte, and its bytes.
    pub fn add_file(&mut self, path: String, bytes: Vec<u8>) -> (u32, Arc<Vec<u8>>) {
        self.add(bytes, Provenance::File(File { path, line_starts: OnceLock::new(), markers: Vec::new() }))
    }

    /// Adds a derived text. Returns the offset of its first byte, and its bytes.
    pub fn add_derived(&mut self, text: DerivedText) -> (u32, Arc<Vec<u8>>) {
        self.add(text.bytes, Provenance::Derived(text.runs))
    }

    fn add(&mut self, bytes: Vec<u8>, provenance: Provenance) -> (u32, Arc<Vec<u8>>) {
        // The gap gives the end of each buffer an offset of its own, and leaves zero unused.
        let base = self.buffers.last().map_or(0, |last| last.base + last.bytes.len() as u32) + 1;
        let bytes = Arc::new(bytes);
        self.buffers.push(Buffer { base, bytes: Arc::clone(&bytes), provenance });
        (base, bytes)
    }

    /// Renumbers the line after the one that holds `offset`, and renames its file if `path` is given.
    pub fn add_line_marker(&mut self, offset: u32, line: u32, path: Option<String>) {
        let Some((index, offset)) = self.resolve(offset) else { return };
        let Buffer { bytes, provenance: Provenance::File(file), .. } = &mut self.buffers[index] else { return };
        let Some(newline) = memchr::memchr(b'\n', &bytes[offset as usize..]) else { return };
        let path = path.unwrap_or_else(|| file.markers.last().map_or(&file.path, |marker| &marker.path).clone());
        file.markers.push(LineMarker { offset: offset + newline as u32 + 1, line, path });
    }

    /// The text of a span. For a span of the syntax tree this is normalised text, in its original case.
    pub fn text(&self, span: Span) -> &[u8] {
        let Some(index) = self.buffer_at(span.start) else { return &[] };
        let Buffer { base, bytes, .. } = &self.buffers[index];
        bytes.get((span.start - base) as usize..(span.end - base) as usize).unwrap_or_default()
    }

    /// Where a span starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        self.source_line(span).map(|line| line.location).unwrap_or_default()
    }

    /// Every file, with the offset of its first byte, its path and its bytes.
    pub fn files(&self) -> impl Iterator<Item = (u32, &str, &Arc<Vec<u8>>)> {
        self.buffers.iter().filter_map(|buffer| match &buffer.provenance {
            Provenance::File(file) => Some((buffer.base, file.path.as_str(), &buffer.bytes)),
            Provenance::Derived(_) => None,
        })
    }

    /// The offset, inside one of the [`files`](Self::files), of the byte that this one was made from.
    pub fn origin(&self, offset: u32) -> Option<u32> {
        self.resolve(offset).map(|(index, local)| self.buffers[index].base + local)
    }

    fn buffer_at(&self, offset: u32) -> Option<usize> {
        self.buffers.partition_point(|buffer| buffer.base <= offset).checked_sub(1)
    }

    /// Follows an offset back to a file: the index of its buffer, and the offset within it.
    fn resolve(&self, mut offset: u32) -> Option<(usize, u32)> {
        loop {
            let index = self.buffer_at(offset)?;
            let buffer = &self.buffers[index];
            let local = (offset - buffer.base).min(buffer.bytes.len() as u32);
            let Provenance::Derived(runs) = &buffer.provenance else { return Some((index, local)) };
            let run = runs[runs.partition_point(|run| run.start <= local).checked_sub(1)?];
            offset = run.origin + (local - run.start).min(run.origin_length.saturating_sub(1));
        }
    }

    pub(crate) fn source_line(&self, span: Span) -> Option<SourceLine<'_>> {
        let (index, offset) = self.resolve(span.start)?;
        let Buffer { bytes, provenance: Provenance::File(file), .. } = &self.buffers[index] else { return None };
        let starts = file.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|newline| newline as u32 + 1)).collect()
        });
        let line_of = |offset: u32| starts.partition_point(|&start| start <= offset);
        let physical = line_of(offset);
        let (path, line) = match file.markers[..file.markers.partition_point(|marker| marker.offset <= offset)].last() {
            Some(marker) => (&marker.path, marker.line.saturating_add((physical - line_of(marker.offset)) as u32)),
            None => (&file.path, physical as u32),
        };
        let start = starts[physical - 1] as usize;
        let text = &bytes[start..starts.get(physical).map_or(bytes.len(), |&next| next as usize - 1)];
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        let first = (offset as usize - start).min(text.len());
        let end = match self.resolve(span.end.saturating_sub(1).max(span.start)) {
            Some((last_index, last)) if last_index == index && last >= offset => last as usize + 1 - start,
            _ => first + 1,
        };
        let location = Location { file: path, line, column: first as u32 + 1 };
        Some(SourceLine { location, text, range: first..end.min(text.len()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_text_leads_back_to_its_file() {
        let mut map = SourceMap::new();
        let (base, _) = map.add_file("a.f90".into(), b"x = &\n  N + 1\n".to_vec());
        let mut text = DerivedText::default();
        text.copy(b"x = ", base);
        text.substitute(b"1000", Span::new(base + 8, base + 9));
        text.copy(b" + 1", base + 9);
        let (derived, _) = map.add_derived(text);
        let at = |offset| map.location(Span::new(derived + offset, derived + offset + 1));
        assert_eq!(at(2), Location { file: "a.f90", line: 1, column: 3 });
        assert_eq!(at(7), Location { file: "a.f90", line: 2, column: 3 });
        assert_eq!(at(9), Location { file: "a.f90", line: 2, column: 5 });
    }

    #[test]
    fn line_markers_rename_what_follows() {
        let mut map = SourceMap::new();
        let (base, _) = map.add_file("pp.f90".into(), b"# 7 \"a.F90\"\nx\ny\n".to_vec());
        map.add_line_marker(base, 7, Some("a.F90".into()));
        assert_eq!(map.location(Span::new(base + 14, base + 15)), Location { file: "a.F90", line: 8, column: 1 });
        assert_eq!(map.location(Span::default()), Location::default());
    }
}
