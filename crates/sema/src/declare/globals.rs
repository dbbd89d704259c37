//! Global identifiers: the names of program units and COMMON blocks, and binding labels (F2018 19.2).

use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};
use syntax::ast::{Declaration, StmtKind, Unit, UnitKind};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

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

    /// A name that nothing declares cannot be that of the main program that it stands in.
    pub fn check_not_unit_name(&mut self, name: &str, span: Span) -> Checked<()> {
        let scopes = self.enclosing_scopes().map(|scope| &self.scopes[scope]);
        let unit =
            scopes.filter_map(|scope| scope.specification.unit).find(|unit| matches!(unit.kind, UnitKind::Program));
        let Some(own) = unit.and_then(|unit| unit.name.as_ref()).filter(|own| own.name == name) else { return Ok(()) };
        let diagnostic = Diagnostic::error(span, format!("`{name}` is the name of the main program"));
        Err(self.report(diagnostic.secondary(own.span, "named here")))
    }

    /// F2018 19.3.1: a unit's own name can mean nothing else inside it.
    pub fn check_own_name(&mut self, unit: &Unit) {
        for stmt in &unit.body {
            if let StmtKind::Declaration(declaration) = &stmt.kind
                && let Declaration::Use(used) = &**declaration
                && matches!(unit.kind, UnitKind::Subroutine(_) | UnitKind::Function(_) | UnitKind::Program)
                && let Some(own) = unit.name.as_ref().filter(|own| own.name == used.module.name)
            {
                let diagnostic =
                    Diagnostic::error(used.module.span, format!("`{}` is also the name of this unit", own.name));
                self.report(diagnostic.secondary(own.span, "named here"));
            }
        }
        let is_subprogram = matches!(unit.kind, UnitKind::Subroutine(_) | UnitKind::Program | UnitKind::Module);
        let Some(ident) =
            unit.name.as_ref().filter(|_| is_subprogram && self.scopes[self.scope].kind != ScopeKind::InterfaceBody)
        else {
            return;
        };
        let own = self.find_in(self.scope, &ident.name).symbol;
        if own.is_some_and(|symbol| self.symbols[symbol].scope != self.scope)
            && self.find_in(self.scope, &ident.name).generic.is_none()
        {
            self.error(
                ident.span,
                format!("a USE statement gives `{}`, the name of this unit, another meaning", ident.name),
            );
        }
        if let Some(symbol) = own.filter(|&symbol| self.symbols[symbol].scope == self.scope) {
            let diagnostic = Diagnostic::error(
                self.symbols[symbol].span,
                format!("`{}` is already the name of this unit", ident.name),
            );
            self.report(diagnostic.secondary(ident.span, "named here"));
        }
    }
}
