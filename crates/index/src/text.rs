//! The contents of one file, and positions in it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// As the compiler read it: with no byte order mark, and not always UTF-8.
pub struct Text {
    pub path: PathBuf,
    pub bytes: Arc<Vec<u8>>,
    /// In fixed form, the last column that is read.
    pub fixed_width: Option<usize>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Text {
    pub fn new(path: PathBuf, bytes: Arc<Vec<u8>>, fixed_width: Option<usize>) -> Text {
        Text { path, bytes, fixed_width, line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &self.bytes).map(|end| end as u32 + 1)).collect()
        })
    }

    /// Lines count from 0. After a final newline there is one more, which is empty.
    pub fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset) - 1
    }

    /// Without its line ending. A line past the last is empty.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = self.line_starts().get(line).map_or(self.bytes.len(), |&start| start as usize);
        let end = self.line_starts().get(line + 1).map_or(self.bytes.len(), |&next| next as usize - 1);
        start..end - usize::from(self.bytes[start..end].ends_with(b"\r"))
    }

    pub fn line(&self, line: usize) -> Cow<'_, str> {
        self.slice(self.line_range(line))
    }

    /// What is not UTF-8 is taken for Latin-1.
    pub fn slice(&self, range: Range<usize>) -> Cow<'_, str> {
        let bytes = &self.bytes[range];
        str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed)
    }
}

/// With no `.` or `..` that can be left out, so that a file has one path however it is included.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(component),
        }
    }
    result
}

/// How many folders two paths share.
pub fn nearness(first: &Path, second: &Path) -> usize {
    first.components().zip(second.components()).take_while(|(a, b)| a == b).count()
}
