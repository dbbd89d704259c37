//! Internal units (F2023 12.4).

use std::cell::Cell;

use abi::io::INTERNAL_UNIT;

use super::error::{self, Result};
use super::record::State;
use super::unit::{Medium, Properties, Unit};
use crate::array::{Array, Run, Runs};
use crate::scalar::{Scalar, Type};

/// The elements of a character variable that are still to be read or written.
pub struct Internal {
    ty: Type,
    run: Run,
    rest: Option<Box<Runs>>,
    pub is_array: bool,
}

impl Internal {
    fn new(variable: Array) -> Internal {
        let is_array = variable.header().rank > 0;
        let run = Run { first: variable.base(), count: usize::from(!is_array), stride: 0 };
        Internal { ty: variable.ty(), run, rest: is_array.then(|| Box::new(variable.runs())), is_array }
    }

    pub fn current(&mut self) -> Option<Scalar> {
        if self.run.count == 0 {
            self.run = self.rest.as_mut()?.next()?;
        }
        Some(unsafe { Scalar::new(self.run.first, self.ty) })
    }

    pub fn take(&mut self) -> Result<Scalar> {
        let record = self.current().ok_or_else(error::end_of_file)?;
        self.run =
            Run { first: self.run.first.wrapping_offset(self.run.stride), count: self.run.count - 1, ..self.run };
        Ok(record)
    }
}

thread_local! {
    /// An internal unit that is not in use, kept for its buffers and its parsed formats.
    static SPARE: Cell<Option<Box<Unit>>> = const { Cell::new(None) };
}

pub fn connect(variable: Array) -> Box<Unit> {
    let medium = Medium::Internal(Internal::new(variable));
    match SPARE.try_with(Cell::take) {
        Ok(Some(mut unit)) => {
            (unit.medium, unit.record.state) = (medium, State::Between);
            unit
        }
        _ => Box::new(Unit::new(INTERNAL_UNIT as i32, medium, Properties::default())),
    }
}

pub fn recycle(unit: Box<Unit>) {
    let _ = SPARE.try_with(|spare| spare.set(Some(unit)));
}
