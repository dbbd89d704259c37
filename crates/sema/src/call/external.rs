//! Checks calls through implicit interfaces against the external procedures that the same file defines.

use hir::{Argument, ArraySpec, Attributes, Call, Callee, Dummy, ProcedureId, ProcedureKind};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span, lint};
use syntax::ast::Name;

use crate::checker::Checker;

#[derive(Default)]
pub struct Externals {
    /// Each external procedure of the file, once it has been collected.
    defined: FxHashMap<Name, Option<ProcedureId>>,
    calls: Vec<(Call, Span)>,
    /// The interfaces that those procedures are declared with, or are passed as.
    claims: Vec<(ProcedureId, Name, Span)>,
    passed_functions: Vec<(ProcedureId, Span)>,
    /// For any other external, the type and place of each plain argument of its first call.
    first_calls: FxHashMap<Name, Vec<Option<(hir::Type, Span)>>>,
    /// The implicit interfaces that a CALL statement has used.
    subroutines: FxHashSet<ProcedureId>,
}

impl Externals {
    pub fn expect(&mut self, names: impl Iterator<Item = Name>) {
        self.defined.extend(names.map(|name| (name, None)));
    }

    pub fn define(&mut self, name: &Name, procedure: ProcedureId) {
        self.defined.insert(name.clone(), Some(procedure));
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
        if !is_implicit {
            return;
        }
        if self.externals.defined.contains_key(procedure.name.as_str()) {
            self.externals.calls.push((call.clone(), span));
        } else {
            self.compare_with_first_call(call, span);
        }
    }

    pub fn check_external_calls(&mut self) {
        self.check_claims();
        self.check_passed_functions();
        for (call, span) in std::mem::take(&mut self.externals.calls) {
            let caller = &self.program.procedures[call.interface];
            let Some(definition) = self.externals.defined[caller.name.as_str()] else { continue };
            if self.program.procedures[definition].link_name == caller.link_name
                && let Some(diagnostic) = self.external_fault(&call, definition, span)
            {
                self.report_mismatch(diagnostic);
            }
        }
    }

    fn external_fault(&self, call: &Call, id: ProcedureId, span: Span) -> Option<Diagnostic> {
        let definition = &self.program.procedures[id];
        let (name, dummies) = (&definition.name, definition.dummies.as_deref()?);
        let fault = |message: String| Some(Diagnostic::error(span, message).secondary(definition.span, "defined here"));
        if let Some(reason) = why_explicit(&self.program, id) {
            return fault(format!("`{name}` needs an explicit interface, since {reason}"));
        }
        match (self.program.procedures[call.interface].result, definition.result) {
            (Some(_), None) => return fault(format!("`{name}` is a subroutine, but is used as a function")),
            (None, Some(_)) => return fault(format!("`{name}` is a function, but is called as a subroutine")),
            (Some(used), Some(defined)) => {
                if let Some((used, defined)) = self
                    .object(used)
                    .constant_length()
                    .zip(self.object(defined).constant_length())
                    .filter(|(a, b)| a != b)
                {
                    return fault(format!("`{name}` has length {used} here, but returns a string of length {defined}"));
                }
                let (used, defined) = (self.object(used).ty, self.object(defined).ty);
                if !self.program.is_same_type(used, defined) && !self.has_errors() {
                    let message =
                        format!("`{name}` is {} here, but returns {}", self.describe(used), self.describe(defined));
                    let declared = self.program.procedures[call.interface].span;
                    return fault(message).map(|it| {
                        if span.start == declared.start { it } else { it.secondary(declared, "declared here") }
                    });
                }
            }
            (None, None) => {}
        }
        if dummies.len() != call.arguments.len() {
            return fault(format!("`{name}` takes {} arguments, but is given {}", dummies.len(), call.arguments.len()));
        }
        dummies.iter().zip(&call.arguments).find_map(|pair| match pair {
            (Dummy::AlternateReturn, Argument::AlternateReturn(_)) => None,
            (Dummy::AlternateReturn, _) | (_, Argument::AlternateReturn(_)) => {
                fault(format!("the alternate returns of `{name}` are in other places"))
            }
            (&Dummy::Variable(dummy), Argument::Expr(value)) => {
                // A dummy that is only passed on need not be known to be a procedure.
                let is_undeclared =
                    |variable| self.may_be_procedure(variable) || self.object(variable).interface.is_some();
                if value.ty == hir::Type::Procedure && self.may_be_procedure(dummy)
                    || self.object(dummy).interface.is_some() && value.base_variable().is_some_and(is_undeclared)
                {
                    return None;
                }
                let fault = self.argument_fault(dummy, value, false).or_else(|| self.sequence_fault(dummy, value));
                let is_constant_changed = || self.object(dummy).has(Attributes::INTENT_OUT) && !self.is_variable(value);
                let fault = fault.or_else(|| {
                    is_constant_changed()
                        .then(|| "is INTENT(OUT) or INTENT(INOUT), but this is not a variable".to_owned())
                })?;
                Some(self.explain_argument(id, dummy, value, &fault))
            }
            _ => None,
        })
    }

    /// Calls of a procedure that another file defines can at least agree with one another.
    fn compare_with_first_call(&mut self, call: &Call, span: Span) {
        let name = &self.program.procedures[call.interface].name;
        let type_of = |argument: &Argument| match argument {
            Argument::Expr(value) if value.ty.kind().is_some() => Some((value.ty, value.span)),
            _ => None,
        };
        let Some(first) = self.externals.first_calls.get(name.as_str()) else {
            self.externals.first_calls.insert(Name::new(name), call.arguments.iter().map(type_of).collect());
            return;
        };
        let mut pairs = first.iter().zip(&call.arguments).filter_map(|(first, argument)| first.zip(type_of(argument)));
        if let Some(((first, other), (ty, place))) = pairs.find(|((a, _), (b, _))| a != b) {
            let message = format!(
                "this argument of `{name}` is {}, but in another call it is {}",
                self.describe(ty),
                self.describe(first)
            );
            self.warn_of(
                &lint::ARGUMENT_MISMATCH,
                Diagnostic::error(place, message).secondary(other, "the other call"),
            );
        } else if first.len() != call.arguments.len() {
            let message = format!(
                "`{name}` is given {} arguments here, but {} in another call",
                call.arguments.len(),
                first.len()
            );
            self.warn(&lint::ARGUMENT_MISMATCH, span, message);
        }
    }

    /// Notes that an external that has only a type is passed as a function of that type.
    pub fn note_passed_function(&mut self, id: ProcedureId, span: Span) {
        let procedure = &self.program.procedures[id];
        if procedure.dummies.is_none()
            && procedure.result.is_some()
            && self.externals.defined.contains_key(procedure.name.as_str())
        {
            self.externals.passed_functions.push((id, span));
        }
    }

    fn check_passed_functions(&mut self) {
        for (id, span) in std::mem::take(&mut self.externals.passed_functions) {
            let passed = &self.program.procedures[id];
            let definition = self.externals.defined[passed.name.as_str()]
                .filter(|&it| self.program.procedures[it].link_name == passed.link_name);
            if let Some((definition, difference)) =
                definition.and_then(|it| Some((it, self.procedure_difference(id, it)?)))
            {
                let diagnostic = Diagnostic::error(
                    span,
                    format!("`{}` is not what it is declared to be: {difference}", passed.name),
                );
                self.report_mismatch(diagnostic.secondary(self.program.procedures[definition].span, "defined here"));
            }
        }
    }

    /// Notes that the external procedure `declared` is taken to have this interface.
    pub fn note_passed_external(&mut self, interface: ProcedureId, declared: ProcedureId, span: Span) {
        let procedure = &self.program.procedures[declared];
        if procedure.kind == ProcedureKind::External
            && !procedure.is_bind_c
            && self.externals.defined.contains_key(procedure.name.as_str())
        {
            self.externals.claims.push((interface, Name::new(&procedure.name), span));
        }
    }

    /// Only what decides how a result comes back is compared, since old code declares arguments loosely.
    fn check_claims(&mut self) {
        for (interface, name, span) in std::mem::take(&mut self.externals.claims) {
            let (claimed, Some(id)) = (&self.program.procedures[interface], self.externals.defined[&name]) else {
                continue;
            };
            let definition = &self.program.procedures[id];
            let outline = |procedure: &hir::Procedure| {
                procedure.result.map(|result| (self.object(result).ty.kind(), self.object(result).rank()))
            };
            if claimed.dummies.is_some()
                && !definition.is_bind_c
                && outline(claimed) != outline(definition)
                && !self.has_errors()
            {
                let diagnostic = Diagnostic::error(span, format!("`{name}` does not return what this interface says"));
                self.report_mismatch(diagnostic.secondary(definition.span, "defined here"));
            }
        }
    }
}

/// F2018 15.4.2.2.
pub(super) fn why_explicit(program: &hir::Program, id: ProcedureId) -> Option<String> {
    let procedure = &program.procedures[id];
    crate::declare::own_variables(procedure).into_iter().find_map(|variable| {
        let hir::Variable { name, object, .. } = &program.variables[variable];
        let what = match object.shape {
            _ if object.is_indirect() => "is allocatable or a pointer",
            _ if object.has(Attributes::OPTIONAL) => "is optional",
            _ if object.has(Attributes::VOLATILE | Attributes::ASYNCHRONOUS) && procedure.result != Some(variable) => {
                "is VOLATILE or ASYNCHRONOUS"
            }
            _ if object.ty.is_polymorphic() => "is polymorphic",
            ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank => "has assumed shape or rank",
            ArraySpec::Explicit(_) if procedure.result == Some(variable) => "is an array result",
            _ => return None,
        };
        Some(format!("`{name}` {what}"))
    })
}
