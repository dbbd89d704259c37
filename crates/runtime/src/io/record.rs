//! The current record of a formatted unit. It is held whole in memory, one byte to a character, whatever the medium
//! and the encoding.

use std::ops::Range;

use super::error::{self, Code, Error, Result};
use super::modes::{Access, Carriage, Encoding};
use super::unit::{Medium, Unit};
use crate::scalar::Scalar;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Between,
    /// The stream is already past the record, which began at `start`.
    Reading {
        start: u64,
        terminated: bool,
    },
    Writing,
}

#[derive(Default)]
pub struct Record {
    pub state: State,
    pub bytes: Vec<u8>,
    /// Where not 0, the code of a character outside ASCII that came from UTF-8 or from kind 4. It may be shorter.
    wide: Vec<u32>,
    /// It may lie beyond the end.
    pub position: usize,
    /// The left tab limit.
    pub left: usize,
    /// How many characters may be written.
    pub limit: usize,
    /// By edit descriptors of the current statement and its children, for SIZE=.
    pub characters_read: usize,
    /// Whether the latest statement had a `$` edit descriptor, so that only another can end the record.
    pub is_prompt: bool,
    /// Whether the start of the record has been written out and dropped.
    continued: bool,
    /// A newline, unless DEC's carriage control says otherwise.
    ending: Option<u8>,
    /// The end of the file, if its last line has been read and lacks an ending.
    open_end: Option<u64>,
}

impl Record {
    pub fn reset(&mut self, state: State) {
        self.bytes.clear();
        self.wide.clear();
        (self.state, self.position, self.left, self.continued) = (state, 0, 0, false);
    }

    pub fn begin_statement(&mut self) {
        self.left = if self.state == State::Between { 0 } else { self.position };
        (self.characters_read, self.is_prompt) = (0, false);
    }

    /// What is still to be read.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub fn is_utf16(&self) -> bool {
        matches!(self.bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
    }

    /// Removes the mark with which some editors start a file in UTF-8, and says whether there was one. It is called
    /// only when a value has proved bad, so a program that reads the mark as characters still gets it.
    #[cold]
    pub fn drop_byte_order_mark(&mut self) -> bool {
        let length = if self.wide.first() == Some(&0xfeff) { 1 } else { BYTE_ORDER_MARK.len() };
        let State::Reading { start, .. } = &mut self.state else { return false };
        if length > 1 && !self.bytes.starts_with(BYTE_ORDER_MARK) {
            return false;
        }
        *start += BYTE_ORDER_MARK.len() as u64;
        self.discard(length);
        true
    }

    #[inline]
    fn discard(&mut self, count: usize) {
        self.bytes.drain(..count);
        self.wide.drain(..count.min(self.wide.len()));
    }

    pub fn character(&self, index: usize) -> u32 {
        self.wide.get(index).copied().filter(|&code| code != 0).unwrap_or(self.bytes[index].into())
    }

    /// Assigns part of the record to a character variable.
    pub fn copy_to(&self, range: Range<usize>, variable: Scalar) {
        if variable.is_wide() {
            variable.set_characters(range.map(|index| self.character(index)));
        } else {
            variable.set_text(&self.bytes[range]);
        }
    }

    /// Puts ASCII text ahead of what is still to be read.
    pub fn insert(&mut self, text: &[u8]) {
        let at = self.position;
        self.bytes.splice(at..at, text.iter().copied());
        if at < self.wide.len() {
            self.wide.splice(at..at, text.iter().map(|_| 0));
        }
    }

    fn set_character(&mut self, index: usize, code: u32) {
        self.bytes[index] = code.try_into().unwrap_or(b'?');
        if code > 0x7f {
            self.wide.resize(self.wide.len().max(index + 1), 0);
            self.wide[index] = code;
        }
    }

    fn push(&mut self, code: u32) {
        self.bytes.push(0);
        self.set_character(self.bytes.len() - 1, code);
    }

    /// Any 31-bit code may be encoded, as in the first definition of UTF-8.
    fn decode_utf8(&mut self) -> Result {
        let mut bytes = std::mem::take(&mut self.bytes).into_iter();
        while let Some(first) = bytes.next() {
            let length = first.leading_ones();
            let add = |code: u32, _| {
                bytes.next().filter(|byte| byte >> 6 == 2).map(|byte| code << 6 | u32::from(byte & 0x3f))
            };
            let code =
                (1..length).try_fold(u32::from(first) & 0x7f >> length, add).filter(|_| matches!(length, 0 | 2..=6));
            self.push(code.ok_or_else(|| Code::ReadValue.because("Invalid UTF-8 encoding"))?);
        }
        Ok(())
    }

    pub fn encode_utf8(&self, range: Range<usize>) -> Vec<u8> {
        let mut text = Vec::new();
        for (index, &byte) in range.clone().zip(&self.bytes[range]) {
            let Some(&code @ 1..) = self.wide.get(index) else {
                text.push(byte);
                continue;
            };
            let trailing = ((code.ilog2() - 1) / 5).min(5);
            text.push(!(0x7f >> trailing) | (code >> (6 * trailing)) as u8);
            text.extend((0..trailing).rev().map(|group| 0x80 | (code >> (6 * group)) as u8 & 0x3f));
        }
        text
    }
}

/// What goes before and after a line that starts with this control character.
fn carriage_control(first: Option<&u8>) -> (&'static [u8], Option<u8>) {
    match first {
        Some(0) => (b"", None),
        Some(b'+') => (b"", Some(b'\r')),
        Some(b'0') => (b"\n\n", Some(b'\r')),
        Some(b'1') => (b"\x0c", Some(b'\r')),
        Some(b'$') => (b"\n", None),
        _ => (b"\n", Some(b'\r')),
    }
}

impl Unit {
    /// Reads the next record, unless one is current.
    #[inline]
    pub fn begin_reading(&mut self) -> Result {
        if matches!(self.record.state, State::Reading { .. }) { Ok(()) } else { self.read_record() }
    }

    pub fn read_record(&mut self) -> Result {
        let record = &mut self.record;
        record.reset(State::Between);
        let stream = match &mut self.medium {
            Medium::File(stream) => stream,
            Medium::Internal(internal) => {
                match internal.take()? {
                    text if text.is_wide() => text.characters().for_each(|code| record.push(code)),
                    text => record.bytes.extend_from_slice(text.bytes()),
                }
                record.state = State::Reading { start: 0, terminated: true };
                return Ok(());
            }
        };
        let (start, mut terminated) = (stream.position(), true);
        if self.properties.access == Access::Direct {
            record.bytes.resize(self.properties.record_length.unwrap_or(0) as usize, b' ');
            Code::BadOption.unless(stream.read(&mut record.bytes)? > 0, "Non-existing record number")?;
            self.next_record += 1;
        } else {
            terminated = stream.read_line(&mut record.bytes)?;
            if !terminated {
                if record.bytes.is_empty() {
                    return Err(self.reach_end());
                }
                record.open_end = (self.properties.access == Access::Sequential).then(|| stream.position());
            }
        }
        record.state = State::Reading { start, terminated };
        if self.properties.encoding == Encoding::Utf8 && !record.bytes.is_ascii() {
            record.decode_utf8()
        } else {
            Ok(())
        }
    }

    pub fn reach_end(&mut self) -> Error {
        self.after_endfile = self.properties.access == Access::Sequential && !self.is_internal();
        error::end_of_file()
    }

    /// Moves past the current record, or past the next if there is none.
    pub fn end_reading(&mut self) -> Result {
        let found = self.begin_reading();
        self.record.state = State::Between;
        found
    }

    /// Starts a record for output, unless one is current.
    #[inline]
    pub fn begin_writing(&mut self) -> Result {
        if self.record.state == State::Writing {
            return Ok(());
        }
        if self.record.open_end.is_some() {
            self.end_last_line()?;
        }
        self.leave_record()?;
        self.record.reset(State::Writing);
        self.record.limit = match &mut self.medium {
            Medium::File(_) => self.properties.record_length.map_or(usize::MAX, |length| length as usize),
            Medium::Internal(internal) => internal.current().map_or(0, Scalar::length),
        };
        Ok(())
    }

    /// Keeps a new record from running on from a line that has no ending.
    #[cold]
    fn end_last_line(&mut self) -> Result {
        let follows = self.record.open_end.take() == Some(self.stream().position());
        if follows && self.record.state == State::Between { self.stream().write(b"\n") } else { Ok(()) }
    }

    /// The next `width` characters of the record, blank, for output.
    #[inline(always)]
    pub fn field(&mut self, width: usize) -> Result<&mut [u8]> {
        let (start, end) = (self.record.position, self.record.position + width);
        if end > self.record.limit {
            return Err(self.overflow());
        }
        let record = &mut self.record;
        if start < record.bytes.len() {
            record.bytes.iter_mut().take(end).skip(start).for_each(|byte| *byte = b' ');
            record.wide.iter_mut().take(end).skip(start).for_each(|code| *code = 0);
        }
        if end > record.bytes.len() {
            record.bytes.resize(end, b' ');
        }
        record.position = end;
        Ok(&mut record.bytes[start..end])
    }

    #[cold]
    fn overflow(&mut self) -> Error {
        match &mut self.medium {
            Medium::Internal(internal) => {
                internal.current().map_or_else(error::end_of_file, |_| error::end_of_record())
            }
            Medium::File(_) if self.properties.access == Access::Direct => super::unformatted::direct_overflow(),
            Medium::File(_) => error::end_of_record(),
        }
    }

    #[inline]
    pub fn put(&mut self, text: &[u8]) -> Result {
        if !text.is_empty() {
            self.field(text.len())?.copy_from_slice(text);
        }
        Ok(())
    }

    /// Characters of kind 1 are written as they are, whatever the encoding.
    pub fn put_characters(&mut self, text: Scalar) -> Result {
        if !text.is_wide() {
            return self.put(text.bytes());
        }
        let start = self.record.position;
        self.field(text.length())?;
        text.characters().zip(start..).for_each(|(code, index)| self.record.set_character(index, code));
        Ok(())
    }

    /// Moves the first `count` characters of the record to the stream.
    #[inline]
    fn emit(&mut self, count: usize) -> Result {
        let (Medium::File(stream), record) = (&mut self.medium, &mut self.record) else { return Ok(()) };
        let mut skipped = 0;
        if !record.continued {
            record.ending = (self.properties.carriage == Carriage::List).then_some(b'\n');
            if self.properties.carriage == Carriage::Fortran {
                let (start, ending) = carriage_control(record.bytes.first());
                stream.write(start)?;
                (record.ending, skipped) = (ending, count.min(1));
            }
        }
        let written = if record.wide.is_empty() || self.properties.encoding == Encoding::Default {
            stream.write(&record.bytes[skipped..count])
        } else {
            stream.write(&record.encode_utf8(0..count)[skipped..])
        };
        record.discard(count);
        (record.position, record.left, record.continued) = (record.position.saturating_sub(count), 0, true);
        record.limit -= count;
        written
    }

    /// Ends the record being written.
    pub fn end_writing(&mut self) -> Result {
        self.record.state = State::Between;
        if let Medium::Internal(internal) = &mut self.medium {
            self.record.copy_to(0..self.record.bytes.len(), internal.take()?);
            return Ok(());
        }
        self.emit(self.record.bytes.len())?;
        if self.properties.access == Access::Direct {
            self.next_record += 1;
            let padding = self.record.limit as u64;
            return self.stream().fill(b' ', padding);
        }
        if let Some(ending) = self.record.ending {
            self.stream().write(&[ending])?;
        }
        self.stream().truncate()
    }

    pub fn write_next_record(&mut self) -> Result {
        self.end_writing()?;
        self.begin_writing()
    }

    /// Ends a non-advancing output statement. What is left of the position can no longer change.
    pub fn pause_writing(&mut self) -> Result {
        if self.is_internal() {
            return self.end_writing();
        }
        self.field(0)?;
        self.emit(self.record.position)?;
        if self.properties.access == Access::Sequential { self.stream().truncate() } else { Ok(()) }
    }

    pub fn emit_pending_output(&mut self) -> Result {
        if self.record.state == State::Writing && !self.record.bytes.is_empty() {
            self.emit(self.record.bytes.len())
        } else {
            Ok(())
        }
    }

    /// The offset in the file of the current position.
    pub fn offset(&mut self) -> u64 {
        let count = self.record.position.min(self.record.bytes.len());
        match self.record.state {
            State::Reading { start, .. } if self.record.wide.is_empty() => start + count as u64,
            State::Reading { start, .. } => start + self.record.encode_utf8(0..count).len() as u64,
            State::Between | State::Writing => self.stream().position(),
        }
    }

    /// Forgets a record that non-advancing I/O left current, and leaves the stream at the position in it.
    #[inline]
    pub fn leave_record(&mut self) -> Result {
        if self.record.state == State::Between {
            return Ok(());
        }
        self.emit_pending_output()?;
        let offset = self.offset();
        self.record.state = State::Between;
        self.stream().seek(offset)
    }

    /// Before the file is positioned or closed, ends a record that non-advancing output left current.
    pub fn end_pending_record(&mut self) -> Result {
        let pending = self.record.state == State::Writing
            && !self.record.is_prompt
            && (self.properties.access != Access::Stream || self.stream().is_at_end());
        if pending { self.end_writing() } else { self.leave_record() }
    }
}
