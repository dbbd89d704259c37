//! The steps that each program unit and subprogram goes through: collecting, resolving, and checking its body.

use hir::{Body, Entry, Procedure, ProcedureKind};
use syntax::ast::{self, UnitKind};

use super::Global;
use super::subprogram::{entry_statements, signature_of};
use crate::checker::{Checked, Checker};
use crate::scope::{Scope, ScopeId, ScopeKind};

impl<'a> Checker<'a> {
    pub fn check_file(&mut self, file: &'a ast::File) {
        for unit in file.units.iter().filter(|unit| signature_of(unit).is_some()) {
            let names = unit.name.iter().chain(entry_statements(unit).map(|(name, _)| name));
            self.externals.expect(names.map(|ident| ident.name.clone()));
        }
        for unit in &file.units {
            let _ = self.in_new_scope(ScopeKind::Global, |this| this.check_program_unit(unit));
        }
        self.check_external_calls();
        self.warn_of_races();
    }

    fn check_program_unit(&mut self, unit: &'a ast::Unit) -> Checked<()> {
        match (&unit.kind, &unit.name) {
            (UnitKind::Module, Some(name)) => self.claim_global(&name.name, Global::Module, name.span),
            (UnitKind::Program, Some(name)) => self.claim_global(&name.name, Global::Program, name.span),
            (UnitKind::BlockData, Some(name)) => self.claim_global(&name.name, Global::BlockData, name.span),
            _ => {}
        }
        let first_body = self.program.bodies.len();
        let scope = match &unit.kind {
            UnitKind::Module | UnitKind::Submodule { .. } => self.begin_module(unit)?,
            UnitKind::Program => self.begin_main(unit, ScopeKind::Program),
            UnitKind::BlockData => self.begin_main(unit, ScopeKind::BlockData),
            UnitKind::Subroutine(_) | UnitKind::Function(_) => self.begin_subprogram(unit, ProcedureKind::External)?,
            UnitKind::ModuleProcedure => bail!(self, unit.span, "MODULE PROCEDURE belongs in a module or submodule"),
        };
        self.in_scope(scope, |this| {
            this.collect_unit(unit);
            this.check_unit();
        });
        self.complete_instances();
        if let ScopeKind::Module(module) = self.scopes[scope].kind {
            self.summarize_writes(first_body);
            self.write_module(module);
        }
        Ok(())
    }

    /// A named block data unit has a symbol, so that naming it EXTERNAL draws it from a library.
    fn begin_main(&mut self, unit: &'a ast::Unit, kind: ScopeKind) -> ScopeId {
        let mut scope = Scope::new(kind, Some(self.scope));
        let name = unit.name.as_ref().map(|ident| ident.name.as_str());
        let identity = match (kind, name) {
            (ScopeKind::Program, _) => Some((ProcedureKind::Main, "MAIN__".to_owned())),
            (_, name) => name.map(|name| (ProcedureKind::External, self.options.external_link_name(name))),
        };
        if let Some((kind, link_name)) = identity {
            let (name, dummies) = (name.unwrap_or("main").to_owned(), Some(Vec::new()));
            let procedure = Procedure { name, span: unit.span, link_name, kind, dummies, ..Procedure::default() };
            scope.entries.push(self.program.procedures.push(procedure));
        }
        self.scopes.push(scope)
    }

    pub(super) fn collect_unit(&mut self, unit: &'a ast::Unit) {
        self.current().specification.unit = Some(unit);
        self.collect_uses(&unit.body);
        self.collect_declarations(&unit.body);
        self.check_own_name(unit);
        let kind = self.current().entries.first().map_or(ProcedureKind::Module, |&host| ProcedureKind::Internal(host));
        for contained in &unit.contains {
            if let Some(name) = contained.name.as_ref().filter(|name| {
                unit.name.as_ref().is_some_and(|host| host.name == name.name)
                    && !matches!(unit.kind, UnitKind::Submodule { .. })
            }) {
                self.error(name.span, format!("`{}` is already the name of the host", name.name));
            }
            if let Ok(scope) = self.begin_subprogram(contained, kind) {
                self.current().specification.contained.push(scope);
                self.in_scope(scope, |this| this.collect_unit(contained));
            }
        }
        self.declare_access_names();
        for ident in std::mem::take(&mut self.current().specification.deprecated) {
            self.lookup_symbol(&ident.name).into_iter().for_each(|symbol| self.symbols[symbol].is_deprecated = true);
        }
    }

    /// Resolves all that the current scope declares and that nothing has yet asked for.
    pub fn resolve_scope(&mut self) {
        let mut next = 0;
        while let Some(&symbol) = self.current().symbols.get(next) {
            self.resolve(symbol);
            next += 1;
        }
        self.name_bound_entries();
        for body in std::mem::take(&mut self.current().specification.interface_bodies) {
            self.in_scope(body, Self::resolve_scope);
        }
        for ty in self.current().specification.types.clone() {
            self.complete_bindings(ty);
        }
        for binding in std::mem::take(&mut self.current().specification.bindings) {
            let _ = self.check_binding(binding);
        }
        for generic in std::mem::take(&mut self.current().specification.generic_bindings) {
            self.check_generic_binding(generic);
        }
        for (spec, generic) in std::mem::take(&mut self.current().specification.generics) {
            self.check_generic(spec, generic);
        }
        for ident in std::mem::take(&mut self.current().specification.module_procedures) {
            self.check_module_procedure(ident);
        }
        self.lay_out_storage();
        for symbol in self.current().symbols.clone() {
            let _ = self.initialize(symbol);
        }
        self.check_entries();
    }

    /// A host comes before what it contains, which sees the names that its statements declare implicitly.
    fn check_unit(&mut self) {
        let unit = self.current().specification.unit.expect("the unit has been collected");
        self.resolve_scope();
        let (block, entry_labels) = self.check_body(&unit.body);
        self.check_shared_initial_values();
        let body = self.program.bodies.len();
        if !self.current().entries.is_empty() {
            let labels = [None].into_iter().chain(entry_labels.into_iter().map(Some));
            let entries = self.current().entries.iter().zip(labels);
            let entries = entries.map(|(&procedure, label)| Entry { procedure, label }).collect();
            let uses_ieee = self.enclosing_scopes().any(|scope| self.scopes[scope].uses_ieee);
            let forbids_recursion = self.forbids_recursion();
            self.program.bodies.push(Body {
                entries,
                locals: Vec::new(),
                block,
                uses_ieee,
                forbids_recursion,
                end: unit.end,
            });
        }
        self.current().specification.is_checked = true;
        for scope in std::mem::take(&mut self.current().specification.contained) {
            self.in_scope(scope, Self::check_unit);
        }
        if !self.current().entries.is_empty() {
            self.program.bodies[body].locals = self.locals();
        }
        self.check_loops_around_calls();
        self.lint_scope();
    }

    /// The procedure whose statements are being checked.
    pub fn current_procedure(&self) -> Option<&Procedure> {
        self.scopes[self.unit_scope()].entries.first().map(|&procedure| &self.program.procedures[procedure])
    }
}
