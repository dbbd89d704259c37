//! Global identifiers: the names of program units and COMMON blocks, and binding labels (F2018 19.2).

use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};

use crate::checker::Checker;

#[derive(Clone, Copy, PartialEq)]
pub enum Global {
    Program,
    Module,
    BlockData,
    Procedure,
    Variable,
    /// Any number of scopes may declare one.
    Common,
}

/// Names are in lower case, and binding labels as they are written.
pub type Globals = FxHashMap<String, (Global, Span)>;

impl Global {
    fn describe(self) -> &'static str {
        match self {
            Global::Program => "the main program",
            Global::Module => "a module",
            Global::BlockData => "a block data unit",
            Global::Procedure => "a procedure",
            Global::Variable => "a variable",
            Global::Common => "a COMMON block",
        }
    }
}

impl Checker<'_> {
    /// Notes a definition of a global identifier.
    pub fn claim_global(&mut self, name: &str, global: Global, span: Span) {
        // A label is kept as it is written, but clashes with the name of a unit in any case.
        let lower_case = name.to_ascii_lowercase();
        let unit = self
            .globals
            .get(&lower_case)
            .filter(|(earlier, _)| matches!(earlier, Global::Program | Global::Module | Global::BlockData))
            .copied();
        match self.globals.insert(name.to_owned(), (global, span)).or(unit) {
            None => {}
            Some((Global::Common, _)) if global == Global::Common => {}
            Some((earlier, other)) => {
                let message = format!("the global name `{name}` is already that of {}", earlier.describe());
                self.report(Diagnostic::error(span, message).secondary(other, "the other use of the name"));
            }
        }
    }
}
