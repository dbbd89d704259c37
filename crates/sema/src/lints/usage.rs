//! Names that are never used, and variables that are never set.

use hir::{Attributes, Expr, ProcedureKind, Storage, VariableId};
use source::{Diagnostic, Span, lint};

use crate::checker::Checker;
use crate::scope::ScopeKind;
use crate::symbol::{Definition, Entity, Flags, State, SymbolId};
use crate::type_info::Parts;

/// What the statements of a program do with a variable, in any order.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub first_named: Option<Span>,
    /// It may be given a value somewhere, or is named for something other than its value.
    pub may_be_set: bool,
}

impl Checker<'_> {
    /// Notes that a statement may set the variable that a designator starts from, or does not want its value.
    pub fn may_set(&mut self, designator: &Expr) {
        if let Some(variable) = designator.base_variable() {
            self.variable_info[variable].usage.may_be_set = true;
        }
    }

    /// Looks over the current scope, once everything that can see its names has been checked.
    pub fn lint_scope(&mut self) {
        if !self.options.lints || self.has_errors() {
            return;
        }
        for symbol in self.current().symbols.clone() {
            let (scope, name) = (&self.scopes[self.scope], &self.symbols[symbol].name);
            // A submodule may use any name of its ancestors.
            let is_seen_elsewhere =
                scope.is_module() && (scope.is_public(name) || scope.specification.has_separate_procedures);
            self.lint_shadowing(symbol);
            match self.symbols[symbol].state {
                _ if is_seen_elsewhere => {}
                State::Resolved(Entity::Variable(variable)) if self.variable_info[variable].symbol == Some(symbol) => {
                    self.lint_variable(symbol, variable);
                }
                _ if !self.symbols[symbol].is_used => self.lint_unused(symbol),
                _ => {}
            }
        }
    }

    fn lint_unused(&mut self, symbol: SymbolId) {
        let (ident, declared) = (self.ident_of(symbol), self.symbols[symbol].declared);
        if declared.flags.contains(Flags::PARAMETER) {
            self.warn(
                &lint::UNUSED_PARAMETER,
                ident.span,
                format!("the named constant `{}` is never used", ident.name),
            );
        } else if let Some(Definition::Subprogram(procedure)) = declared.definition
            && !self.program.procedures[procedure].is_bind_c
        {
            self.warn(&lint::UNUSED_FUNCTION, ident.span, format!("the procedure `{}` is never used", ident.name));
        }
    }

    fn lint_shadowing(&mut self, symbol: SymbolId) {
        if let Some(Definition::Subprogram(id)) = self.symbols[symbol].declared.definition {
            let procedure = &self.program.procedures[id];
            let hides = procedure.kind == ProcedureKind::Module
                && self.available_intrinsic(&procedure.name, procedure.result.is_some()).is_some();
            if hides {
                self.warn(
                    &lint::INTRINSIC_SHADOW,
                    procedure.span,
                    format!("`{}` hides the intrinsic of that name", procedure.name),
                );
            }
        }
    }

    fn lint_variable(&mut self, symbol: SymbolId, id: VariableId) {
        let (ident, declared, is_used) =
            (self.ident_of(symbol), self.symbols[symbol].declared, self.symbols[symbol].is_used);
        let (variable, usage, name) = (&self.program.variables[id], self.variable_info[id].usage, &ident.name);
        let scope = &self.scopes[self.scope];
        let is_indirect = variable
            .object
            .has(Attributes::TARGET | Attributes::VOLATILE | Attributes::ASYNCHRONOUS | Attributes::BIND_C);
        let starts_defined = self.has_part(variable.object.ty, Parts::DEFAULT | Parts::ALLOCATABLE);
        let is_empty = variable.object.ty.derived().is_some_and(|ty| self.program.types[ty].components.is_empty())
            || self.variable(id, ident.span).shape.contains(&Some(0))
            || variable.object.constant_length() == Some(0);
        let is_unset =
            !usage.may_be_set && !is_indirect && !starts_defined && !is_empty && !variable.object.is_allocatable();
        let has_finals = variable.object.ty.derived().is_some_and(|ty| !self.program.types[ty].finals.is_empty());
        match (&variable.storage, usage.first_named) {
            (Storage::Dummy, _) if !is_used => {
                self.warn(
                    &lint::UNUSED_DUMMY_ARGUMENT,
                    self.listed_at(id),
                    format!("the argument `{name}` is never used"),
                );
            }
            (Storage::Result, _) if is_unset && scope.entries.len() == 1 => {
                self.warn(&lint::RETURN_TYPE, self.listed_at(id), format!("the result `{name}` is never set"));
            }
            (Storage::Local | Storage::Saved | Storage::Module { .. }, _)
                if !is_used && !has_finals && declared.bind.is_none() && declared.cray_pointer.is_none() =>
            {
                self.warn(&lint::UNUSED_VARIABLE, ident.span, format!("the variable `{name}` is never used"));
            }
            (Storage::Local, Some(read)) if is_unset => {
                let diagnostic = Diagnostic::error(read, format!("`{name}` is used, but is never given a value"));
                self.warn_of(&lint::UNINITIALIZED, diagnostic.secondary(ident.span, "declared here"));
            }
            (Storage::Saved, _)
                if declared.initializer.is_some()
                    && usage.may_be_set
                    && !declared.flags.contains(Flags::SAVE)
                    && !scope.specification.saves_all
                    && scope.kind == ScopeKind::Subprogram =>
            {
                let diagnostic = Diagnostic::error(
                    ident.span,
                    format!("`{name}` is initialized once, and keeps its value between calls"),
                );
                self.warn_of(
                    &lint::IMPLICIT_SAVE,
                    diagnostic.help("write SAVE if that is meant, or else assign to it"),
                );
            }
            _ => {}
        }
    }

    /// A call may set any argument whose dummy is not INTENT(IN). Of an array it may want only the shape.
    pub fn note_arguments(&mut self, call: &hir::Call) {
        for (position, argument) in call.arguments.iter().enumerate() {
            let dummy = self.program.procedures[call.interface].dummies.as_ref().map(|dummies| dummies[position]);
            let object = if let Some(hir::Dummy::Variable(dummy)) = dummy { Some(self.object(dummy)) } else { None };
            let is_read = object.is_some_and(|object| {
                object.is_intent_in() && object.shape == hir::ArraySpec::Scalar && object.ty.kind().is_some()
            });
            if !is_read {
                argument.for_each_expr(&mut |value| self.may_set(value));
            }
        }
        call.for_each_expr(&mut |value| {
            if value.ty.derived().is_some() {
                self.may_set(value);
            }
        });
    }
}
