//! Input and output statements.

use crate::Lowerer;

/// What the I/O statements of one function share.
#[derive(Default)]
pub struct State;

impl<'a> Lowerer<'a> {
    pub fn io_statement(&mut self, _: &'a hir::Io) {
        self.not_implemented("input and output");
    }
}
