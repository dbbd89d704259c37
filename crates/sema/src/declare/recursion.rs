//! Which procedures may be active twice at once (F2018 15.6.2.1).

use hir::{Call, Callee, ProcedureKind};
use source::{Span, Standard};

use crate::checker::Checker;
use crate::scope::ScopeId;

/// What the prefixes of a subprogram say, under the selected standard.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Recursion {
    Expected,
    /// Since Fortran 2018 a procedure needs no prefix to be entered again. Most that have none never are.
    #[default]
    Allowed,
    Forbidden,
}

impl Checker<'_> {
    pub(super) fn recursion(&self, is_recursive: bool, is_non_recursive: bool) -> Recursion {
        match self.options.standard {
            _ if is_recursive => Recursion::Expected,
            _ if is_non_recursive => Recursion::Forbidden,
            _ if self.options.recursive => Recursion::Expected,
            Standard::F2018 | Standard::F2023 if !self.options.no_automatic => Recursion::Expected,
            standard if standard.allows(Standard::F2018) => Recursion::Allowed,
            _ => Recursion::Forbidden,
        }
    }

    /// Whether it is a fault to enter the current subprogram while it is active: the program may not, or
    /// `-fno-automatic` has saved its variables. Threads may call one at once if it is pure, or compiled for them.
    pub(super) fn forbids_recursion(&self) -> bool {
        let is_private = |procedure: &hir::Procedure| procedure.kind != ProcedureKind::Main && !procedure.is_pure;
        !self.options.recursive
            && self.current_procedure().is_some_and(is_private)
            && match self.scopes[self.scope].specification.recursion {
                Recursion::Expected => false,
                Recursion::Allowed => self.options.no_automatic,
                Recursion::Forbidden => true,
            }
    }

    /// A subprogram that is seen to call itself is as good as RECURSIVE, unless it may not.
    pub fn note_recursion(&mut self, call: &Call, span: Span) {
        let is_owner = |&scope: &ScopeId| self.scopes[scope].entries.contains(&call.interface);
        let Some(owner) = self.enclosing_scopes().find(is_owner).filter(|_| call.callee == Callee::Direct) else {
            return;
        };
        if self.scopes[owner].specification.recursion == Recursion::Forbidden {
            let name = &self.program.procedures[call.interface].name;
            self.error(span, format!("`{name}` calls itself, so it must be RECURSIVE"));
        }
        for &entry in &self.scopes[owner].entries {
            self.program.procedures[entry].is_recursive = true;
        }
    }
}
