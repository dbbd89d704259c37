//! The C library's strings, error numbers and file status, as Rust values.

use std::ffi::{CStr, CString, c_char};

/// As far as its first zero byte.
pub fn c_string(text: &[u8]) -> CString {
    CString::new(text.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

/// Empty if the address is null.
pub unsafe fn copy_c_string(text: *const c_char) -> Vec<u8> {
    if text.is_null() { Vec::new() } else { CStr::from_ptr(text).to_bytes().to_vec() }
}

pub fn errno() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

pub fn describe_errno(errno: i32) -> String {
    unsafe { copy_c_string(libc::strerror(errno)) }.into_iter().map(char::from).collect()
}

pub fn file_status(name: &[u8]) -> Option<libc::stat> {
    let mut status = unsafe { std::mem::zeroed() };
    (unsafe { libc::stat(c_string(name).as_ptr(), &mut status) } == 0).then_some(status)
}
