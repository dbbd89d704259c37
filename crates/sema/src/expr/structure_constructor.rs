//! Structure constructors (F2018 7.5.10), and those of enumerations.

use hir::{Expr, ExprKind, Length, Object, Type, TypeId};
use source::Span;
use syntax::ast::{self};

use crate::call::Actual;
use crate::checker::{Checked, Checker};
use crate::declare::{LONGEST_CONSTANT, rebase};
use crate::symbol::Entity;
use crate::type_info::ComponentPath;

impl<'a> Checker<'a> {
    /// `name(arguments)`. The arguments may have been checked already, in the search for a generic's specific.
    pub fn structure_constructor(
        &mut self,
        entity: &Entity,
        arguments: &'a [ast::Argument],
        actuals: Option<Vec<Actual<'a>>>,
        span: Span,
    ) -> Checked<Expr> {
        let mut actuals = actuals.map_or_else(|| self.actuals(arguments), Ok)?;
        let object = match *entity {
            Entity::Type(ty) if self.type_info[ty].ordinal.is_none() => Object::scalar(Type::Derived(ty)),
            Entity::Type(ty) => {
                return self
                    .enumerator_value(actuals, span)
                    .and_then(|number| self.wrap_ordinal(number, Type::Derived(ty)));
            }
            Entity::Enum(kind) => {
                return self
                    .enumerator_value(actuals, span)
                    .and_then(|number| self.convert(number, Type::Integer(kind)));
            }
            // gfortran has taken the parameters and the components in one list.
            Entity::Template(template) => {
                let count = self.parameter_count(template)?;
                let mut parameters = Vec::new();
                for (position, argument) in arguments.iter().enumerate().rev() {
                    if argument
                        .keyword
                        .as_ref()
                        .map_or(Ok(position < count), |keyword| self.is_parameter_of(template, &keyword.name))?
                    {
                        parameters.insert(0, argument);
                        actuals.remove(position);
                    }
                }
                self.parameterized_type(template, parameters, span)?
            }
            _ => unreachable!("only a type has a constructor"),
        };
        self.structure(object, actuals, span)
    }

    /// `name(parameters)(arguments)`, if `base` starts with the name of a parameterized type.
    pub fn parameterized_constructor(
        &mut self,
        base: &'a ast::Expr,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Option<Checked<Expr>> {
        let ast::ExprKind::Apply(name, parameters) = &base.kind else { return None };
        let ast::ExprKind::Name(name) = &name.kind else { return None };
        let symbol = self.lookup(name).symbol?;
        let Entity::Template(template) = self.resolve(symbol) else { return None };
        Some(self.parameterized_type(template, parameters, base.span).and_then(|object| {
            let actuals = self.actuals(arguments)?;
            self.structure(object, actuals, span)
        }))
    }

    fn enumerator_value(&mut self, actuals: Vec<Actual<'a>>, span: Span) -> Checked<Expr> {
        let Ok([actual]) = <[Actual; 1]>::try_from(actuals) else {
            bail!(self, span, "this constructor takes one integer")
        };
        let value = self.plain_argument(actual)?;
        let value = self.expect_value(value)?;
        self.expect_scalar_integer(value)
    }

    fn structure(&mut self, object: Object, actuals: Vec<Actual<'a>>, span: Span) -> Checked<Expr> {
        let ty = object.ty.derived().expect("a constructor makes a derived type");
        self.complete_components(ty);
        if self.type_info[ty].is_abstract {
            bail!(self, span, "the abstract type `{}` has no constructor", self.program.types[ty].name);
        }
        let lengths = self.each(object.lengths, |this, length| match length {
            Length::Specified(length) => Ok(length),
            Length::Assumed | Length::Deferred => {
                bail!(this, span, "the parameters of a constructor must be expressions")
            }
        })?;
        let ancestor = actuals
            .first()
            .filter(|first| first.keyword.is_none())
            .and_then(|first| self.ancestor_component(ty, first));
        let mut order = self.component_order(ty);
        order.retain(|path| ancestor.as_ref().is_none_or(|ancestor| !path.starts_with(ancestor)));
        let mut order = ancestor.into_iter().chain(order);
        let mut given: Vec<(ComponentPath, Expr)> = Vec::with_capacity(actuals.len());
        for actual in actuals {
            let path = match actual.keyword {
                Some(keyword) => {
                    self.note_member(ty, keyword);
                    self.find_component(ty, &keyword.name).ok_or_else(|| self.no_such_member(ty, keyword))?
                }

                None => order
                    .next()
                    .ok_or_else(|| self.consequent_error(actual.span, "there are more values than components"))?,
            };
            if actual.keyword.is_some() {
                self.require(source::Standard::F2003, actual.span, "a keyword in a structure constructor");
            }
            if let Some(module) = self.inaccessible_component(ty, &path) {
                bail!(self, actual.span, "this component is private to module `{module}`");
            }
            given.push((path, self.plain_argument(actual)?));
        }
        if given.is_empty() && self.program.types[ty].builtin.is_some() {
            bail!(self, span, "this type has no constructor");
        }
        self.assemble(ty, given, &lengths, span)
    }

    /// F2018 7.5.4.7: inherited components come first, and the parent component is not among them.
    fn component_order(&self, ty: TypeId) -> Vec<ComponentPath> {
        let definition = &self.program.types[ty];
        let mut order = definition.parent.map(|parent| self.component_order(parent)).unwrap_or_default();
        order.iter_mut().for_each(|path| path.insert(0, 0));
        order.extend(
            (usize::from(definition.parent.is_some())..definition.components.len())
                .map(|index| smallvec::smallvec![index]),
        );
        order
    }

    /// gfortran takes a first value of an ancestor's type for that ancestor's component.
    fn ancestor_component(&self, ty: TypeId, actual: &Actual) -> Option<ComponentPath> {
        let value = actual.expr()?.ty;
        let depth = self.lineage(ty).skip(1).position(|ancestor| Some(ancestor) == value.derived())? + 1;
        let component =
            |ty: Type, &index: &usize| ty.derived().map_or(ty, |ty| self.program.types[ty].components[index].object.ty);
        let first = self.component_order(ty).first().map(|path| path.iter().fold(Type::Derived(ty), component));
        first.is_none_or(|first| !self.is_compatible(first, value)).then(|| smallvec::smallvec![0; depth])
    }

    fn assemble(
        &mut self,
        ty: TypeId,
        given: Vec<(ComponentPath, Expr)>,
        lengths: &[Expr],
        span: Span,
    ) -> Checked<Expr> {
        let count = self.program.types[ty].components.len();
        let (mut values, mut nested) = (vec![None; count], vec![Vec::new(); count]);
        for (mut path, value) in given {
            match path.remove(0) {
                index if values[index].is_some() || path.is_empty() && !nested[index].is_empty() => {
                    bail!(self, value.span, "this component already has a value")
                }
                index if path.is_empty() => values[index] = Some(value),
                index => nested[index].push((path, value)),
            }
        }
        let components = self.each(values.into_iter().zip(nested).enumerate(), |this, (index, (value, nested))| {
            let hir::Component { name, object, default } = this.program.types[ty].components[index].clone();
            let is_parent = index == 0 && this.program.types[ty].parent.is_some();
            match (value, object.ty) {
                (Some(value), _) => this.component_value(&object, value),
                (None, Type::Derived(inner)) if is_parent || !nested.is_empty() => this
                    .assemble(inner, nested, &lengths[..this.length_count(object.ty).min(lengths.len())], span)
                    .map(Some),
                (None, Type::Procedure) if default.is_none() => Ok(Some(super::whole(ExprKind::Null, &object, span))),
                (None, _) if default.is_some() || object.is_allocatable() || name.starts_with('%') => Ok(default),
                (None, Type::Derived(inner))
                    if object.lengths.is_empty() && this.needs_no_values(inner) && !object.is_pointer() =>
                {
                    this.assemble(inner, Vec::new(), &[], span).map(Some)
                }
                (None, _) => bail!(this, span, "the component `{name}` has no default, so it needs a value"),
            }
        })?;
        self.fold(Expr::scalar(ExprKind::Structure(components, lengths.to_vec()), Type::Derived(ty), span))
    }

    /// Whether every component has a default or is allocatable, at any depth.
    fn needs_no_values(&self, ty: TypeId) -> bool {
        self.program.types[ty].components.iter().all(|component| match component.object.ty {
            _ if component.default.is_some() || component.object.is_allocatable() => true,
            Type::Derived(inner) => !component.object.is_pointer() && self.needs_no_values(inner),
            _ => false,
        })
    }

    fn component_value(&mut self, component: &Object, value: Expr) -> Checked<Option<Expr>> {
        if component.is_pointer() {
            if self.current_procedure().is_some_and(|procedure| procedure.is_pure)
                && value
                    .base_variable()
                    .is_some_and(|base| self.object(base).is_intent_in() && self.object(base).ty != Type::Procedure)
                && value.ty != Type::Procedure
            {
                bail!(self, value.span, "a pure procedure cannot make a pointer to an INTENT(IN) argument");
            }
            return self.pointer_target(component, value, false).map(Some);
        }
        if component.is_allocatable() && matches!(value.kind, ExprKind::Null) {
            return Ok(None);
        }
        let value = if matches!(value.kind, ExprKind::Boz(_)) { value } else { self.expect_value(value)? };
        if value.rank() > 0 || component.is_allocatable() {
            self.check_same_shape(&super::whole(ExprKind::Null, component, value.span).shape, &value, "the component")?;
        }
        let value = self.convert_for_assignment(value, component.ty)?;
        Ok(Some(match (value.as_constant(), component.constant_length()) {
            (Some(_), Some(length)) if value.length != Some(length) && length <= LONGEST_CONSTANT => {
                fold::with_length(rebase(value, Vec::new()), length)
            }
            _ => value,
        }))
    }
}
