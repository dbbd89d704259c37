//! The state of one input/output statement, in storage that generated code provides.

use std::ffi::c_char;

use abi::descriptor::Category;
use abi::io::{END_OF_FILE, END_OF_RECORD, STATEMENT_ALIGNMENT, STATEMENT_SIZE, Specifier, flag};

use super::error::{Code, Error, Result};
use super::inquire::{self, Answer};
use super::internal;
use super::specifiers::Specifiers;
use super::table::{self, Lock};
use super::transfer::Transfer;
use super::unit::Unit;
use crate::program;
use crate::scalar::{Scalar, Type};

pub struct Statement {
    file: *const c_char,
    line: i32,
    flags: i32,
    pub unit: i64,
    pub condition: Option<Error>,
    pub lock: Option<Lock>,
    pub internal: Option<Box<Unit>>,
    pub transfer: Option<Transfer>,
    /// For IOLENGTH=, the bytes in the items so far.
    pub measured: usize,
    pub given: Specifiers,
}

const _: () = assert!(size_of::<Statement>() <= STATEMENT_SIZE as usize);
const _: () = assert!(align_of::<Statement>() <= STATEMENT_ALIGNMENT as usize);

impl Statement {
    pub fn unit_number(&self) -> Result<i32> {
        let side = if self.unit < 0 { "small" } else { "large" };
        self.unit.try_into().map_err(|_| Code::BadUnit.because(format!("Unit number in I/O statement too {side}")))
    }

    /// For a statement that may not run within another on the same unit.
    pub fn lock_unit(&mut self) -> Result<&mut Lock> {
        let lock = table::lock(self.unit_number()?);
        Code::Recursive.unless(!lock.is_nested(), "Recursive I/O not allowed")?;
        Ok(self.lock.insert(lock))
    }

    pub fn connection(&mut self) -> Option<&mut Unit> {
        self.lock.as_mut()?.connection().as_mut()
    }

    /// Does nothing once there is a condition.
    #[inline(always)]
    pub fn attempt(&mut self, action: impl FnOnce(&mut Statement) -> Result) {
        if self.condition.is_none()
            && let Err(condition) = action(self)
        {
            self.raise(condition);
        }
    }

    #[cold]
    pub fn raise(&mut self, condition: Error) {
        let is_output = self.transfer.as_ref().is_some_and(|transfer| !transfer.channel.reading);
        let handlers = match condition.status {
            // gfortran gives these values to output that does not fit, which is an error.
            END_OF_FILE | END_OF_RECORD if is_output => flag::HANDLES_ERROR,
            END_OF_FILE => flag::HANDLES_END_OF_FILE,
            END_OF_RECORD => flag::HANDLES_END_OF_RECORD,
            _ => flag::HANDLES_ERROR,
        };
        if self.flags & handlers == 0 {
            let unit = self.connection().map(|unit| unit.describe()).unwrap_or_default();
            let text = self.transfer.as_mut().map(|transfer| transfer.explain(condition.status)).unwrap_or_default();
            program::fail_at(&unsafe { program::locus(self.file, self.line, &unit) }, &(condition.message + &text));
        }
        self.given.set_message(&condition.message);
        self.condition = Some(condition);
    }

    fn status(&self) -> i32 {
        self.condition.as_ref().map_or(0, |condition| condition.status)
    }

    fn answer(&mut self, specifier: Specifier) -> Option<Answer> {
        match (specifier, &mut self.transfer) {
            (Specifier::Size, Some(transfer)) => Some(Answer::Integer(transfer.characters_read() as i64)),
            (Specifier::Exist, _) if self.condition.is_some() => Some(Answer::Integer(0)),
            _ if self.condition.is_some() => None,
            (Specifier::Iolength, _) => Some(Answer::Integer(self.measured as i64)),
            (Specifier::Newunit, _) => self.lock.as_ref().map(|lock| Answer::Integer(lock.number().into())),
            (Specifier::Id, _) => Some(Answer::Integer(self.connection().map_or(0, |unit| unit.transfers))),
            _ => inquire::answer(self, specifier),
        }
    }
}

entries! {
    /// Sets the fields one by one, so as not to touch the specifiers' storage.
    fn io_begin(statement: *mut Statement, file: *const c_char, line: i32, flags: i32, unit: i64) {
        macro_rules! initialize {
            ($($($field:ident).+ = $value:expr),*) => { $((&raw mut (*statement).$($field).+).write($value);)* };
        }
        initialize!(file = file, line = line, flags = flags, unit = unit, measured = 0, given.present = 0, given.statement = "data transfer");
        initialize!(condition = None, lock = None, internal = None, transfer = None);
    }

    fn io_set_integer(statement: &mut Statement, specifier: Specifier, value: i64) {
        statement.given.set_integer(specifier, value);
    }

    fn io_set_text(statement: &mut Statement, specifier: Specifier, text: *mut u8, length: i64) {
        statement.given.set(specifier, text, length);
    }

    fn io_get(statement: &mut Statement, specifier: Specifier, variable: *mut u8, bytes: i64) {
        let variable = Scalar::new(variable, Type { category: Category::Other, kind: 0, size: bytes.max(0) as usize });
        match statement.answer(specifier) {
            Some(Answer::Integer(value)) => variable.set_integer(value.into()),
            Some(Answer::Text(text)) => variable.set_text(&text),
            None => {}
        }
    }

    fn io_end(storage: *mut Statement) -> i32 {
        let statement = &mut *storage;
        statement.attempt(|statement| statement.transfer.as_mut().map_or(Ok(()), Transfer::complete));
        let status = statement.status();
        if let Some(Err(condition)) = statement.transfer.as_mut().map(|transfer| transfer.end(status)) {
            statement.attempt(|_| Err(condition));
        }
        if let Some(unit) = statement.internal.take() {
            internal::recycle(unit);
        }
        let status = statement.status();
        storage.drop_in_place();
        status
    }
}
