//! The intrinsics of [`abi::library`] that have no module of their own, and how all take and give values.

mod command;
mod files;
mod kinds;
mod process;
mod time;
mod tokens;

use abi::descriptor::Category;
use abi::format::Round;

use crate::array::Array;
use crate::real::Real;
use crate::strings;
use crate::system::errno;

/// What can be stored in an argument of any kind.
pub trait Value: Sized {
    fn set(self, variable: Array);

    /// Makes this the result of a function.
    fn give(self, result: Array) {
        self.set(result);
    }
}

impl Value for i64 {
    fn set(self, variable: Array) {
        match variable.ty().category {
            Category::Real => (self as f64).set(variable),
            _ => variable.scalar().set_integer(self.into()),
        }
    }
}

impl Value for i32 {
    fn set(self, variable: Array) {
        i64::from(self).set(variable);
    }
}

impl Value for bool {
    fn set(self, variable: Array) {
        i64::from(self).set(variable);
    }
}

impl Value for f64 {
    fn set(self, variable: Array) {
        Real::from(self).store(variable.scalar(), Round::Nearest);
    }
}

impl Value for &[u8] {
    fn set(self, variable: Array) {
        variable.scalar().set_text(self);
    }

    fn give(self, result: Array) {
        result.allocate(self.len(), 1);
        self.set(result);
    }
}

impl Value for Vec<u8> {
    fn set(self, variable: Array) {
        self.as_slice().set(variable);
    }

    fn give(self, result: Array) {
        self.as_slice().give(result);
    }
}

impl<const N: usize> Value for [i64; N] {
    fn set(self, variable: Array) {
        if variable.size() < N {
            crate::program::fail(&format!("The VALUES argument has fewer than {N} elements"));
        }
        variable.elements().zip(self).for_each(|(element, value)| element.set_integer(value.into()));
    }
}

impl Value for Vec<Real> {
    fn set(self, variable: Array) {
        variable.elements().zip(self).for_each(|(element, value)| value.store(element, Round::Nearest));
    }

    fn give(self, result: Array) {
        result.allocate(usize::from(result.ty().kind).next_power_of_two(), self.len());
        self.set(result);
    }
}

pub fn set(variable: Option<Array>, value: impl Value) {
    if let Some(variable) = variable {
        value.set(variable);
    }
}

fn integer(argument: Array) -> i64 {
    argument.scalar().integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Without trailing blanks.
fn text<'a>(argument: Array) -> &'a [u8] {
    strings::trim(argument.scalar().bytes())
}

/// The STATUS of a GNU intrinsic, from what its system call returned.
fn status(returned: i32) -> i32 {
    if returned < 0 { errno() } else { 0 }
}
