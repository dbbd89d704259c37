//! The fields of a symbol, and of a component, in the order that the file has them.

use super::text::{List, Read, UNKNOWN_FORM};

/// gfortran's number for a symbol. 0 stands for none.
pub type Number = u32;

/// The bit of `!GCC$ ATTRIBUTES NO_ARG_CHECK`.
const NO_ARG_CHECK: u32 = 1 << 5;

#[derive(Clone, Copy)]
pub struct Attributes<'t> {
    pub flavor: &'t str,
    pub intent: &'t str,
    pub has_explicit_interface: bool,
    pub is_unchecked: bool,
    pub is_extension: bool,
    flags: List<'t>,
}

impl<'t> Attributes<'t> {
    fn read(mut list: List<'t>) -> Read<Attributes<'t>> {
        Ok(Attributes {
            flavor: list.word()?,
            intent: list.word()?,
            has_explicit_interface: list.skip(1)?.word()? != "UNKNOWN",
            is_unchecked: list.skip(1)?.number::<u32>()? & NO_ARG_CHECK != 0,
            is_extension: list.number::<u32>()? > 0,
            flags: list,
        })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.has(flag)
    }
}

#[derive(Clone, Copy)]
pub struct TypeSpec<'t> {
    pub category: &'t str,
    /// For a derived type, its symbol.
    pub kind: u32,
    /// What `PROCEDURE(...)` names.
    pub interface: Number,
    pub length: List<'t>,
    pub is_deferred: bool,
}

impl<'t> TypeSpec<'t> {
    pub fn read(mut list: List<'t>) -> Read<TypeSpec<'t>> {
        Ok(TypeSpec {
            category: list.word()?,
            kind: list.number()?,
            interface: list.number()?,
            length: list.skip(3)?.list()?,
            is_deferred: list.has("DEFERRED_CL"),
        })
    }
}

/// What a symbol and a component have in common.
#[derive(Clone, Copy)]
pub struct Declaration<'t> {
    pub name: &'t str,
    pub attributes: Attributes<'t>,
    pub ty: TypeSpec<'t>,
    pub shape: List<'t>,
    /// Of a named constant, or a component's default.
    pub value: Option<List<'t>>,
    /// Of a procedure component, how its object is passed.
    pub binding: Option<List<'t>>,
}

impl Declaration<'_> {
    pub fn has(&self, flag: &str) -> bool {
        self.attributes.has(flag)
    }

    pub fn is_procedure(&self) -> bool {
        self.attributes.flavor == "PROCEDURE" || self.has("PROC_POINTER")
    }
}

pub struct Symbol<'t> {
    pub number: Number,
    pub declaration: Declaration<'t>,
    /// The module that defines it; empty for a dummy.
    pub module: &'t str,
    pub binding_label: &'t str,
    components: List<'t>,
    pub has_private_components: bool,
    pub next_in_common: Number,
    pub dummies: List<'t>,
    pub result: Number,
    /// A type's final procedures and bindings, or a Cray pointee's pointer, and so on to the end.
    rest: List<'t>,
}

impl<'t> Symbol<'t> {
    pub fn read(mut list: List<'t>) -> Read<Symbol<'t>> {
        let (number, name, module, binding_label) = (list.number()?, list.word()?, list.word()?, list.word()?);
        let mut body = list.skip(1)?.list()?;
        let (attributes, components) = (Attributes::read(body.list()?)?, body.list()?);
        let has_private_components = !components.is_empty() && body.word()? == "PRIVATE";
        let ty = TypeSpec::read(body.list()?)?;
        let (next_in_common, dummies) = (body.skip(1)?.number()?, body.list()?);
        let value = (attributes.flavor == "PARAMETER").then(|| body.list()).transpose()?;
        let declaration = Declaration { name, attributes, ty, shape: body.list()?, value, binding: None };
        Ok(Symbol {
            number,
            declaration,
            module,
            binding_label,
            components,
            has_private_components,
            next_in_common,
            dummies,
            result: body.number()?,
            rest: body,
        })
    }

    /// Each with whether it is private.
    pub fn components(&self) -> Read<Vec<(Declaration<'t>, bool)>> {
        self.components.each(|components| {
            let mut list = components.list()?;
            let (name, ty, shape) = (list.skip(1)?.word()?, TypeSpec::read(list.list()?)?, list.list()?);
            let attributes = Attributes::read(list.skip(2)?.list()?)?;
            let is_private = list.word()? == "PRIVATE" || self.has_private_components;
            let mut rest = list.each(List::list)?;
            let binding = rest.pop_if(|_| attributes.has("PROC_POINTER"));
            Ok((Declaration { name, attributes, ty, shape, value: rest.pop(), binding }, is_private))
        })
    }

    /// Of a CLASS entity's container, the component that has the declared type and the shape.
    pub fn class_data(&self) -> Read<Declaration<'t>> {
        Ok(self.components()?.first().ok_or(UNKNOWN_FORM)?.0)
    }

    pub fn has_bound_procedures(&self) -> Read<bool> {
        Ok({ self.rest }.list()?.each(List::list)?.iter().any(|list| !list.is_empty()))
    }

    pub fn namelist_members(&self) -> Read<Vec<Number>> {
        { self.rest }.skip(2)?.list()?.each(List::number)
    }
}
