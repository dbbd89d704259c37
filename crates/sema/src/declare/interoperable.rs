//! What BIND(C) and SEQUENCE require (F2018 7.5.2.3 and 18.3).

use hir::{ArraySpec, Attributes, Length, Object, ProcedureId, ProcedureKind, Type, TypeId};
use source::Standard;
use syntax::ast::{self, Ident};

use crate::checker::{Checked, Checker};

impl Checker<'_> {
    /// Why C has no type for an object, whatever its shape and attributes.
    fn foreign_type_fault(&self, object: &Object) -> Option<&'static str> {
        match object.ty {
            Type::Class(_) | Type::Unlimited => Some("it is polymorphic"),
            Type::Derived(ty) if !self.program.types[ty].is_bind_c => Some("its type is not BIND(C)"),
            Type::Character(_)
                if matches!(object.lengths[..], [Length::Specified(_)]) && object.constant_length() != Some(1) =>
            {
                Some("its length is not 1")
            }
            _ => None,
        }
    }

    /// Why a variable, a component or a function result cannot be shared with C.
    pub fn foreign_data_fault(&self, object: &Object) -> Option<&'static str> {
        let is_open = object.ty.is_character() && object.constant_length().is_none();
        let fault = if object.is_indirect() {
            Some("it is allocatable or a pointer")
        } else {
            is_open.then_some("its length is not 1")
        };
        fault.or_else(|| self.foreign_type_fault(object))
    }

    pub fn check_storage_sequence(&mut self, ty: TypeId, ident: &Ident, object: &Object) -> Checked<()> {
        if self.program.types[ty].is_bind_c
            && let Some(fault) = self.foreign_data_fault(object)
        {
            bail!(self, ident.span, "`{}` cannot be a component of a BIND(C) type: {fault}", ident.name);
        }
        let is_unordered = object.ty.is_polymorphic()
            || object.ty.derived().is_some_and(|inner| self.is_extensible(inner) && !object.is_pointer());
        if self.type_info[ty].is_sequence && is_unordered && !self.options.dec {
            bail!(self, ident.span, "`{}` is a component of a SEQUENCE type, so its own type must be one", ident.name);
        }
        Ok(())
    }

    pub fn check_type_head(&mut self, ty: TypeId, definition: &ast::DerivedType) {
        let (name, is_bind_c) = (&definition.name, self.program.types[ty].is_bind_c);
        let has_bindings = !definition.bindings.is_empty() || !definition.finals.is_empty();
        if !self.is_extensible(ty)
            && (has_bindings || self.type_info[ty].is_abstract || is_bind_c && definition.sequence)
        {
            self.error(
                name.span,
                "a type that is SEQUENCE or BIND(C) cannot be the other, be ABSTRACT or have bindings",
            );
        }
        if is_bind_c && definition.components.is_empty() {
            self.require(Standard::Gnu, name.span, "a BIND(C) type with no components");
        }
    }

    pub fn check_interoperable_procedure(&mut self, id: ProcedureId) {
        let procedure = &self.program.procedures[id];
        let result = procedure.result;
        if procedure.is_elemental {
            self.error(procedure.span, "a procedure cannot be both ELEMENTAL and BIND(C)");
        } else if matches!(procedure.kind, ProcedureKind::Internal(_)) {
            self.require(Standard::F2008, procedure.span, "BIND(C) on an internal procedure");
        }
        for variable in super::own_variables(&self.program.procedures[id]) {
            let (object, span) = (self.object(variable).clone(), self.listed_at(variable));
            let has_descriptor = object.is_indirect()
                || matches!(object.shape, ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank)
                || object.lengths.contains(&Length::Assumed);
            let fault = match Some(variable) == result {
                true if object.rank() > 0 => Some("it is an array"),
                true => self.foreign_data_fault(&object),
                false if object.attributes.contains(Attributes::OPTIONAL | Attributes::VALUE) => {
                    Some("it is both OPTIONAL and VALUE")
                }
                false if object.attributes.contains(Attributes::POINTER | Attributes::CONTIGUOUS) => {
                    Some("it is a CONTIGUOUS pointer")
                }
                false if has_descriptor && object.ty.is_character() && !object.has(Attributes::VALUE) => None,
                false if object.has(Attributes::VALUE) => self.foreign_data_fault(&object),
                false => self.foreign_type_fault(&object),
            };
            if let Some(fault) = fault {
                self.report_dummy(variable, &format!("cannot be passed to or from a BIND(C) procedure: {fault}"));
            } else if has_descriptor || object.has(Attributes::OPTIONAL) {
                self.require(Standard::F2018, span, "an argument that C gets as a descriptor, or not at all,");
            } else if matches!(object.ty, Type::Logical(2..)) {
                self.require(Standard::Gnu, span, "a LOGICAL that is not a C bool in a BIND(C) procedure");
            }
        }
    }
}
