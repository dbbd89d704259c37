//! Derived type definitions and their components (F2018 7.5.2, 7.5.4 and 7.5.7).

use std::fmt::Write;

use hir::{ArraySpec, Component, DerivedType, Expr, ExprKind, Length, Object, Type, TypeId, TypeLinkage};
use source::Span;
use syntax::ast::{self, Access, Attribute, Ident, Name};

use super::collect::access_in;
use crate::checker::{Checked, Checker};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::{Declared, Entity};
use crate::type_info::{ComponentInfo, Parts};

/// A type that has its identity and its parent, so that anything may point to it.
#[derive(Clone, Copy)]
pub struct PendingType<'a> {
    pub definition: &'a ast::DerivedType,
    pub scope: ScopeId,
}

pub fn parent_name(definition: &ast::DerivedType) -> Option<&Ident> {
    definition
        .attributes
        .iter()
        .find_map(|(attribute, _)| if let Attribute::Extends(parent) = attribute { Some(parent) } else { None })
}

pub fn is_parameter_declaration(statement: &ast::Entities) -> bool {
    statement.attributes.iter().any(|(attribute, _)| matches!(attribute, Attribute::Kind | Attribute::Len))
}

impl<'a> Checker<'a> {
    pub fn define_type(&mut self, definition: &'a ast::DerivedType) -> Checked<Entity> {
        let parent = parent_name(definition).map(|name| self.named_type(name)).transpose()?;
        self.check_parameter_declarations(definition)?;
        if self.find_in(self.scope, &definition.name.name).generic.is_some() {
            self.require(source::Standard::F2003, definition.name.span, "a generic with the name of a type");
        }
        if !definition.parameters.is_empty() || matches!(parent, Some(Entity::Template(_))) {
            return Ok(Entity::Template(self.new_template(definition)));
        }
        let ty = self.new_type(&definition.name.name);
        self.begin_type(ty, definition, if let Some(Entity::Type(parent)) = parent { Some(parent) } else { None });
        self.current().specification.types.push(ty);
        Ok(Entity::Type(ty))
    }

    /// An empty type that belongs to the current scope.
    pub fn new_type(&mut self, name: &str) -> TypeId {
        let linkage = match self.current().kind {
            ScopeKind::Module(_) if !name.starts_with('%') => TypeLinkage::Exported,
            ScopeKind::Module(_) | ScopeKind::InterfaceBody => TypeLinkage::Shared,
            _ => TypeLinkage::Private,
        };
        let link_name = self.type_link_name(name);
        let ty = self.program.types.push(DerivedType {
            name: name.to_owned(),
            link_name,
            linkage,
            ..DerivedType::default()
        });
        self.type_info[ty].module = self.enclosing_module().cloned().unwrap_or_default();
        ty
    }

    /// The names of the enclosing units, then of the type. A BLOCK or a DEC union has only a number.
    pub fn type_link_name(&self, name: &str) -> String {
        let mut link_name = name.replace('%', &format!("{}.", self.program.types.len()));
        for id in self.enclosing_scopes() {
            let scope = &self.scopes[id];
            match (scope.module_name(), scope.entries.first()) {
                (Some(module), _) => return format!("{}.{link_name}", module.replace('@', ".")),
                (None, Some(&owner)) => link_name = format!("{}.{link_name}", self.program.procedures[owner].name),
                (None, None) if scope.kind == ScopeKind::Block => link_name = format!("{}.{link_name}", id.as_u32()),
                (None, None) => {}
            }
        }
        format!("_.{link_name}")
    }

    pub fn begin_type(&mut self, ty: TypeId, definition: &'a ast::DerivedType, parent: Option<TypeId>) {
        let has = |test: fn(&Attribute) -> bool| definition.attributes.iter().any(|(attribute, _)| test(attribute));
        self.program.types[ty].parent = parent;
        self.program.types[ty].is_bind_c = has(|attribute| matches!(attribute, Attribute::Bind(_)));
        self.type_info[ty].is_abstract = has(|attribute| matches!(attribute, Attribute::Abstract));
        self.type_info[ty].is_sequence = definition.sequence;
        if let Some(name) = parent_name(definition)
            && !(parent.is_some_and(|parent| self.is_extensible(parent)) && self.is_extensible(ty))
        {
            self.error(name.span, "a SEQUENCE, BIND(C) or enumeration type can neither extend nor be extended");
        }
        self.check_type_head(ty, definition);
        let pending = PendingType { definition, scope: self.scope };
        self.pending_components.insert(ty, pending);
        self.pending_bindings.insert(ty, pending);
    }

    pub fn is_extensible(&self, ty: TypeId) -> bool {
        !self.type_info[ty].is_sequence && !self.program.types[ty].is_bind_c && self.type_info[ty].ordinal.is_none()
    }

    /// Resolves the components of a type, unless that is done or under way.
    pub fn complete_components(&mut self, ty: TypeId) {
        let Some(PendingType { definition, scope }) = self.pending_components.remove(&ty) else { return };
        self.type_info[ty].is_incomplete = true;
        self.in_scope(scope, |this| {
            if let Some(name) = parent_name(definition) {
                let _ = this.add_parent_component(ty, name);
            }
            for statement in definition.components.iter().filter(|statement| !is_parameter_declaration(statement)) {
                this.add_components(ty, statement, definition.private_components);
            }
        });
        self.type_info[ty].is_incomplete = false;
        self.limit_components(ty, definition.name.span);
        let has_private = self.type_info[ty].components.values().any(|component| component.is_private);
        if !self.is_extensible(ty) && self.type_info[ty].kinds.is_empty() && !has_private {
            self.identify_by_structure(ty);
        }
    }

    fn add_parent_component(&mut self, ty: TypeId, name: &Ident) -> Checked<()> {
        let Some(parent) = self.program.types[ty].parent else { return Ok(()) };
        let kinds = self.type_info[parent].length_kinds.iter().enumerate();
        let own = |(index, &kind)| {
            Length::Specified(Expr::scalar(ExprKind::OwnParameter(index), Type::Integer(kind), name.span))
        };
        let object = Object { lengths: kinds.map(own).collect(), ..Object::scalar(Type::Derived(parent)) };
        self.complete_components(parent);
        self.type_info[ty].has_errors |= self.type_info[parent].has_errors;
        let added = self.add_component(ty, name, object, None, ComponentInfo::default());
        if added.is_err() {
            self.program.types[ty].parent = None;
        }
        added
    }

    pub fn add_components(&mut self, ty: TypeId, statement: &'a ast::Entities, is_private_by_default: bool) {
        let is_private =
            access_in(&statement.attributes).map_or(is_private_by_default, |access| access == Access::Private);
        for entity in &statement.entities {
            let declared = Declared::of_entity(statement, entity);
            let added = self.component_object(&entity.name, &declared).and_then(|object| {
                self.check_storage_sequence(ty, &entity.name, &object)?;
                if object.is_allocatable() {
                    self.require(source::Standard::F2003, entity.name.span, "an allocatable component");
                }
                let pass = match object.interface {
                    Some(interface) => self.passed_position(interface, &statement.attributes, &entity.name)?,
                    None => None,
                };
                if entity.name.name.starts_with('%') && declared.initializer.is_some() {
                    bail!(self, entity.name.span, "padding has no value");
                }
                let default = declared.initializer.and_then(|written| self.default_value(written, &object).ok());
                self.add_component(ty, &entity.name, object, default, ComponentInfo { is_private, pass })
            });
            self.type_info[ty].has_errors |= added.is_err();
        }
    }

    fn component_object(&mut self, ident: &Ident, declared: &Declared<'a>) -> Checked<Object> {
        if declared.is_procedure() {
            let interface = Some(self.declared_interface(ident, declared)?);
            if !declared.attributes.contains(hir::Attributes::POINTER) {
                bail!(self, ident.span, "a procedure component must be a POINTER");
            }
            return Ok(Object { attributes: declared.attributes, interface, ..Object::scalar(Type::Procedure) });
        }
        let mut object = self.declared_type(ident, declared)?;
        (object.shape, object.coshape) = self.declared_shapes(declared)?;
        if let Some(ty) = object.ty.derived().filter(|_| !object.is_indirect()) {
            self.complete_components(ty);
        }
        self.check_component(ident, &object)?;
        Ok(object)
    }

    fn default_value(&mut self, written: &'a ast::Initializer, object: &Object) -> Checked<Expr> {
        match written {
            ast::Initializer::Pointer(target) => self.initial_target(target, object),
            ast::Initializer::Data(values) if !self.options.dec => {
                bail!(self, values[0].value.span, "a component's default is written with `=`")
            }
            ast::Initializer::Data(values) => self.constant_from_list(values, object),
            ast::Initializer::Value(value) => {
                self.check_initializable(object, value.span)?;
                self.initial_value(value, object)
            }
        }
    }

    pub fn add_component(
        &mut self,
        ty: TypeId,
        ident: &Ident,
        object: Object,
        default: Option<Expr>,
        info: ComponentInfo,
    ) -> Checked<()> {
        if !object.is_indirect() && object.ty.derived().is_some_and(|inner| self.type_info[inner].is_incomplete) {
            bail!(
                self,
                ident.span,
                "the type contains itself through `{}`, which must be a pointer or allocatable",
                ident.name
            );
        }
        let count = self.program.types[ty].components.len();
        let name = if ident.name.starts_with('%') {
            smol_str::format_smolstr!("{}{count}", ident.name)
        } else {
            ident.name.clone()
        };
        if self.find_component(ty, &name).is_some_and(|path| self.inaccessible_component(ty, &path).is_none()) {
            bail!(self, ident.span, "`{}` already has a component `{name}`", self.program.types[ty].name);
        }
        let mut parts = object
            .ty
            .derived()
            .filter(|_| !object.is_indirect())
            .map(|inner| self.type_info[inner].parts)
            .unwrap_or_default();
        parts |= [
            (Parts::DEFAULT, default.is_some()),
            (Parts::ALLOCATABLE, object.is_allocatable()),
            (Parts::POINTER, object.is_pointer()),
            (Parts::UNION, name.starts_with("%union")),
        ]
        .into_iter()
        .filter_map(|(part, is_so)| is_so.then_some(part))
        .collect();
        self.type_info[ty].parts |= parts;
        self.program.types[ty].components.push(Component { name: name.to_string(), object, default });
        self.type_info[ty].components.insert(name, info);
        Ok(())
    }

    /// Adds a component that no program can name.
    pub fn add_opaque_component(&mut self, ty: TypeId, component: Type, default: Option<Expr>) {
        let ident = Ident { name: Name::new_static("%value"), span: Span::default() };
        let _ = self.add_component(
            ty,
            &ident,
            Object::scalar(component),
            default,
            ComponentInfo { is_private: true, pass: None },
        );
    }

    /// The module that keeps the component at the end of `path` to itself, if this is not inside it.
    pub fn inaccessible_component(&self, mut ty: TypeId, path: &[usize]) -> Option<Name> {
        let (&last, leading) = path.split_last()?;
        for &index in leading {
            ty = self.program.types[ty].components[index].object.ty.derived()?;
        }
        let info = &self.type_info[ty];
        (info.components[last].is_private && info.ordinal.is_none() && !self.is_inside_module(&info.module))
            .then(|| info.module.clone())
    }

    /// Names a type by its components, so that every equivalent definition has the same name (F2018 7.5.2.4).
    pub fn identify_by_structure(&mut self, ty: TypeId) {
        let targets: Vec<TypeId> =
            self.program.types[ty].components.iter().filter_map(|part| part.object.ty.derived()).collect();
        targets.into_iter().for_each(|target| self.complete_components(target));
        // A pointer's type may lead back here, unless all its components are intrinsic.
        let is_leaf = |ty: TypeId| {
            !self.type_info[ty].is_incomplete
                && self.program.types[ty].components.iter().all(|part| part.object.ty.kind().is_some())
        };
        let mut text = String::new();
        for Component { name, object, .. } in &self.program.types[ty].components {
            let bounds = object.shape.constant_bounds();
            let rank = if let ArraySpec::Deferred(rank) = object.shape { rank } else { 0 };
            let ty = match object.ty {
                Type::Derived(inner) if !object.is_indirect() || is_leaf(inner) => {
                    self.program.types[inner].link_name.clone()
                }
                other => self.describe(other),
            };
            let _ = write!(
                text,
                "{name} {ty} {:?} {bounds:?} {rank} {};",
                object.constant_length(),
                object.attributes.bits()
            );
        }
        let definition = &mut self.program.types[ty];
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        definition.link_name = format!("{}.{hash:016x}", definition.name.trim_start_matches('%'));
        definition.linkage = TypeLinkage::Shared;
    }
}
