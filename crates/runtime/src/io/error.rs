//! Error, end-of-file and end-of-record conditions, with gfortran's IOSTAT values.

use abi::io::{END_OF_FILE, END_OF_RECORD};

use crate::system::{describe_errno, errno};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Boxed, so that a [`Result`] is returned in registers.
pub type Error = Box<Condition>;

pub struct Condition {
    pub status: i32,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum Code {
    /// F2023 12.9 wants a negative value.
    CannotFlush = -5005,
    OptionConflict = 5001,
    BadOption = 5002,
    MissingOption = 5003,
    AlreadyOpen = 5004,
    BadUnit = 5005,
    Format = 5006,
    BadAction = 5007,
    PastEndfile = 5008,
    BadMarker = 5009,
    ReadValue = 5010,
    ReadOverflow = 5011,
    DirectOverflow = 5015,
    ShortRecord = 5016,
    CorruptFile = 5017,
    InquireInternalUnit = 5018,
    BadWaitId = 5019,
    Recursive = 5021,
}

impl Code {
    #[cold]
    pub fn because(self, message: impl Into<String>) -> Error {
        Box::new(Condition { status: self as i32, message: message.into() })
    }

    pub fn unless(self, holds: bool, message: &'static str) -> Result {
        if holds { Ok(()) } else { Err(self.because(message)) }
    }
}

#[cold]
pub fn end_of_file() -> Error {
    Box::new(Condition { status: END_OF_FILE, message: "End of file".into() })
}

#[cold]
pub fn end_of_record() -> Error {
    Box::new(Condition { status: END_OF_RECORD, message: "End of record".into() })
}

/// The failure of the latest system call. Its IOSTAT value is `errno`.
#[cold]
pub fn system() -> Error {
    system_error(errno())
}

pub fn system_error(status: i32) -> Error {
    Box::new(Condition { status, message: describe_errno(status) })
}

pub fn with_context(mut error: Error, context: &str) -> Error {
    error.message = format!("{context}: {}", error.message);
    error
}
