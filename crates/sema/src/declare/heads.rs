//! The constraints on a procedure as a whole: its prefixes, its dummies and its results (F2018 15.6 to 15.8).

use hir::{ArraySpec, Attributes, Dummy, Length, Object, Procedure, ProcedureId, ProcedureKind, Type, VariableId};
use source::{Diagnostic, Standard};

use super::own_variables;
use crate::checker::Checker;
use crate::scope::ScopeKind;

impl Checker<'_> {
    pub fn check_entries(&mut self) {
        let entries = self.current().entries.clone();
        for &id in &entries {
            let procedure = self.program.procedures[id].clone();
            if procedure.is_pure || procedure.is_elemental {
                self.check_pure_and_elemental(&procedure);
            }
            if procedure.is_bind_c {
                self.check_interoperable_procedure(id);
            }
            if let Some(fault) = procedure.result.and_then(|result| self.result_fault(&procedure, result, entries[0])) {
                let diagnostic =
                    Diagnostic::error(procedure.span, format!("the result of `{}` {fault}", procedure.name));
                let declared = self.program.variables[procedure.result.expect("it is a function")].span;
                let diagnostic = if declared == procedure.span {
                    diagnostic
                } else {
                    diagnostic.secondary(declared, "declared here")
                };
                let first = self.program.procedures[entries[0]].span;
                self.report(if id == entries[0] { diagnostic } else { diagnostic.secondary(first, "the function") });
            }
        }
        if let Some(interface) = self.current().specification.separate_interface {
            self.resolve_interface(interface);
            if let Some(difference) = self.interface_difference(interface, entries[0], None) {
                let procedure = &self.program.procedures[entries[0]];
                self.error(procedure.span, format!("`{}` does not match its interface: {difference}", procedure.name));
            }
        }
    }

    fn result_fault(
        &self,
        procedure: &Procedure,
        result: VariableId,
        first_entry: ProcedureId,
    ) -> Option<&'static str> {
        let object = self.object(result);
        if object.ty.is_character() && object.lengths == [Length::Assumed] {
            let is_plain = object.rank() == 0 && !object.is_indirect() && !procedure.is_pure && !procedure.is_elemental;
            let is_declared_elsewhere = self.scopes[self.scope].kind == ScopeKind::InterfaceBody;
            if !is_declared_elsewhere && (procedure.kind != ProcedureKind::External || !is_plain) {
                return Some(
                    "can have an assumed length only as a plain scalar, in an external function that is not pure",
                );
            }
        }
        if object.coshape != ArraySpec::Scalar {
            return Some("cannot be a coarray");
        }
        let first = self.object(self.program.procedures[first_entry].result?);
        let is_number = |object: &Object| {
            object.rank() == 0 && !object.is_indirect() && object.ty.kind().is_some() && !object.ty.is_character()
        };
        let extents = |object: &Object| crate::expr::whole(hir::ExprKind::Null, object, procedure.span).shape;
        let agrees = first.ty == object.ty
            && extents(first) == extents(object)
            && first.is_pointer() == object.is_pointer()
            && first.is_allocatable() == object.is_allocatable();
        let is_unknown = first.ty == Type::Assumed || object.ty == Type::Assumed;
        (!(agrees || is_unknown || is_number(first) && is_number(object)))
            .then_some("must be like the function's own, unless both are plain numbers or logicals")
    }

    fn check_pure_and_elemental(&mut self, procedure: &Procedure) {
        if procedure.is_elemental && procedure.dummies.iter().flatten().any(|dummy| *dummy == Dummy::AlternateReturn) {
            self.error(procedure.span, "an elemental subroutine cannot have an alternate return");
        }
        for variable in own_variables(procedure) {
            let (object, span, is_result) =
                (self.object(variable), self.listed_at(variable), Some(variable) == procedure.result);
            if let Some(fault) = self.pure_or_elemental_fault(procedure, object, is_result) {
                self.report_dummy(variable, fault);
            } else if object.has(Attributes::VALUE) && !object.has(Attributes::INTENT_IN) {
                self.require(Standard::F2008, span, "VALUE with no INTENT in a pure procedure");
            }
        }
    }

    fn pure_or_elemental_fault(&self, procedure: &Procedure, object: &Object, is_result: bool) -> Option<&'static str> {
        let is_plain_scalar =
            object.shape == ArraySpec::Scalar && object.coshape == ArraySpec::Scalar && !object.is_indirect();
        let is_data = !is_result && object.ty != Type::Procedure && !object.is_pointer();
        let needs_intent = is_data && !object.has(Attributes::VALUE | Attributes::NO_ARG_CHECK);
        Some(if procedure.is_elemental && (!is_plain_scalar || object.ty == Type::Procedure) {
            "must be a scalar, and not allocatable, a pointer or a coarray, in an elemental procedure"
        } else if procedure.is_pure && needs_intent && procedure.result.is_some() && !object.is_intent_in() {
            "must be INTENT(IN) or VALUE in a pure function"
        } else if needs_intent && !object.has(Attributes::INTENT_IN | Attributes::INTENT_OUT) {
            "needs an INTENT in a pure or elemental procedure"
        } else if procedure.is_pure && is_data && object.is_intent_out() && object.ty.is_polymorphic() {
            "cannot be both polymorphic and INTENT(OUT) in a pure procedure"
        } else if procedure.is_pure
            && !is_result
            && object.interface.is_some_and(|interface| !self.program.procedures[interface].is_pure)
        {
            "must be pure, as the procedure that it is an argument of is"
        } else {
            return None;
        })
    }

    /// Reports a conflict between the declaration of a dummy or a result and the head of its procedure.
    pub fn report_dummy(&mut self, id: VariableId, fault: &str) -> crate::checker::Reported {
        let variable = &self.program.variables[id];
        let diagnostic = Diagnostic::error(self.listed_at(id), format!("`{}` {fault}", variable.name));
        let interface = variable.object.interface.map(|interface| self.program.procedures[interface].span);
        let last = self.variable_info[id].symbol.map(|symbol| self.symbols[symbol].declared.latest);
        let mut places: Vec<_> = [Some(variable.span), interface, last]
            .into_iter()
            .flatten()
            .filter(|&span| span.is_known() && span != diagnostic.span)
            .collect();
        places.sort_unstable();
        places.dedup();
        self.report(places.into_iter().fold(diagnostic, |diagnostic, span| diagnostic.secondary(span, "declared here")))
    }

    /// Adds where the head of its procedure names a dummy or a result.
    pub fn with_listing(&self, diagnostic: Diagnostic, id: VariableId) -> Diagnostic {
        let (listed, variable) = (self.listed_at(id), &self.program.variables[id]);
        match variable.storage {
            _ if listed == diagnostic.span => diagnostic,
            hir::Storage::Dummy => diagnostic.secondary(listed, "it is a dummy argument of this procedure"),
            hir::Storage::Result => diagnostic.secondary(listed, "it is the result of this function"),
            _ => diagnostic,
        }
    }

    pub fn listed_at(&self, id: VariableId) -> source::Span {
        let listed = self.variable_info[id].symbol.map(|symbol| self.symbols[symbol].declared.listed);
        listed.filter(|span| span.is_known()).unwrap_or(self.program.variables[id].span)
    }
}
