//! One line of Fortran that says what an entity is, in the user's own words where there are any.

use std::borrow::Cow;
use std::fmt::Write;

use hir::{Attributes, Object, ProcedureId, Type};
use source::Span;
use syntax::ast::{self, IntrinsicType, TypeSpecKind};

use super::report::Report;
use super::{EntityId, Link, Traits};
use crate::symbol::{Declared, Definition, Entity, Flags, SymbolId};

/// An initial value that is longer than this is cut short.
const LONGEST_VALUE: usize = 100;

const ATTRIBUTES: &[(Attributes, &str)] = &[
    (Attributes::ALLOCATABLE, "allocatable"),
    (Attributes::POINTER, "pointer"),
    (Attributes::TARGET, "target"),
    (Attributes::CONTIGUOUS, "contiguous"),
    (Attributes::VALUE, "value"),
    (Attributes::OPTIONAL, "optional"),
    (Attributes::VOLATILE, "volatile"),
    (Attributes::ASYNCHRONOUS, "asynchronous"),
    (Attributes::PROTECTED, "protected"),
    (Attributes::BIND_C, "bind(c)"),
];

impl<'c> Report<'c, '_> {
    fn text(&self, span: Span) -> Cow<'c, str> {
        String::from_utf8_lossy(self.sources.text(span))
    }

    pub fn describe_symbol(&mut self, id: SymbolId, entity: EntityId) {
        let (name, declared) = (self.out.entities[entity].name.clone(), self.checker.symbols[id].declared);
        self.out.entities[entity].declaration = match (self.checker.resolve(id), declared.definition) {
            (Entity::Procedure(procedure), _) => return self.describe_procedure(procedure, entity),
            (Entity::Intrinsic(_), _) => return,
            (_, Some(Definition::InterfaceBody(procedure))) => return self.describe_procedure(procedure, entity),
            (_, Some(Definition::Type(definition))) => {
                let attributes = definition.attributes.iter().map(|(_, span)| format!(", {}", self.text(*span)));
                format!("type{} :: {name}", attributes.collect::<String>())
            }
            (Entity::Type(_) | Entity::Template(_) | Entity::Enum(_), _) => format!("type :: {name}"),
            (Entity::Namelist(_, members), _) => {
                let scope = self.checker.symbols[id].scope;
                let variables: Vec<_> =
                    members.iter().flat_map(|(name, _)| self.visible_meanings(scope, &name.into())).collect();
                variables.iter().for_each(|&variable| self.link(entity, Link::Lists, variable));
                variables
                    .into_iter()
                    .chain([entity])
                    .for_each(|it| self.out.entities[it].traits |= Traits::KNOWN_OUTSIDE);
                format!("namelist /{name}/ {}", members.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(", "))
            }
            (Entity::StatementFunction(function), _) => {
                let dummies = function.dummies.iter().map(|&dummy| self.checker.program.variables[dummy].name.as_str());
                format!("{name}({}) = {}", dummies.collect::<Vec<_>>().join(", "), self.text(function.value.span))
            }
            (Entity::Variable(variable), _) => {
                let object = self.checker.object(variable).clone();
                self.link_object(entity, &object);
                let is_implicit = declared.type_spec.is_none() && self.checker.variable_info[variable].symbol.is_some();
                self.out.entities[entity].traits.set(Traits::IMPLICITLY_TYPED, is_implicit);
                self.out.entities[entity].traits.set(Traits::OUTPUT, object.has(Attributes::INTENT_OUT));
                self.declaration_text(&name, &declared, Some(&object))
            }
            (Entity::Constant(value), _) => {
                let object = Object { shape: hir::ArraySpec::Deferred(value.rank() as u8), ..Object::scalar(value.ty) };
                self.link_object(entity, &object);
                let is_implicit = declared.type_spec.is_none() && declared.definition.is_none();
                self.out.entities[entity].traits.set(Traits::IMPLICITLY_TYPED, is_implicit);
                let declared = Declared { flags: declared.flags | Flags::PARAMETER, ..declared };
                let text = self.declaration_text(&name, &declared, Some(&object));
                match value.as_integer().map(|number| format!(" = {number}")) {
                    Some(number) if declared.initializer.is_none() => text + &number,
                    Some(number) if !text.ends_with(&number) => format!("{text}  !{number}"),
                    _ => text,
                }
            }
            _ => self.declaration_text(&name, &declared, None),
        };
    }

    fn link_object(&mut self, entity: EntityId, object: &Object) {
        if let Some(ty) = object.ty.derived().map(|ty| self.ty(ty)) {
            self.link(entity, Link::Type, ty);
        }
        let is_explicit = |&interface: &ProcedureId| self.checker.program.procedures[interface].dummies.is_some();
        if let Some(interface) = object.interface.filter(is_explicit).map(|interface| self.procedure(interface)) {
            self.link(entity, Link::Interface, interface);
        }
    }

    pub fn describe_procedure(&mut self, id: ProcedureId, entity: EntityId) {
        let dummies = self.dummies(id);
        let procedure = self.checker.program.procedures[id].clone();
        let mut text = String::new();
        text += if procedure.is_elemental {
            "elemental "
        } else if procedure.is_pure {
            "pure "
        } else {
            ""
        };
        if let Some(result) = procedure.result {
            let object = self.checker.object(result).clone();
            self.link_object(entity, &object);
            let symbol = self.checker.variable_info[result].symbol.map(|symbol| &self.checker.symbols[symbol]);
            let declared = symbol.map(|symbol| symbol.declared).unwrap_or_default();
            let is_implicit = declared.type_spec.is_none() && symbol.is_some_and(|it| it.name == procedure.name);
            self.out.entities[entity].traits.set(Traits::IMPLICITLY_TYPED, is_implicit);
            let _ = write!(text, "{} ", self.type_text(&declared, Some(&object)));
        }
        let names = procedure.dummies.iter().flatten().map(|&dummy| self.checker.dummy_name(dummy));
        let keyword = if procedure.result.is_some() { "function" } else { "subroutine" };
        let _ = write!(text, "{keyword} {}({})", procedure.name, names.collect::<Vec<_>>().join(", "));
        let result = procedure.result.map(|result| &self.checker.program.variables[result].name);
        if let Some(result) = result.filter(|result| **result != procedure.name) {
            let _ = write!(text, " result({result})");
        }
        text += if procedure.is_bind_c { " bind(c)" } else { "" };
        let entity = &mut self.out.entities[entity];
        entity.declaration = text;
        entity.traits.set(Traits::NEEDS_NO_USE, procedure.is_bind_c);
        entity.traits.set(
            Traits::KNOWN_OUTSIDE,
            procedure.is_bind_c
                && procedure.link_name == procedure.name
                && procedure.kind != hir::ProcedureKind::Abstract,
        );
        entity.links.retain(|(link, _)| *link != Link::Dummy);
        entity.links.extend(dummies.into_iter().map(|dummy| (Link::Dummy, dummy)));
    }

    /// Fixed form has lost its blanks, so the keyword of an intrinsic type is written afresh.
    fn type_text(&self, declared: &Declared, object: Option<&Object>) -> String {
        let Some(spec) = declared.type_spec else {
            return match object.map(|object| object.ty) {
                Some(Type::Procedure) => "procedure()".to_owned(),
                Some(ty) => self.checker.describe(ty).to_lowercase(),
                None => "?".to_owned(),
            };
        };
        let written = self.text(spec.span);
        let (keyword, rest) = written.split_at(written.find(['(', '*']).unwrap_or(written.len()));
        match spec.kind {
            TypeSpecKind::Intrinsic { base: IntrinsicType::DoublePrecision, .. } => "double precision".to_owned(),
            TypeSpecKind::Intrinsic { base: IntrinsicType::DoubleComplex, .. } => "double complex".to_owned(),
            _ => keyword.trim_end().to_ascii_lowercase() + rest,
        }
    }

    pub fn declaration_text(&self, name: &str, declared: &Declared, object: Option<&Object>) -> String {
        let mut text = self.type_text(declared, object);
        let attributes = object.map_or(declared.attributes, |object| object.attributes | declared.attributes);
        text += match (attributes.contains(Attributes::INTENT_IN), attributes.contains(Attributes::INTENT_OUT)) {
            (true, true) => ", intent(inout)",
            (true, false) => ", intent(in)",
            (false, true) => ", intent(out)",
            (false, false) => "",
        };
        let flags = [(Flags::PARAMETER, "parameter"), (Flags::SAVE, "save"), (Flags::EXTERNAL, "external")];
        let words = ATTRIBUTES.iter().filter(|(attribute, _)| attributes.contains(*attribute)).map(|row| row.1);
        let words = words.chain(flags.into_iter().filter(|(flag, _)| declared.flags.contains(*flag)).map(|row| row.1));
        words.for_each(|word| text.extend([", ", word]));
        text.extend([" :: ", name]);
        match (declared.shape, object.map_or(0, Object::rank)) {
            (Some(shape), _) => text += &self.text(shape.span),
            (None, 0) => {}
            (None, rank) => text += &format!("({})", vec![":"; rank].join(",")),
        }
        text += &declared.coshape.map(|coshape| self.text(coshape.span)).unwrap_or_default();
        match declared.length {
            Some(ast::TypeParameter::Value(length)) => text += &format!("*({})", self.text(length.span)),
            Some(ast::TypeParameter::Assumed) => text += "*(*)",
            Some(ast::TypeParameter::Deferred) | None => {}
        }
        let (sign, value) = match declared.initializer {
            Some(ast::Initializer::Value(value)) => (" = ", self.text(value.span)),
            Some(ast::Initializer::Pointer(target)) => (" => ", self.text(target.span)),
            Some(ast::Initializer::Data(_)) | None => return text,
        };
        let shown = &value[..value.floor_char_boundary(LONGEST_VALUE)];
        text.extend([sign, shown, if shown.len() < value.len() { "…" } else { "" }]);
        text
    }
}
