//! Unformatted transfers.
//!
//! A sequential record is one or more subrecords, each with its length before and after it. The length before is
//! negative if another subrecord follows, and the length after is negative if another came before.

use std::mem::MaybeUninit;

use abi::descriptor::Category;

use super::error::{Code, Error, Result};
use super::modes::Access;
use super::unit::{Medium, Unit};
use crate::array::Run;
use crate::program;
use crate::scalar::{Type, copy_short, elements, elements_mut};

/// Elements that are apart, or whose bytes are swapped, go through a buffer of this size.
const BLOCK: usize = 8192;

/// The record being transferred.
#[derive(Default)]
pub struct Unformatted {
    /// Bytes left in the current subrecord, or in the record if the access is not sequential.
    left: u64,
    /// Bytes that RECL= still allows in a sequential record.
    allowed: u64,
    /// Where the subrecord being written began.
    start: u64,
    /// What the marker before the subrecord being read says, and the one after it must.
    length: u64,
    /// In reading, whether a subrecord follows this one. In writing, whether one came before.
    chained: bool,
}

pub fn direct_overflow() -> Error {
    Code::DirectOverflow.because("Write exceeds length of DIRECT access record")
}

fn past_record() -> Error {
    Code::ShortRecord.because("I/O past end of record on unformatted file")
}

fn marker_size() -> u64 {
    if program::options().long_record_markers { 8 } else { 4 }
}

impl Unit {
    /// The file ended within the data.
    #[cold]
    fn cut_short(&mut self) -> Error {
        match self.properties.access {
            Access::Sequential => self.damaged(Code::CorruptFile),
            Access::Direct => past_record(),
            _ => self.reach_end(),
        }
    }

    #[cold]
    fn damaged(&self, code: Code) -> Error {
        code.because(format!("Unformatted file structure has been corrupted{}", self.describe()))
    }

    /// None at the end of the file.
    #[inline(always)]
    fn read_marker(&mut self) -> Result<Option<i64>> {
        let (swap, size, mut bytes) = (self.properties.swap_bytes, marker_size(), [0; 8]);
        let count = if size == 4 { self.stream().read(&mut bytes[..4])? } else { self.stream().read(&mut bytes)? };
        let (short, long) = (i32::from_ne_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]), i64::from_ne_bytes(bytes));
        match (count as u64, size) {
            (0, _) => Ok(None),
            (4, 4) => Ok(Some(if swap { short.swap_bytes() } else { short }.into())),
            (8, 8) => Ok(Some(if swap { long.swap_bytes() } else { long })),
            _ => Err(self.damaged(Code::BadMarker)),
        }
    }

    /// Writes here, or over the marker at an `earlier` position.
    #[inline(always)]
    fn write_marker(&mut self, length: i64, earlier: Option<u64>) -> Result {
        let (short, long) = if self.properties.swap_bytes {
            ((length as i32).swap_bytes(), length.swap_bytes())
        } else {
            (length as i32, length)
        };
        match (earlier, marker_size()) {
            (None, 4) => self.stream().write(&short.to_ne_bytes()),
            (None, _) => self.stream().write(&long.to_ne_bytes()),
            (Some(position), 4) => self.stream().overwrite(position, &short.to_ne_bytes()),
            (Some(position), _) => self.stream().overwrite(position, &long.to_ne_bytes()),
        }
    }

    pub fn backspace_unformatted(&mut self) -> Result {
        let mut end = self.stream().position();
        while end > 0 {
            let marker = end.checked_sub(marker_size()).ok_or_else(|| self.damaged(Code::CorruptFile))?;
            self.stream().seek(marker)?;
            let length = self.read_marker()?.ok_or_else(|| self.damaged(Code::CorruptFile))?;
            let start = marker.checked_sub(length.unsigned_abs() + marker_size());
            end = start.ok_or_else(|| self.damaged(Code::CorruptFile))?;
            self.stream().seek(end)?;
            if self.read_marker()?.map(i64::unsigned_abs) != Some(length.unsigned_abs()) {
                return Err(self.damaged(Code::CorruptFile));
            }
            if length >= 0 {
                break;
            }
        }
        self.stream().seek(end)
    }
}

impl Unformatted {
    #[inline(always)]
    pub fn begin(&mut self, unit: &mut Unit, reading: bool) -> Result {
        let length = unit.properties.record_length.unwrap_or(u64::MAX);
        (self.left, self.allowed) = (length, u64::MAX);
        match unit.properties.access {
            Access::Sequential if reading => self.begin_reading(unit)?,
            Access::Sequential => self.begin_writing(unit).map(|()| self.allowed = length)?,
            Access::Direct if reading => {
                Code::BadOption.unless(!unit.stream().is_at_end(), "Non-existing record number")?
            }
            _ => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn begin_reading(&mut self, unit: &mut Unit) -> Result {
        let Some(length) = unit.read_marker()? else {
            return Err(if self.chained { unit.damaged(Code::CorruptFile) } else { unit.reach_end() });
        };
        (self.left, self.length, self.chained) = (length.unsigned_abs(), length.unsigned_abs(), length < 0);
        Ok(())
    }

    #[inline(always)]
    fn end_reading(&mut self, unit: &mut Unit) -> Result {
        if self.left > 0 {
            unit.stream().skip(std::mem::take(&mut self.left))?;
        }
        let is_sound = unit.read_marker()?.is_some_and(|length| length.unsigned_abs() == self.length);
        is_sound.then_some(()).ok_or_else(|| unit.damaged(Code::CorruptFile))
    }

    #[inline(always)]
    fn begin_writing(&mut self, unit: &mut Unit) -> Result {
        self.start = unit.stream().position();
        self.left = program::options().max_subrecord_length.into();
        unit.write_marker(0, None)
    }

    #[inline(always)]
    fn end_writing(&mut self, unit: &mut Unit, continues: bool) -> Result {
        let length = (unit.stream().position() - self.start - marker_size()) as i64;
        unit.write_marker(if continues { -length } else { length }, Some(self.start))?;
        unit.write_marker(if std::mem::replace(&mut self.chained, true) { -length } else { length }, None)
    }

    #[inline(never)]
    fn read(&mut self, unit: &mut Unit, mut data: &mut [u8]) -> Result {
        loop {
            let (part, rest) = data.split_at_mut(self.left.min(data.len() as u64) as usize);
            self.left -= part.len() as u64;
            if unit.stream().read(part)? < part.len() {
                return Err(unit.cut_short());
            }
            if rest.is_empty() {
                return Ok(());
            }
            if !self.chained {
                return Err(past_record());
            }
            self.end_reading(unit)?;
            self.begin_reading(unit)?;
            data = rest;
        }
    }

    #[inline(never)]
    fn write(&mut self, unit: &mut Unit, data: &[u8]) -> Result {
        let (mut data, excess) = data.split_at(self.allowed.min(data.len() as u64) as usize);
        self.allowed -= data.len() as u64;
        while data.len() as u64 > self.left {
            if unit.properties.access != Access::Sequential {
                return Err(direct_overflow());
            }
            unit.stream().write(data.split_off(..self.left as usize).unwrap_or_default())?;
            self.end_writing(unit, true)?;
            self.begin_writing(unit)?;
        }
        self.left -= data.len() as u64;
        unit.stream().write(data)?;
        if excess.is_empty() { Ok(()) } else { Err(past_record()) }
    }

    /// The usual case, with no call in it: a few bytes that go straight to or from the buffer. None in any other.
    #[inline(always)]
    pub unsafe fn transfer_short(
        &mut self,
        unit: &mut Unit,
        reading: bool,
        address: *mut u8,
        bytes: i64,
    ) -> Option<()> {
        let count = bytes as u64;
        let Medium::File(stream) = &mut unit.medium else { return None };
        if !(4..=32).contains(&count) || count > self.left.min(self.allowed) || unit.properties.swap_bytes {
            return None;
        }
        if reading {
            copy_short(elements_mut(address, bytes), stream.buffered(count as usize)?)
        } else {
            copy_short(stream.room(count as usize)?, elements(address, bytes))
        }
        (self.left, self.allowed) = (self.left - count, self.allowed - count);
        Some(())
    }

    pub unsafe fn transfer(&mut self, unit: &mut Unit, reading: bool, run: Run, ty: Type) -> Result {
        if unit.properties.swap_bytes || (run.stride != ty.size as isize && run.count > 1) {
            return self.transfer_in_blocks(unit, reading, run, ty);
        }
        let bytes = (run.count * ty.size) as i64;
        if reading {
            self.read(unit, elements_mut(run.first, bytes))
        } else {
            self.write(unit, elements(run.first, bytes))
        }
    }

    #[inline(never)]
    unsafe fn transfer_in_blocks(&mut self, unit: &mut Unit, reading: bool, mut run: Run, ty: Type) -> Result {
        let word = match ty.category {
            _ if !unit.properties.swap_bytes => 1,
            Category::Character => ty.kind.into(),
            Category::Complex => ty.size / 2,
            _ => ty.size,
        };
        let swap = |data: &mut [u8]| data.chunks_exact_mut(word).take_while(|_| word > 1).for_each(<[u8]>::reverse);
        let (mut block, mut large) = (MaybeUninit::<[u8; BLOCK]>::uninit(), Vec::new());
        if ty.size > BLOCK {
            large.resize(ty.size, 0);
        }
        let storage = if large.is_empty() { block.as_mut_ptr().cast() } else { large.as_mut_ptr() };
        while run.count > 0 && ty.size > 0 {
            let part = Run { count: run.count.min((BLOCK / ty.size).max(1)), ..run };
            let data = elements_mut(storage, (part.count * ty.size) as i64);
            if reading {
                self.read(unit, data)?;
                swap(data);
                part.scatter(ty.size, data.as_ptr());
            } else {
                part.gather(ty.size, data.as_mut_ptr());
                swap(data);
                self.write(unit, data)?;
            }
            run = Run {
                first: run.first.wrapping_offset(part.count as isize * run.stride),
                count: run.count - part.count,
                ..run
            };
        }
        Ok(())
    }

    #[inline(always)]
    pub fn end(&mut self, unit: &mut Unit, reading: bool) -> Result {
        match unit.properties.access {
            Access::Sequential if reading => loop {
                self.end_reading(unit)?;
                if !self.chained {
                    return Ok(());
                }
                self.begin_reading(unit)?;
            },
            Access::Sequential => self.end_writing(unit, false).and_then(|()| unit.stream().truncate()),
            Access::Direct => {
                unit.next_record += 1;
                if reading { unit.stream().skip(self.left) } else { unit.stream().fill(0, self.left) }
            }
            _ => Ok(()),
        }
    }
}
