//! The constraints on attributes, and on the variables and components that are declared with them.

use hir::{ArraySpec, Attributes, ExprKind, Length, Object, Type, Variable, VariableId};
use source::{Diagnostic, Standard};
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

    fn variable_fault(&self, declared: &Declared, object: &Object) -> Option<&'static str> {
        let is_dummy = declared.flags.contains(Flags::DUMMY);
        let is_pointee = declared.cray_pointer.is_some();
        let kind = self.scopes[self.scope].kind;
        let is_static = matches!(kind, ScopeKind::Module(_) | ScopeKind::Program | ScopeKind::BlockData)
            || declared.flags.contains(Flags::SAVE);

        if matches!(object.shape, ArraySpec::AssumedSize { .. }) && !is_dummy && !is_pointee {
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
            && !self.options.standard.allows(Standard::F2008)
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
        }
    }

    pub fn check_variable(&mut self, declared: &Declared<'a>, id: VariableId) -> Checked<()> {
        let Variable { name, span, object, .. } = &self.program.variables[id];
        if let Some(fault) = self.foreign_data_fault(object).filter(|_| declared.bind.is_some()) {
            bail!(self, *span, "`{name}` cannot be BIND(C): {fault}");
        }
        if let Some(fault) = self.variable_fault(declared, object) {
            return Err(self.report(self.with_listing(Diagnostic::error(*span, format!("`{name}` {fault}")), id)));
        }
        if self.options.standard < Standard::Gnu {
            self.require_variable_features(declared, id);
        }
        if declared.cray_pointer.is_some() { Ok(()) } else { self.check_specification_exprs(id) }
    }

    /// What a declaration says that not every standard allows.
    fn require_variable_features(&mut self, declared: &Declared, id: VariableId) {
        let (&Variable { span, ref object, .. }, scope) = (&self.program.variables[id], &self.scopes[self.scope]);
        let (is_common, has_value) = (declared.flags.contains(Flags::COMMON), declared.initializer.is_some());
        let in_block_data = scope.kind == ScopeKind::BlockData;
        let is_saved = has_value || declared.flags.contains(Flags::SAVE) || scope.specification.saves_all;
        let has_intent = object.has(Attributes::INTENT_IN | Attributes::INTENT_OUT);
        let is_new_allocatable =
            object.is_allocatable() && (object.shape == ArraySpec::Scalar || declared.variable.is_some());
        let is_stray = has_value && in_block_data && !is_common && scope.specification.equivalences.is_empty();
        let needed_save =
            scope.is_module() && !is_saved && !object.is_indirect() && self.has_part(object.ty, Parts::DEFAULT);
        let features = [
            (object.is_pointer() && has_intent, Standard::F2003, "INTENT for a pointer"),
            (is_new_allocatable, Standard::F2003, "an allocatable scalar, dummy or result"),
            (is_stray, Standard::Gnu, "an initial value outside COMMON in BLOCK DATA"),
            (needed_save, Standard::F2008, "default initialization of a module variable with no SAVE"),
        ];
        for (_, since, feature) in features.into_iter().filter(|(is_used, ..)| *is_used) {
            self.require(since, span, feature);
        }
        if has_value && is_common && !in_block_data {
            self.require(Standard::Gnu, declared.latest.max(span), "an initial value for COMMON outside BLOCK DATA");
        }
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
