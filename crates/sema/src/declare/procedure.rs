//! Procedures that are declared and not defined: externals, dummies and pointers (F2018 15.4.3.5 and 15.4.3.6).

use crate::checker::{Checked, Checker};
use crate::symbol::{Declared, Definition, Entity, Flags, SymbolId};
use hir::{Attributes, Object, Procedure, ProcedureId, ProcedureKind, Storage, Type};
use source::Span;
use syntax::ast::{self, Ident, Name, ProcedureInterface, TypeSpecKind};

impl<'a> Checker<'a> {
    pub(super) fn define_procedure(&mut self, symbol: SymbolId) -> Checked<Entity> {
        let (ident, declared) = (self.ident_of(symbol), self.symbols[symbol].declared);
        let interface = self.declared_interface(&ident, &declared)?;
        if self.program.procedures[interface].is_elemental
            && (declared.flags.contains(Flags::DUMMY) || declared.attributes.contains(Attributes::POINTER))
        {
            bail!(self, ident.span, "a dummy procedure or a procedure pointer cannot be elemental");
        }
        if declared.initializer.is_some() && !declared.attributes.contains(Attributes::POINTER) {
            bail!(self, ident.span, "a procedure has no initial value");
        }
        let is_variable = declared.variable.is_some()
            || declared.attributes.contains(Attributes::POINTER)
            || declared.cray_pointer.is_some();
        let is_own_interface = !matches!(
            declared.type_spec,
            Some(ast::TypeSpec { kind: TypeSpecKind::Procedure(ProcedureInterface::Named(_)), .. })
        );
        if is_variable {
            if is_own_interface {
                self.program.procedures[interface].kind = ProcedureKind::Abstract;
            }
            let attributes = declared.attributes - Attributes::BIND_C;
            let object = Object { attributes, interface: Some(interface), ..Object::scalar(Type::Procedure) };
            let variable = self.install_variable(symbol, object);
            let declared = Declared { bind: None, ..declared };
            self.program.variables[variable].storage = self.storage_for(&ident, &declared, variable)?;
            return Ok(Entity::Variable(variable));
        }
        if is_own_interface {
            self.note_passed_external(interface, interface, ident.span);
            return Ok(Entity::Procedure(interface));
        }
        let model = Procedure { convention: hir::Convention::Own, ..self.program.procedures[interface].clone() };
        let label = match declared.bind {
            Some(bind) => self.binding_label(bind, &ident.name)?,
            None => model.is_bind_c.then(|| ident.name.to_string()),
        };
        let link_name = label.unwrap_or_else(|| self.options.external_link_name(&ident.name));
        let (name, span, kind) = (ident.name.to_string(), ident.span, ProcedureKind::External);
        Ok(Entity::Procedure(self.program.procedures.push(Procedure { name, span, link_name, kind, ..model })))
    }

    /// The interface of a procedure, a procedure pointer or a procedure component.
    pub fn declared_interface(&mut self, ident: &Ident, declared: &Declared<'a>) -> Checked<ProcedureId> {
        if let Some(Definition::InterfaceBody(procedure)) = declared.definition {
            return Ok(procedure);
        }
        let type_spec = match declared.type_spec.map(|spec| &spec.kind) {
            Some(TypeSpecKind::Procedure(ProcedureInterface::Named(name))) => return self.named_interface(name),
            Some(TypeSpecKind::Procedure(ProcedureInterface::Type(spec))) => Some(&**spec),
            Some(TypeSpecKind::Procedure(ProcedureInterface::Unspecified)) => None,
            _ => declared.type_spec,
        };
        let typed = Declared { type_spec, attributes: Attributes::empty(), ..*declared };
        let result = type_spec.map(|_| self.declared_type(ident, &typed)).transpose()?;
        Ok(self.new_implicit_interface(&ident.name, ident.span, result))
    }

    /// The procedure that gives its interface to another, or that a binding names.
    pub fn named_interface(&mut self, ident: &Ident) -> Checked<ProcedureId> {
        let entity = match self.lookup_symbol(&ident.name) {
            Some(symbol) => self.entity(symbol, ident.span)?,
            None => {
                Entity::Intrinsic(intrinsics::lookup(&ident.name).ok_or_else(|| self.unknown_name(ident, "procedure"))?)
            }
        };
        match entity {
            Entity::Procedure(procedure) => Ok(procedure),
            Entity::Intrinsic(row) => self.intrinsic_wrapper(row, ident.span),
            Entity::Variable(variable) if self.object(variable).ty == Type::Procedure => {
                Ok(self.object(variable).interface.expect("a procedure has an interface"))
            }
            other => bail!(self, ident.span, "`{}` is {}, not a procedure", ident.name, other.describe()),
        }
    }

    /// A dummy that only a CALL statement shows to be a procedure needs no type.
    pub(super) fn is_called_dummy(&mut self, ident: &Ident, declared: &Declared<'a>) -> bool {
        let is_bare = declared.flags == Flags::DUMMY && declared.type_spec.is_none() && declared.shape.is_none();
        let specification = &mut self.scopes[self.scope].specification;
        let Some(unit) = specification.unit.filter(|_| is_bare) else { return false };
        specification.called.get_or_insert_with(|| crate::stmt::called_names(unit)).contains(&ident.name)
    }

    pub fn new_implicit_interface(&mut self, name: &Name, span: Span, result: Option<Object>) -> ProcedureId {
        let result = result.map(|object| self.new_variable(name, span, object, Storage::Result));
        let link_name = self.options.external_link_name(name);
        self.program.procedures.push(Procedure {
            name: name.to_string(),
            span,
            link_name,
            result,
            ..Procedure::default()
        })
    }
}
