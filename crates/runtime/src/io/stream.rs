//! A file as bytes, through one buffer for reading and writing.

use std::ffi::c_int;
use std::mem::zeroed;

use super::environment;
use super::error::{self, Result};
use crate::scalar::copy_short;
use crate::system::errno;

/// The device and the inode.
pub type Identity = (u64, u64);

/// At the start or after a jump, reading a whole buffer would mostly be wasted.
const FIRST_READ: usize = 4096;

/// `buffer[..filled]` mirrors the file from the offset `start`, except that `dirty` is yet to be written.
pub struct Stream {
    descriptor: c_int,
    /// It grows on demand, up to `capacity`, since many files are small.
    buffer: Vec<u8>,
    capacity: usize,
    start: u64,
    cursor: usize,
    filled: usize,
    dirty: (usize, usize),
    /// The descriptor's own offset. Other processes may share it, so it is set only when it has to change.
    offset: u64,
    /// Without what is in the buffer. Nor does it count what others have put in a standard stream's file, since that
    /// is not ours to truncate.
    stored_size: u64,
    next_read: usize,
    regular: bool,
    /// Whether output is written at the end of each statement.
    pub prompt: bool,
    pub identity: Identity,
}

pub fn identity(file: libc::stat) -> Identity {
    (file.st_dev, file.st_ino)
}

const CLEAN: (usize, usize) = (usize::MAX, 0);

fn status(descriptor: c_int) -> libc::stat {
    unsafe {
        let mut status = zeroed();
        libc::fstat(descriptor, &mut status);
        status
    }
}

fn retry(mut call: impl FnMut() -> isize) -> Result<usize> {
    loop {
        match usize::try_from(call()) {
            Ok(count) => return Ok(count),
            Err(_) if errno() == libc::EINTR => {}
            Err(_) => return Err(error::system()),
        }
    }
}

impl Stream {
    pub fn new(descriptor: c_int, buffer_size: usize) -> Stream {
        let status = status(descriptor);
        let regular = status.st_mode & libc::S_IFMT == libc::S_IFREG;
        let offset = if regular { unsafe { libc::lseek(descriptor, 0, libc::SEEK_CUR) }.max(0) as u64 } else { 0 };
        Stream {
            descriptor,
            buffer: Vec::new(),
            capacity: buffer_size,
            start: offset,
            cursor: 0,
            filled: 0,
            dirty: CLEAN,
            offset,
            stored_size: if descriptor <= libc::STDERR_FILENO { offset } else { status.st_size as u64 },
            next_read: FIRST_READ.min(buffer_size),
            regular,
            prompt: !regular || environment().unbuffered_all,
            identity: identity(status),
        }
    }

    pub fn descriptor(&self) -> c_int {
        self.descriptor
    }

    /// Whether it is standard input, output or error, which other processes and units may share.
    pub fn is_standard(&self) -> bool {
        self.descriptor <= libc::STDERR_FILENO
    }

    pub fn is_pipe(&self) -> bool {
        !self.regular && status(self.descriptor).st_mode & libc::S_IFMT == libc::S_IFIFO
    }

    pub fn is_regular(&self) -> bool {
        self.regular
    }

    pub fn position(&self) -> u64 {
        self.start + self.cursor as u64
    }

    fn known_size(&self) -> u64 {
        if self.filled == 0 { self.stored_size } else { self.stored_size.max(self.start + self.filled as u64) }
    }

    /// Asks the system, since another process may have changed the file.
    pub fn size(&mut self) -> u64 {
        if !self.regular {
            return self.known_size();
        }
        let size = status(self.descriptor).st_size as u64;
        if !self.is_standard() {
            self.stored_size = size;
        }
        size.max(self.known_size())
    }

    pub fn is_at_end(&mut self) -> bool {
        self.position() >= self.known_size() && self.position() >= self.size()
    }

    #[inline(always)]
    pub fn seek(&mut self, position: u64) -> Result {
        match position.checked_sub(self.start) {
            Some(cursor) if cursor <= self.filled as u64 => self.cursor = cursor as usize,
            _ => {
                self.restart_at(position)?;
                self.next_read = FIRST_READ.min(self.capacity);
            }
        }
        Ok(())
    }

    /// Empties the buffer, so that what is read next comes from the file.
    #[inline(never)]
    pub fn restart_at(&mut self, position: u64) -> Result {
        let flushed = self.flush();
        self.stored_size = self.known_size();
        (self.start, self.cursor, self.filled) = (position, 0, 0);
        flushed
    }

    /// Calls `read` or `write` at an offset, or else `pread` or `pwrite`, which save a seek.
    fn transfer_at(&mut self, offset: u64, mut call: impl FnMut(Option<i64>) -> isize) -> Result<usize> {
        if offset != self.offset {
            if self.regular && !self.is_standard() {
                return retry(|| call(Some(offset as i64)));
            }
            if unsafe { libc::lseek(self.descriptor, offset as i64, libc::SEEK_SET) } < 0 {
                return Err(error::system());
            }
            self.offset = offset;
        }
        retry(|| call(None)).inspect(|&count| self.offset += count as u64)
    }

    fn write_through(&mut self, mut offset: u64, mut data: &[u8]) -> Result {
        let descriptor = self.descriptor;
        while !data.is_empty() {
            let count = self.transfer_at(offset, |at| match at {
                Some(at) => unsafe { libc::pwrite(descriptor, data.as_ptr().cast(), data.len(), at) },
                None => unsafe { libc::write(descriptor, data.as_ptr().cast(), data.len()) },
            })?;
            if count == 0 {
                return Err(error::system_error(libc::ENOSPC));
            }
            (offset, data) = (offset + count as u64, &data[count..]);
            self.stored_size = self.stored_size.max(offset);
        }
        Ok(())
    }

    fn read_through(&mut self, data: &mut [u8]) -> Result<usize> {
        let descriptor = self.descriptor;
        self.transfer_at(self.start, |at| match at {
            Some(at) => unsafe { libc::pread(descriptor, data.as_mut_ptr().cast(), data.len(), at) },
            None => unsafe { libc::read(descriptor, data.as_mut_ptr().cast(), data.len()) },
        })
    }

    /// Output that cannot be written is reported once, and dropped.
    pub fn flush(&mut self) -> Result {
        let (low, high) = std::mem::replace(&mut self.dirty, CLEAN);
        if low >= high {
            return Ok(());
        }
        let data = &raw const self.buffer[low..high];
        self.write_through(self.start + low as u64, unsafe { &*data })
    }

    #[inline]
    pub fn end_statement(&mut self) -> Result {
        if self.prompt { self.flush() } else { Ok(()) }
    }

    /// The next `count` bytes, to be written, if the buffer has room for them.
    #[inline(always)]
    pub fn room(&mut self, count: usize) -> Option<&mut [u8]> {
        let end = self.cursor + count;
        let room = self.buffer.get_mut(self.cursor..end)?;
        self.dirty = (self.dirty.0.min(self.cursor), self.dirty.1.max(end));
        (self.cursor, self.filled) = (end, self.filled.max(end));
        Some(room)
    }

    #[inline(always)]
    pub fn write(&mut self, data: &[u8]) -> Result {
        let Some(room) = self.room(data.len()) else { return self.write_beyond_buffer(data) };
        copy_short(room, data);
        Ok(())
    }

    #[inline(never)]
    fn write_beyond_buffer(&mut self, data: &[u8]) -> Result {
        if self.cursor + data.len() <= self.capacity {
            self.grow((self.cursor + data.len()).max(FIRST_READ).next_power_of_two());
            return self.write(data);
        }
        self.restart_at(self.position())?;
        if data.len() <= self.capacity / 2 {
            return self.write(data);
        }
        self.write_through(self.start, data)?;
        self.start += data.len() as u64;
        Ok(())
    }

    /// Changes bytes already written, and stays in place.
    #[inline(always)]
    pub fn overwrite(&mut self, position: u64, data: &[u8]) -> Result {
        if position < self.start {
            self.restart_at(self.position())?;
            return self.write_through(position, data);
        }
        let index = (position - self.start) as usize;
        self.buffer[index..][..data.len()].copy_from_slice(data);
        self.dirty = (self.dirty.0.min(index), self.dirty.1.max(index + data.len()));
        Ok(())
    }

    pub fn fill(&mut self, byte: u8, mut count: u64) -> Result {
        let block = [byte; 256];
        while count > 0 {
            let part = count.min(block.len() as u64);
            self.write(&block[..part as usize])?;
            count -= part;
        }
        Ok(())
    }

    /// The bytes ahead in the buffer, refilled if need be. There are none only at the end of the file.
    #[inline]
    fn available(&mut self) -> Result<&[u8]> {
        if self.cursor == self.filled {
            self.refill()?;
        }
        Ok(&self.buffer[self.cursor..self.filled])
    }

    fn grow(&mut self, size: usize) {
        self.buffer.resize(size.clamp(self.buffer.len(), self.capacity), 0);
    }

    fn refill(&mut self) -> Result {
        let position = self.position();
        // A file that fits is read whole, so that no later jump has to read again.
        let fits = self.regular && position < self.stored_size && self.stored_size <= self.capacity as u64;
        if fits && !self.is_standard() {
            self.restart_at(0)?;
            let filled = self.read_ahead(self.stored_size as usize);
            self.seek(position)?;
            if filled.is_ok() && self.cursor < self.filled {
                return Ok(());
            }
        }
        self.restart_at(position)?;
        self.read_ahead(self.next_read)?;
        self.next_read = self.capacity.min(2 * self.next_read);
        Ok(())
    }

    /// Fills an empty buffer with at most `count` bytes.
    fn read_ahead(&mut self, count: usize) -> Result {
        self.grow(count);
        let room = &raw mut self.buffer[..count.min(self.capacity)];
        self.filled = self.read_through(unsafe { &mut *room })?;
        Ok(())
    }

    /// Reads the next `count` bytes, if they are in the buffer.
    #[inline(always)]
    pub fn buffered(&mut self, count: usize) -> Option<&[u8]> {
        let bytes = self.buffer.get(self.cursor..self.filled)?.get(..count)?;
        self.cursor += count;
        Some(bytes)
    }

    /// Reads less than asked only at the end of the file.
    #[inline(always)]
    pub fn read(&mut self, data: &mut [u8]) -> Result<usize> {
        let Some(bytes) = self.buffered(data.len()) else { return self.read_beyond_buffer(data) };
        copy_short(data, bytes);
        Ok(data.len())
    }

    #[inline(never)]
    fn read_beyond_buffer(&mut self, data: &mut [u8]) -> Result<usize> {
        let mut done = 0;
        while done < data.len() {
            let rest = &mut data[done..];
            let count = if self.cursor == self.filled && rest.len() > self.capacity / 2 {
                self.restart_at(self.position())?;
                self.read_through(rest).inspect(|&count| self.start += count as u64)?
            } else {
                let count = self.available()?.len().min(rest.len());
                self.read(&mut rest[..count])?
            };
            if count == 0 {
                break;
            }
            done += count;
        }
        Ok(done)
    }

    /// Moves forward, even in a pipe.
    pub fn skip(&mut self, mut count: u64) -> Result {
        while count > 0 && !self.regular && !self.available()?.is_empty() {
            let part = count.min((self.filled - self.cursor) as u64);
            self.cursor += part as usize;
            count -= part;
        }
        self.seek(self.position().saturating_add(count))
    }

    /// Appends the bytes before the next LF, CRLF or CR, and says whether there was one.
    pub fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        loop {
            let available = self.available()?;
            let (length, newline) = (available.len(), memchr::memchr2(b'\n', b'\r', available));
            let is_return = newline.is_some_and(|index| available[index] == b'\r');
            line.extend_from_slice(&available[..newline.unwrap_or(length)]);
            self.cursor += newline.map_or(length, |index| index + 1);
            if is_return && self.available()?.first() == Some(&b'\n') {
                self.cursor += 1;
            }
            if newline.is_some() || length == 0 {
                return Ok(newline.is_some());
            }
        }
    }

    /// Moves to the start of the line that ends here. A CR within a line that ends with LF is taken as text.
    pub fn seek_line_start(&mut self) -> Result {
        let (mut block, mut end) = ([0; 1024], self.position().saturating_sub(1));
        self.seek(end)?;
        self.read(&mut block[..1])?;
        let ending = if block[0] == b'\n' { b'\n' } else { b'\r' };
        while end > 0 {
            let start = end.saturating_sub(block.len() as u64);
            self.seek(start)?;
            let count = self.read(&mut block[..(end - start) as usize])?;
            if let Some(index) = block[..count].iter().rposition(|&byte| byte == b'\n' || byte == ending) {
                return self.seek(start + index as u64 + 1);
            }
            end = start;
        }
        self.seek(0)
    }

    /// Makes the file end here.
    #[inline(always)]
    pub fn truncate(&mut self) -> Result {
        let position = self.position();
        if self.regular && position < self.known_size() {
            self.restart_at(position)?;
            retry(|| unsafe { libc::ftruncate(self.descriptor, position as i64) } as isize)?;
            self.stored_size = position;
        }
        Ok(())
    }

    /// The standard descriptors stay open.
    pub fn close(&mut self) -> Result {
        let flushed = self.flush();
        let failed = !self.is_standard() && unsafe { libc::close(self.descriptor) } < 0;
        flushed.and(if failed { Err(error::system()) } else { Ok(()) })
    }
}
