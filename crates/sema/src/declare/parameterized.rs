//! Parameterized types (F2018 7.5.3). A definition is a template, and each set of kind values makes a type of it.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use hir::{Expr, ExprKind, Length, Object, Type, TypeId, TypeLinkage};
use source::Span;
use syntax::ast::{self, ArgumentValue, Attribute, Ident};

use super::derived::{is_parameter_declaration, parent_name};
use crate::checker::{Checked, Checker};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::Entity;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TemplateId(u32);
entity_impl!(TemplateId, "template");

pub struct Template<'a> {
    pub definition: &'a ast::DerivedType,
    pub scope: ScopeId,
    /// The values of the kind parameters, and the type that they make.
    pub instances: Vec<(Vec<i128>, TypeId)>,
}

#[derive(Clone, Copy)]
struct Parameter<'a> {
    ident: &'a Ident,
    is_kind: bool,
    type_spec: &'a ast::TypeSpec,
    default: Option<&'a ast::Expr>,
    /// Where the definition that declares it stands.
    scope: ScopeId,
}

/// The parameters of one instance: a constant for each kind, and a reference to its own for each length.
type Bound<'a> = Vec<(&'a Ident, Expr)>;

impl<'a> Checker<'a> {
    pub fn new_template(&mut self, definition: &'a ast::DerivedType) -> TemplateId {
        self.templates.push(Template { definition, scope: self.scope, instances: Vec::new() })
    }

    fn parent_of_template(&mut self, template: TemplateId) -> Checked<Option<Entity>> {
        let Template { definition, scope, .. } = self.templates[template];
        self.in_scope(scope, |this| parent_name(definition).map(|name| this.named_type(name)).transpose())
    }

    /// In type parameter order: the inherited ones come first.
    fn parameters(&mut self, template: TemplateId) -> Checked<Vec<Parameter<'a>>> {
        let mut line = vec![template];
        while let Some(Entity::Template(parent)) = self.parent_of_template(line[line.len() - 1])? {
            if line.contains(&parent) {
                let name = &self.templates[template].definition.name;
                bail!(self, name.span, "the type `{}` extends itself", name.name);
            }
            line.push(parent);
        }
        Ok(line.into_iter().rev().flat_map(|template| self.own_parameters(template)).collect())
    }

    fn own_parameters(&self, template: TemplateId) -> impl Iterator<Item = Parameter<'a>> {
        let Template { definition, scope, .. } = self.templates[template];
        definition.parameters.iter().filter_map(move |ident| {
            let mut statements = definition.components.iter().filter(|statement| is_parameter_declaration(statement));
            statements.find_map(|statement| {
                let entity = statement.entities.iter().find(|entity| entity.name.name == ident.name)?;
                let is_kind = statement.attributes.iter().any(|(attribute, _)| matches!(attribute, Attribute::Kind));
                let default =
                    if let Some(ast::Initializer::Value(value)) = &entity.initializer { Some(value) } else { None };
                Some(Parameter { ident, is_kind, type_spec: statement.type_spec.as_ref()?, default, scope })
            })
        })
    }

    pub fn kind_count(&mut self, template: TemplateId) -> Checked<usize> {
        Ok(self.parameters(template)?.iter().filter(|parameter| parameter.is_kind).count())
    }

    pub fn parameter_count(&mut self, template: TemplateId) -> Checked<usize> {
        Ok(self.parameters(template)?.len())
    }

    pub fn is_parameter_of(&mut self, template: TemplateId, name: &str) -> Checked<bool> {
        Ok(self.parameters(template)?.iter().any(|parameter| parameter.ident.name == name))
    }

    /// Works inside a definition, where the parameters in `bound` are known.
    fn with_parameters<T>(&mut self, scope: ScopeId, bound: &Bound<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.in_scope(scope, |this| {
            this.in_new_scope(ScopeKind::Construct, |this| {
                for (ident, value) in bound {
                    this.define(ident, Entity::Constant(Rc::new(value.clone())));
                }
                work(this)
            })
        })
    }

    fn bind_parameter(&mut self, parameter: Parameter<'a>, kind: Option<i128>, bound: &mut Bound<'a>) -> Checked<()> {
        let ty = self.with_parameters(parameter.scope, bound, |this| this.type_spec(parameter.type_spec))?.ty;
        let Type::Integer(integer_kind) = ty else {
            bail!(self, parameter.ident.span, "a type parameter must be an integer")
        };
        let index = bound.iter().filter(|(_, value)| value.as_integer().is_none()).count();
        let own = Expr::scalar(ExprKind::OwnParameter(index), ty, parameter.ident.span);
        bound.push((parameter.ident, kind.map_or(own, |kind| Expr::integer(kind, integer_kind, parameter.ident.span))));
        Ok(())
    }

    /// `name(arguments)` as a type specification.
    pub fn parameterized_type(
        &mut self,
        template: TemplateId,
        arguments: impl IntoIterator<Item = &'a ast::Argument>,
        span: Span,
    ) -> Checked<Object> {
        let parameters = self.parameters(template)?;
        let mut given = vec![None; parameters.len()];
        let mut keywords = Vec::new();
        for (position, argument) in arguments.into_iter().enumerate() {
            keywords.extend(&argument.keyword);
            let named = |keyword: &Ident| parameters.iter().position(|parameter| parameter.ident.name == keyword.name);
            match argument.keyword.as_ref().map_or(Some(position), named).and_then(|index| given.get_mut(index)) {
                Some(place @ None) => *place = Some(argument),
                _ => bail!(self, argument.span, "the type has no such parameter, or it is given twice"),
            }
        }
        let (mut bound, mut kinds, mut lengths) = (Bound::new(), Vec::new(), Vec::new());
        for (parameter, argument) in parameters.into_iter().zip(given) {
            let value = match (argument.map(|argument| &argument.value), parameter.default) {
                (Some(ArgumentValue::Expr(value)), _) => Length::Specified(self.scalar_integer(value)?),
                (Some(ArgumentValue::Star), _) => Length::Assumed,
                (Some(_), _) => Length::Deferred,
                (None, Some(default)) => Length::Specified(
                    self.with_parameters(parameter.scope, &bound, |this| this.scalar_integer(default))?,
                ),
                (None, None) => bail!(self, span, "the type parameter `{}` needs a value", parameter.ident.name),
            };
            let kind = match value {
                _ if !parameter.is_kind => None,
                Length::Specified(ref kind) if kind.as_integer().is_some() => kind.as_integer(),
                _ => bail!(self, span, "the kind parameter `{}` must be a constant", parameter.ident.name),
            };
            match kind {
                Some(kind) => kinds.push(kind),
                None => lengths.push(value),
            }
            self.bind_parameter(parameter, kind, &mut bound)?;
        }
        let ty = self.instantiate(template, &kinds)?;
        keywords.into_iter().for_each(|keyword| self.note_member(ty, keyword));
        Ok(Object { lengths, ..Object::scalar(Type::Derived(ty)) })
    }

    /// The type for these kind values, which may go on with those of an extension.
    pub fn instantiate(&mut self, template: TemplateId, kinds: &[i128]) -> Checked<TypeId> {
        let parameters = self.parameters(template)?;
        let kinds = &kinds[..self.kind_count(template)?];
        if let Some(&(_, ty)) = self.templates[template].instances.iter().find(|(values, _)| values == kinds) {
            return Ok(ty);
        }
        let parent = match self.parent_of_template(template)? {
            Some(Entity::Template(parent)) => Some(self.instantiate(parent, kinds)?),
            Some(Entity::Type(parent)) => Some(parent),
            _ => None,
        };
        let (mut bound, mut values) = (Bound::new(), kinds.iter().copied());
        for parameter in parameters {
            self.bind_parameter(parameter, parameter.is_kind.then(|| values.next()).flatten(), &mut bound)?;
        }
        let Template { definition, scope, .. } = self.templates[template];
        let ty = self.in_scope(scope, |this| this.new_type(&definition.name.name));
        let instance = &mut self.program.types[ty];
        instance.linkage = TypeLinkage::Shared;
        instance.link_name.extend(kinds.iter().map(|kind| format!(".{kind}")));
        for (ident, value) in &bound {
            if value.as_integer().is_some() {
                self.type_info[ty].kinds.push((ident.name.clone(), value.clone()));
            } else {
                instance.length_parameters.push(ident.name.to_string());
                self.type_info[ty].length_kinds.extend(value.ty.kind());
            }
        }
        self.templates[template].instances.push((kinds.to_vec(), ty));
        self.with_parameters(scope, &bound, |this| this.begin_type(ty, definition, parent));
        Ok(ty)
    }

    /// The template and the kind values that made a type.
    pub fn instance_origin(&self, ty: TypeId) -> Option<(TemplateId, &[i128])> {
        self.templates.iter().find_map(|(id, template)| {
            template.instances.iter().find(|(_, instance)| *instance == ty).map(|(kinds, _)| (id, &kinds[..]))
        })
    }

    /// Instances belong to no scope, so they are finished with the program unit that first names them.
    pub fn complete_instances(&mut self) {
        while let Some(&ty) = self.pending_bindings.keys().min() {
            self.complete_bindings(ty);
        }
    }

    /// F2018 C744: the names after the type's name are those declared with KIND or LEN.
    pub fn check_parameter_declarations(&mut self, definition: &ast::DerivedType) -> Checked<()> {
        let statements = || definition.components.iter().filter(|statement| is_parameter_declaration(statement));
        let declared: Vec<&Ident> =
            statements().flat_map(|statement| &statement.entities).map(|entity| &entity.name).collect();
        if let Some(ident) =
            definition.parameters.iter().find(|ident| declared.iter().all(|other| other.name != ident.name))
        {
            bail!(self, ident.span, "the type parameter `{}` is not declared with KIND or LEN", ident.name);
        }
        if let Some(ident) =
            declared.iter().find(|ident| definition.parameters.iter().all(|other| other.name != ident.name))
        {
            bail!(self, ident.span, "`{}` is not among the parameters after the type's name", ident.name);
        }
        match statements().find_map(|statement| statement.attributes.get(1)) {
            Some((_, span)) => bail!(self, *span, "a type parameter has no attribute but KIND or LEN"),
            None => Ok(()),
        }
    }
}
