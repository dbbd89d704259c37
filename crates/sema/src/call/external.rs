//! Checks calls through implicit interfaces against the external procedures that the same file defines.

use hir::{Argument, ArraySpec, Attributes, Call, Callee, Dummy, ProcedureId, ProcedureKind};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span, Standard, lint};
use syntax::ast::Name;

use crate::checker::Checker;

#[derive(Default)]
pub struct Externals {
    /// Each external procedure of the file, once it has been collected.
    defined: FxHashMap<Name, Option<ProcedureId>>,
    calls: Vec<(Call, Span)>,
    /// The implicit interfaces that a CALL statement has used.
    subroutines: FxHashSet<ProcedureId>,
}

impl Externals {
    pub fn expect(&mut self, names: impl Iterator<Item = Name>) {
        self.defined.extend(names.map(|name| (name, None)));
    }

    /// Returns an earlier definition with the same name.
    pub fn define(&mut self, name: &Name, procedure: ProcedureId) -> Option<ProcedureId> {
        self.defined.insert(name.clone(), Some(procedure)).flatten()
    }

    pub fn note_subroutine(&mut self, interface: ProcedureId) {
        self.subroutines.insert(interface);
    }

    pub fn is_subroutine(&self, interface: ProcedureId) -> bool {
        self.subroutines.contains(&interface)
    }
}

impl Checker<'_> {
    pub fn note_external_call(&mut self, call: &Call, span: Span) {
        let procedure = &self.program.procedures[call.interface];
        let is_implicit =
            call.callee == Callee::Direct && procedure.dummies.is_none() && procedure.kind == ProcedureKind::External;
        if is_implicit && self.externals.defined.contains_key(procedure.name.as_str()) {
            self.externals.calls.push((call.clone(), span));
        }
    }

    pub fn check_external_calls(&mut self) {
        let is_tolerated = self.options.allow_argument_mismatch || self.options.standard == Standard::Legacy;
        for (call, span) in std::mem::take(&mut self.externals.calls) {
            let caller = &self.program.procedures[call.interface];
            let Some(definition) = self.externals.defined[caller.name.as_str()] else { continue };
            if self.program.procedures[definition].link_name == caller.link_name
                && let Some(diagnostic) = self.external_fault(&call, definition, span)
            {
                self.report_unless(is_tolerated, &lint::ARGUMENT_MISMATCH, diagnostic);
            }
        }
    }

    fn external_fault(&self, call: &Call, id: ProcedureId, span: Span) -> Option<Diagnostic> {
        let definition = &self.program.procedures[id];
        let (name, dummies) = (&definition.name, definition.dummies.as_deref()?);
        let fault = |message: String| Some(Diagnostic::error(span, message).secondary(definition.span, "defined here"));
        if let Some(reason) = self.why_explicit(id) {
            return fault(format!("`{name}` needs an explicit interface, since {reason}"));
        }
        match (self.program.procedures[call.interface].result, definition.result) {
            (Some(_), None) => return fault(format!("`{name}` is a subroutine, but is used as a function")),
            (None, Some(_)) => return fault(format!("`{name}` is a function, but is called as a subroutine")),
            (Some(used), Some(defined)) => {
                let (used, defined) = (self.object(used).ty, self.object(defined).ty);
                if !self.is_same_type(used, defined) && !self.has_errors() {
                    return fault(format!(
                        "`{name}` is {} here, but returns {}",
                        self.describe(used),
                        self.describe(defined)
                    ));
                }
            }
            (None, None) => {}
        }
        if dummies.len() != call.arguments.len() {
            return fault(format!("`{name}` takes {} arguments, but is given {}", dummies.len(), call.arguments.len()));
        }
        dummies.iter().zip(&call.arguments).find_map(|pair| {
            let (&Dummy::Variable(dummy), Argument::Expr(value)) = pair else { return None };
            let is_passed_on = |variable| self.may_be_procedure(variable) || self.object(variable).interface.is_some();
            if value.ty == hir::Type::Procedure && is_passed_on(dummy)
                || value.base_variable().is_some_and(|variable| self.object(variable).interface.is_some())
            {
                return None;
            }
            let diagnostic = self.explain_argument(id, dummy, value, &self.argument_fault(dummy, value, false)?);
            Some(diagnostic.help("`-fallow-argument-mismatch` makes this a warning"))
        })
    }

    /// F2018 15.4.2.2.
    fn why_explicit(&self, id: ProcedureId) -> Option<String> {
        let procedure = &self.program.procedures[id];
        crate::declare::own_variables(procedure).into_iter().find_map(|variable| {
            let hir::Variable { name, object, .. } = &self.program.variables[variable];
            let what = match object.shape {
                _ if object.is_indirect() => "is allocatable or a pointer",
                _ if object.has(Attributes::OPTIONAL) => "is optional",
                _ if object.ty.is_polymorphic() => "is polymorphic",
                ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank => "has assumed shape or rank",
                ArraySpec::Explicit(_) if procedure.result == Some(variable) => "is an array result",
                _ => return None,
            };
            Some(format!("`{name}` {what}"))
        })
    }
}
