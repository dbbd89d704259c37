//! The constraints on attributes, on declared objects and on the heads of procedures.

use hir::{ArraySpec, Attributes, ExprKind, Length, Object, Storage, Type, VariableId};
use source::Diagnostic;
use syntax::ast::Ident;

use super::is_automatic;
use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::{Declared, Definition, Flags};
use crate::type_info::Parts;

/// Each property, with those that it excludes (F2018 8.5).
const CONFLICTS: &[(&str, &[&str])] = &[
    ("PARAMETER", &["ALLOCATABLE", "POINTER", "TARGET", "SAVE", "VOLATILE", "ASYNCHRONOUS", "EXTERNAL", "INTRINSIC"]),
    ("PARAMETER", &["PROTECTED", "BIND", "CODIMENSION", "a dummy argument", "a function result", "in COMMON"]),
    ("POINTER", &["ALLOCATABLE", "TARGET", "VALUE", "INTRINSIC", "CODIMENSION"]),
    ("VALUE", &["ALLOCATABLE", "VOLATILE", "EXTERNAL", "INTENT(OUT)", "CODIMENSION"]),
    ("SAVE", &["a dummy argument", "a function result", "in COMMON", "AUTOMATIC", "INTRINSIC"]),
    ("EXTERNAL", &["INTRINSIC", "ALLOCATABLE", "TARGET", "DIMENSION", "VOLATILE"]),
    ("INTRINSIC", &["ALLOCATABLE", "TARGET", "DIMENSION", "VOLATILE", "a dummy argument", "a function result"]),
    ("PROTECTED", &["in COMMON", "INTRINSIC"]),
    ("BIND", &["in COMMON", "ALLOCATABLE"]),
    ("CODIMENSION", &["in COMMON", "a function result"]),
];

fn has_property(declared: &Declared, property: &str) -> bool {
    match property {
        "a dummy argument" => declared.flags.contains(Flags::DUMMY),
        "a function result" => declared.flags.contains(Flags::RESULT),
        "in COMMON" => declared.flags.contains(Flags::COMMON),
        "BIND" => declared.bind.is_some(),
        "DIMENSION" => declared.shape.is_some(),
        "CODIMENSION" => declared.coshape.is_some(),
        "INTENT(OUT)" => declared.attributes.contains(Attributes::INTENT_OUT),
        "EXTERNAL" => declared.is_procedure(),
        name => match Flags::from_name(name) {
            Some(flag) => declared.flags.contains(flag),
            None => Attributes::from_name(name).is_some_and(|attribute| declared.attributes.contains(attribute)),
        },
    }
}

impl<'a> Checker<'a> {
    pub fn check_attributes(&mut self, ident: &Ident, declared: &Declared<'a>) -> Checked<()> {
        let name = &ident.name;
        let is_plain = (declared.attributes - Attributes::INTENT_IN - Attributes::INTENT_OUT).is_empty();
        if !is_plain || !(declared.flags - Flags::DUMMY).is_empty() {
            for (first, others) in CONFLICTS.iter().filter(|(first, _)| has_property(declared, first)) {
                if let Some(second) = others.iter().find(|second| has_property(declared, second)) {
                    return Err(self.conflict(
                        ident,
                        declared,
                        format!("`{name}` cannot be both {first} and {second}"),
                    ));
                }
            }
        }
        let dummy_only = Attributes::INTENT_IN | Attributes::INTENT_OUT | Attributes::OPTIONAL | Attributes::VALUE;
        if declared.attributes.intersects(dummy_only) && !declared.flags.contains(Flags::DUMMY) {
            bail!(self, ident.span, "`{name}` has INTENT, OPTIONAL or VALUE, but is not a dummy argument");
        }
        if declared.attributes.contains(Attributes::PROTECTED) && !self.current().is_module() {
            bail!(self, ident.span, "only an entity of a module can be PROTECTED");
        }
        let is_complete = !matches!(declared.definition, None | Some(Definition::InterfaceBody(_)));
        let has_more = declared.type_spec.is_some() || declared.shape.is_some() || !declared.flags.is_empty();
        if is_complete && (has_more || !declared.attributes.is_empty()) {
            return Err(self.conflict(ident, declared, format!("`{name}` is declared as two different things")));
        }
        Ok(())
    }

    /// What variables and components have in common.
    fn object_fault(&self, object: &Object, is_dummy: bool) -> Option<&'static str> {
        if object.ty.is_polymorphic() && !is_dummy && !object.is_indirect() {
            return Some("is polymorphic, so it must be a dummy argument, allocatable or a pointer");
        }
        if object.lengths.contains(&Length::Deferred) && !object.is_indirect() {
            return Some("has a deferred length, so it must be allocatable or a pointer");
        }
        if matches!(object.ty, Type::Derived(ty) if self.type_info[ty].is_abstract) {
            return Some("cannot be of an abstract type");
        }
        if object.ty == Type::Assumed && (!is_dummy || object.is_indirect() || object.has(Attributes::VALUE)) {
            return Some("is TYPE(*), so it must be a dummy argument with no ALLOCATABLE, POINTER or VALUE");
        }
        let may_be_strided = matches!(object.shape, ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank)
            || object.is_pointer() && object.rank() > 0;
        if object.has(Attributes::CONTIGUOUS) && !may_be_strided {
            return Some("is CONTIGUOUS, so it must be an array pointer, or of assumed shape or rank");
        }
        match object.shape {
            ArraySpec::AssumedShape(_) if !is_dummy => {
                Some("has a deferred shape, so it must be allocatable or a pointer")
            }
            ArraySpec::AssumedRank if !is_dummy => Some("has assumed rank, so it must be a dummy argument"),
            _ => None,
        }
    }

    pub fn check_variable(&mut self, declared: &Declared<'a>, id: VariableId) -> Checked<()> {
        let variable = &self.program.variables[id];
        let (object, is_dummy) = (&variable.object, declared.flags.contains(Flags::DUMMY));
        let is_pointee = declared.cray_pointer.is_some();
        let kind = self.scopes[self.scope].kind;
        let is_static = matches!(kind, ScopeKind::Module(_) | ScopeKind::Program | ScopeKind::BlockData)
            || declared.flags.contains(Flags::SAVE);

        let fault = if matches!(object.shape, ArraySpec::AssumedSize { .. }) && !is_dummy && !is_pointee {
            Some("has assumed size, so it must be a dummy argument")
        } else if object.lengths.contains(&Length::Assumed) && declared.variable.is_none() && !is_pointee {
            Some("has an assumed length, so it must be a dummy argument or a named constant")
        } else if is_static && !is_pointee && is_automatic(object) {
            Some("has static storage, so its bounds and lengths must be constant")
        } else if declared.bind.is_some() && !matches!(kind, ScopeKind::Module(_)) {
            Some("has BIND(C), so it must be declared in a module")
        } else if object.has(Attributes::VALUE) && matches!(object.shape, ArraySpec::AssumedSize { .. }) {
            Some("has assumed size, so it cannot be passed by value")
        } else if object.has(Attributes::VALUE)
            && object.ty.is_character()
            && object.constant_length().is_none()
            && !self.options.standard.allows(source::Standard::F2008)
        {
            Some("is passed by value, so its length must be constant")
        } else if object.coshape == ArraySpec::Scalar && !is_dummy && self.has_part(object.ty, Parts::SYNCHRONIZER) {
            Some("is or holds a lock or an event, so it must be a coarray")
        } else if object.coshape != ArraySpec::Scalar && object.shape == ArraySpec::AssumedRank {
            Some("cannot be both a coarray and of assumed rank")
        } else if object.coshape != ArraySpec::Scalar && !self.options.coarrays {
            Some("is a coarray, and -fcoarray=none forbids those")
        } else if object.is_intent_out()
            && matches!(object.shape, ArraySpec::AssumedSize { .. })
            && self.has_part(object.ty, Parts::DEFAULT)
        {
            Some("is INTENT(OUT) and has default initialization, so it cannot have assumed size")
        } else if object.has(Attributes::NO_ARG_CHECK) && (object.is_indirect() || object.has(Attributes::VALUE)) {
            Some("is NO_ARG_CHECK, so it cannot be allocatable, a pointer or passed by value")
        } else {
            self.object_fault(object, is_dummy)
        };
        if let Some(fault) = self.foreign_data_fault(object).filter(|_| declared.bind.is_some()) {
            bail!(self, variable.span, "`{}` cannot be BIND(C): {fault}", variable.name);
        }
        if let Some(fault) = fault {
            let diagnostic = Diagnostic::error(variable.span, format!("`{}` {fault}", variable.name));
            return Err(self.report(self.with_listing(diagnostic, id)));
        }
        let (span, is_pointer_with_intent) =
            (variable.span, object.is_pointer() && object.has(Attributes::INTENT_IN | Attributes::INTENT_OUT));
        let is_allocatable_scalar =
            object.is_allocatable() && (object.shape == ArraySpec::Scalar || declared.variable.is_some());
        if is_pointer_with_intent {
            self.require(source::Standard::F2003, span, "INTENT for a pointer");
        }
        if declared.flags.contains(Flags::COMMON) && declared.initializer.is_some() && kind != ScopeKind::BlockData {
            self.require(
                source::Standard::Gnu,
                declared.latest.max(span),
                "an initial value for COMMON outside BLOCK DATA",
            );
        }
        if is_allocatable_scalar {
            self.require(source::Standard::F2003, span, "an allocatable scalar, dummy or result");
        }
        if kind == ScopeKind::BlockData
            && !declared.flags.contains(Flags::COMMON)
            && declared.initializer.is_some()
            && self.scopes[self.scope].specification.equivalences.is_empty()
        {
            self.require(
                source::Standard::Gnu,
                self.program.variables[id].span,
                "an initial value outside COMMON in BLOCK DATA",
            );
        }
        if matches!(kind, ScopeKind::Module(_))
            && !declared.flags.contains(Flags::SAVE)
            && !self.scopes[self.scope].specification.saves_all
            && declared.initializer.is_none()
            && !self.object(id).is_indirect()
            && self.has_part(self.object(id).ty, Parts::DEFAULT)
        {
            self.require(
                source::Standard::F2008,
                self.program.variables[id].span,
                "default initialization of a module variable with no SAVE",
            );
        }
        if is_pointee { Ok(()) } else { self.check_specification_exprs(id) }
    }

    /// F2018 10.1.11: a bound or a length cannot read a variable that has no value on entry.
    fn check_specification_exprs(&mut self, id: VariableId) -> Checked<()> {
        let mut fault = None;
        self.object(id).for_each_expr(&mut |expr| fault = fault.take().or_else(|| self.unspecifiable(expr)));
        fault.map_or(Ok(()), |diagnostic| Err(self.report(diagnostic)))
    }

    fn unspecifiable(&self, expr: &hir::Expr) -> Option<Diagnostic> {
        match &expr.kind {
            ExprKind::Intrinsic(hir::Intrinsic::Inquiry(inquiry), arguments) => {
                let id = arguments.first()?.as_ref()?.base_variable().filter(|_| *inquiry != hir::Inquiry::Present)?;
                let (subject, is_own) = (&self.program.variables[id], self.variable_info[id].scope == Some(self.scope));
                let message = || format!("`{}` is OPTIONAL, so a declaration cannot ask about it", subject.name);
                return (is_own && subject.object.has(Attributes::OPTIONAL))
                    .then(|| Diagnostic::error(expr.span, message()));
            }
            ExprKind::Part(_, hir::Step::Parameter(_)) => {
                return None;
            }
            ExprKind::Call(call) if !self.program.procedures[call.interface].is_pure => {
                let name = &self.program.procedures[call.interface].name;
                return Some(Diagnostic::error(
                    expr.span,
                    format!("`{name}` must be PURE to be used in a declaration"),
                ));
            }
            ExprKind::Variable(id) if self.variable_info[*id].scope == Some(self.scope) => {
                let variable = &self.program.variables[*id];
                let flags = self.variable_info[*id]
                    .symbol
                    .map(|symbol| self.symbols[symbol].declared.flags)
                    .unwrap_or_default();
                let is_shared =
                    flags.contains(Flags::COMMON) || !self.scopes[self.scope].specification.equivalences.is_empty();
                let is_unset = variable.object.has(Attributes::OPTIONAL) || variable.object.is_intent_out();
                if is_unset {
                    return Some(Diagnostic::error(
                        expr.span,
                        format!(
                            "`{}` is OPTIONAL or INTENT(OUT), so a declaration cannot use its value",
                            variable.name
                        ),
                    ));
                }
                if variable.storage == Storage::Dummy
                    && !self.options.standard.allows(source::Standard::F2008)
                    && self.current_procedure().is_some_and(|procedure| procedure.is_elemental)
                {
                    let message = format!(
                        "before Fortran 2008, an elemental procedure cannot size anything by `{}`",
                        variable.name
                    );
                    return Some(Diagnostic::error(expr.span, message));
                }
                if matches!(variable.storage, Storage::Local | Storage::Saved)
                    && !is_shared
                    && self.scopes[self.scope].kind != ScopeKind::Program
                {
                    let message = format!(
                        "`{}` is a local variable, so it has no value yet for a declaration to use",
                        variable.name
                    );
                    return Some(Diagnostic::error(expr.span, message));
                }
            }
            _ => {}
        }
        let mut fault = None;
        expr.for_each_operand(&mut |operand| fault = fault.take().or_else(|| self.unspecifiable(operand)));
        fault
    }

    pub fn check_component(&mut self, ident: &Ident, object: &Object) -> Checked<()> {
        let mut is_constant = true;
        object.for_each_expr(&mut |expr| {
            is_constant &=
                expr.as_constant().is_some() || expr.any(|part| matches!(part.kind, ExprKind::OwnParameter(_)));
        });
        let is_assumed =
            matches!(object.shape, ArraySpec::AssumedSize { .. }) || object.lengths.contains(&Length::Assumed);
        let fault = if is_constant && !is_assumed {
            self.object_fault(object, false)
        } else {
            Some("must have constant bounds and lengths")
        };
        match fault {
            Some(fault) => bail!(self, ident.span, "the component `{}` {fault}", ident.name),
            None => Ok(()),
        }
    }

    fn conflict(&mut self, ident: &Ident, declared: &Declared, message: String) -> crate::checker::Reported {
        let diagnostic = Diagnostic::error(declared.latest.max(ident.span), message);
        self.report(if diagnostic.span == ident.span {
            diagnostic
        } else {
            diagnostic.secondary(ident.span, "declared here")
        })
    }
}
