//! Which entities both compilers can work on. Each check returns the first obstacle.
//!
//! `seen` holds the types and interfaces that are being checked, which may lead back to themselves.

use hir::layout::{self, Holding};
use hir::{Object, Type};

use super::File;
use super::symbol::{Declaration, Number, Symbol};
use super::text::{List, Read};

fn has_descriptor(object: &Object) -> bool {
    layout::holding(object) == Holding::Descriptor
}

impl File {
    pub(super) fn check_declaration(&self, declaration: &Declaration, seen: &mut Vec<Number>) -> Read<()> {
        match declaration.ty.category {
            _ if declaration.has("CODIMENSION") => Err("it involves a coarray"),
            "CLASS" => Err("it involves a polymorphic object"),
            "DERIVED" => self.check_type(declaration.ty.kind, seen),
            _ => Ok(()),
        }
    }

    pub(super) fn check_type(&self, number: Number, seen: &mut Vec<Number>) -> Read<()> {
        if seen.contains(&number) || self.builtins.contains_key(&number) {
            return Ok(());
        }
        seen.push(number);
        let ty = self.symbol(number)?;
        if ty.declaration.has("PDT_TYPE") || ty.declaration.has("PDT_TEMPLATE") {
            return Err("it involves a parameterized type");
        }
        if ty.has_bound_procedures()? || ty.declaration.has("HAS_DTIO_PROCS") {
            return Err("it involves a type with bound procedures");
        }
        for (component, _) in ty.components()? {
            self.check_declaration(&component, seen)?;
            if has_descriptor(&self.component(&component)?.object) {
                return Err(
                    "it involves an allocatable or pointer component that is an array or has a deferred length",
                );
            }
            if component.is_procedure() {
                if !component.binding.is_some_and(|binding| binding.has("NOPASS")) {
                    return Err("it involves a procedure component with a passed object");
                }
                self.check_callback(component.ty.interface, seen)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_variable(&self, symbol: &Symbol) -> Read<()> {
        let declaration = &symbol.declaration;
        if declaration.has("THREADPRIVATE") || declaration.has("CRAY_POINTEE") {
            return Err("it is THREADPRIVATE or a Cray pointee");
        }
        if declaration.is_procedure() {
            return self.check_callback(symbol.number, &mut Vec::new());
        }
        self.check_declaration(declaration, &mut Vec::new())?;
        if layout::has_deferred_length(&self.object(declaration)?) {
            return Err("it is a variable with a deferred length");
        }
        self.blocks.places.get(&symbol.number).map_or(Ok(()), |place| place.map(drop))
    }

    /// Nothing converts descriptors at a call through an address.
    fn check_callback(&self, number: Number, seen: &mut Vec<Number>) -> Read<()> {
        if seen.contains(&number) {
            return Ok(());
        }
        seen.push(number);
        match self.passes_descriptors(&self.interface(number)?, seen)? {
            true => Err("it involves a dummy procedure or procedure pointer that takes array descriptors"),
            false => Ok(()),
        }
    }

    /// Whether a call has any of gfortran's descriptors. With BIND(C) they are the standard's, as ours are.
    pub(super) fn passes_descriptors(&self, interface: &Symbol, seen: &mut Vec<Number>) -> Read<bool> {
        let mut objects = Vec::new();
        for number in interface.dummies.each(List::number)?.into_iter().filter(|&number| number != 0) {
            let dummy = self.symbol(number)?.declaration;
            if dummy.is_procedure() {
                self.check_callback(number, seen)?;
            } else {
                self.check_declaration(&dummy, seen)?;
                objects.push(self.dummy_object(&dummy)?);
            }
        }
        let mut returns_array = false;
        if interface.declaration.has("FUNCTION") && interface.declaration.attributes.has_explicit_interface {
            let result = self.symbol(if interface.result == 0 { interface.number } else { interface.result })?;
            if result.number != interface.number && result.declaration.is_procedure() {
                return Err("it returns a procedure pointer");
            }
            self.check_declaration(&result.declaration, seen)?;
            let result = self.object(&result.declaration)?;
            returns_array = result.rank() > 0;
            objects.push(result);
        }
        if interface.declaration.has("IS_BIND_C") {
            return Ok(false);
        }
        let is_plain_string =
            |object: &Object| object.ty == Type::Character(1) && object.shape == hir::ArraySpec::Scalar;
        if objects.iter().any(|object| layout::has_deferred_length(object) && !is_plain_string(object)) {
            return Err("it involves a deferred length, of an array or of wide characters");
        }
        // gfortran leaves it to the caller to deallocate these.
        let is_emptied = |object: &Object| object.is_allocatable() && object.is_intent_out();
        Ok(returns_array || objects.iter().any(|object| has_descriptor(object) || is_emptied(object)))
    }
}
