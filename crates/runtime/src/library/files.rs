//! GNU intrinsics about files, and about units as streams of bytes.

use std::ffi::CString;
use std::mem::zeroed;

use super::{Value, integer, set, status, text};
use crate::array::Array;
use crate::io;
use crate::system::{c_string, copy_c_string, errno, file_status};

fn path(name: Array) -> CString {
    c_string(text(name))
}

fn number(unit: Array) -> i32 {
    integer(unit) as i32
}

fn descriptor(unit: Array) -> i32 {
    io::with_stream(number(unit), |stream| stream.flush().map(|()| stream.descriptor())).unwrap_or(-1)
}

unsafe fn report_status(values: Array, query: impl FnOnce(*mut libc::stat) -> i32) -> i32 {
    let mut file: libc::stat = zeroed();
    let status = status(query(&mut file));
    if status == 0 {
        let identity: [i128; 7] = [
            file.st_dev.into(),
            file.st_ino.into(),
            file.st_mode.into(),
            file.st_nlink.into(),
            file.st_uid.into(),
            file.st_gid.into(),
            file.st_rdev.into(),
        ];
        let [device, inode, mode, links, user, group, special] = identity.map(|value| value as i64);
        let libc::stat { st_size, st_atime, st_mtime, st_ctime, st_blksize, st_blocks, .. } = file;
        let block = i128::from(st_blksize) as i64;
        [device, inode, mode, links, user, group, special, st_size, st_atime, st_mtime, st_ctime, block, st_blocks]
            .set(values);
    }
    status
}

fn get(unit: i32, character: Array) -> i32 {
    let byte = io::get_byte(unit);
    byte.as_slice().set(character);
    if byte.is_some() { 0 } else { -1 }
}

fn put(unit: i32, character: Array) -> i32 {
    if io::put_byte(unit, character.scalar().bytes().first().copied().unwrap_or(b' ')) { 0 } else { -1 }
}

/// Applies a mode as `chmod` takes it: octal, or clauses such as `u+x,go=r`.
fn changed_mode(mut mode: u32, change: &[u8], mask: u32) -> Option<u32> {
    if change.first()?.is_ascii_digit() {
        return u32::from_str_radix(str::from_utf8(change).ok()?, 8).ok();
    }
    let is_operator = |byte: &u8| b"+-=".contains(byte);
    let class = |letter| Some([0o4700, 0o2070, 0o1007, 0o7777][b"ugoa".iter().position(|&known| known == letter)?]);
    for clause in change.split(|&byte| byte == b',') {
        let (classes, actions) = clause.split_at(clause.iter().position(is_operator)?);
        let named = classes.iter().try_fold(0, |bits, &letter| Some(bits | class(letter)?))?;
        let (cleared, affected) = if named == 0 { (0o7777, 0o7777 & !mask) } else { (named, named) };
        for (operator, letters) in actions.iter().filter(|byte| is_operator(byte)).zip(actions[1..].split(is_operator))
        {
            let permission = |letter| match letter {
                b'r' => Some(0o444),
                b'w' => Some(0o222),
                b'x' => Some(0o111),
                b'X' => Some(if mode & (0o111 | libc::S_IFDIR) != 0 { 0o111 } else { 0 }),
                b's' => Some(0o6000),
                b't' => Some(0o1000),
                b'u' => Some((mode >> 6 & 7) * 0o111),
                b'g' => Some((mode >> 3 & 7) * 0o111),
                b'o' => Some((mode & 7) * 0o111),
                _ => None,
            };
            let bits = letters.iter().try_fold(0, |bits, &letter| Some(bits | permission(letter)?))? & affected;
            mode = match operator {
                b'+' => mode | bits,
                b'-' => mode & !bits,
                _ => mode & !cleared | bits,
            };
        }
    }
    Some(mode & 0o7777)
}

subroutines! {
    fn flush(unit: Option<Array>) {
        match unit {
            Some(unit) => io::flush_unit(number(unit)),
            None => io::flush_all(),
        }
    }

    fn fseek(unit: Array, offset: Array, whence: Array, status: Option<Array>) {
        let moved = io::with_stream(number(unit), |stream| {
            let origin = match integer(whence) {
                0 => 0,
                1 => stream.position(),
                _ => stream.size(),
            };
            origin.checked_add_signed(integer(offset)).map(|position| stream.seek(position)).transpose()
        });
        set(status, if moved.flatten().is_some() { 0 } else { -1 });
    }
}

functions! {
    fn access(name: Array, mode: Array) {
        let permission = |letter: &u8| match letter.to_ascii_lowercase() {
            b'r' => Some(libc::R_OK),
            b'w' => Some(libc::W_OK),
            b'x' => Some(libc::X_OK),
            b' ' => Some(libc::F_OK),
            _ => None,
        };
        let wanted = text(mode).iter().try_fold(0, |bits, letter| Some(bits | permission(letter)?));
        wanted.map_or(-1, |wanted| status(libc::access(path(name).as_ptr(), wanted)))
    }

    fn fnum(unit: Array) {
        descriptor(unit)
    }

    fn isatty(unit: Array) {
        libc::isatty(descriptor(unit)) == 1
    }
}

functions_and_subroutines! {
    fn chdir(name: Array) {
        status(libc::chdir(path(name).as_ptr()))
    }

    fn chmod(name: Array, mode: Array) {
        let Some(file) = file_status(text(name)) else { return errno() };
        let mask = libc::umask(0o77);
        libc::umask(mask);
        changed_mode(file.st_mode, text(mode), mask).map_or(1, |mode| status(libc::chmod(path(name).as_ptr(), mode)))
    }

    fn getcwd(directory: Array) {
        let name = std::env::current_dir().map(|name| name.into_os_string().into_encoded_bytes());
        match name {
            Ok(name) if name.len() > directory.scalar().length() => libc::ERANGE,
            Ok(name) => {
                name.set(directory);
                0
            }
            Err(error) => error.raw_os_error().unwrap_or(-1),
        }
    }

    fn link(old: Array, new: Array) {
        status(libc::link(path(old).as_ptr(), path(new).as_ptr()))
    }

    fn symlnk(old: Array, new: Array) {
        status(libc::symlink(path(old).as_ptr(), path(new).as_ptr()))
    }

    fn rename(old: Array, new: Array) {
        status(libc::rename(path(old).as_ptr(), path(new).as_ptr()))
    }

    fn unlink(name: Array) {
        status(libc::unlink(path(name).as_ptr()))
    }

    fn umask(mask: Array) {
        i64::from(libc::umask(integer(mask) as u32))
    }

    fn stat(name: Array, values: Array) {
        report_status(values, |file| libc::stat(path(name).as_ptr(), file))
    }

    fn lstat(name: Array, values: Array) {
        report_status(values, |file| libc::lstat(path(name).as_ptr(), file))
    }

    fn fstat(unit: Array, values: Array) {
        report_status(values, |file| libc::fstat(descriptor(unit), file))
    }

    fn ftell(unit: Array) {
        io::with_stream(number(unit), |stream| Ok(stream.position() as i64)).unwrap_or(-1)
    }

    fn ttynam(unit: Array) {
        copy_c_string(libc::ttyname(descriptor(unit)))
    }

    fn fget(character: Array) {
        get(io::STANDARD_INPUT, character)
    }

    fn fgetc(unit: Array, character: Array) {
        get(number(unit), character)
    }

    fn fput(character: Array) {
        put(io::STANDARD_OUTPUT, character)
    }

    fn fputc(unit: Array, character: Array) {
        put(number(unit), character)
    }
}

#[test]
fn symbolic_modes_change_only_what_they_name() {
    assert_eq!(changed_mode(0o644, b"u+x,go=", 0o22), Some(0o700));
    assert_eq!(changed_mode(0o600, b"+w,g=u-w", 0o22), Some(0o640));
    assert_eq!(changed_mode(0o600, b"755", 0), Some(0o755));
    assert_eq!(changed_mode(0o600, b"u+q", 0), None);
}
