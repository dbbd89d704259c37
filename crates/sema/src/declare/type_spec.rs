//! Type specifications, implicit typing and array specifications (F2018 7.3, 7.4, 8.5.8 and 8.7).

use hir::{ArraySpec, Attributes, Bounds, Expr, Kind, Length, Object, Type};
use source::{Diagnostic, Span};
use syntax::ast::{self, Ident, IntrinsicType, KindSelector, TypeParameter, TypeSpecKind, UpperBound};

use super::dec_structure::structure_key;
use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::{Declared, Entity, Flags};

const MAXIMUM_RANK: usize = 15;

pub fn character_object(kind: Kind, length: Length) -> Object {
    Object { lengths: vec![length], ..Object::scalar(Type::Character(kind)) }
}

/// A scalar of this type whose length, if it has one, comes from what it is associated with.
pub fn assumed_character(ty: Type) -> Object {
    if let Type::Character(kind) = ty { character_object(kind, Length::Assumed) } else { Object::scalar(ty) }
}

impl<'a> Checker<'a> {
    /// A scalar with this type and these lengths. The components of a derived type may be still unresolved.
    pub fn type_spec(&mut self, spec: &'a ast::TypeSpec) -> Checked<Object> {
        match &spec.kind {
            TypeSpecKind::Intrinsic { base, kind, length } => {
                let ty = self.intrinsic_type(*base, kind.as_ref(), spec.span)?;
                let Type::Character(kind) = ty else { return Ok(Object::scalar(ty)) };
                let length = match length {
                    Some(length) => self.character_length(length)?,
                    None => Length::Specified(self.default_integer(1, spec.span)),
                };
                Ok(character_object(kind, length))
            }
            TypeSpecKind::Type(name, parameters) => self.derived_type_spec(name, parameters),
            TypeSpecKind::Class(name, parameters) => {
                let object = self.derived_type_spec(name, parameters)?;
                match object.ty.derived().filter(|&ty| self.is_extensible(ty)) {
                    Some(ty) => Ok(Object { ty: Type::Class(ty), ..object }),
                    None => bail!(self, name.span, "CLASS needs an extensible type, and `{}` is not one", name.name),
                }
            }
            TypeSpecKind::Assumed => Ok(Object::scalar(Type::Assumed)),
            TypeSpecKind::Unlimited => Ok(Object::scalar(Type::Unlimited)),
            TypeSpecKind::TypeOf(model) => self.type_of(model, Type::declared),
            TypeSpecKind::ClassOf(model) => self.type_of(model, |ty| ty.derived().map_or(ty, Type::Class)),
            TypeSpecKind::Procedure(_) => bail!(self, spec.span, "a data type is needed here"),
        }
    }

    /// A type specification in an expression or an executable statement.
    pub fn complete_type_spec(&mut self, spec: &'a ast::TypeSpec) -> Checked<Object> {
        let object = self.type_spec(spec)?;
        if let Some(ty) = object.ty.derived() {
            self.complete_components(ty);
        }
        Ok(object)
    }

    fn intrinsic_type(&mut self, base: IntrinsicType, selector: Option<&'a KindSelector>, span: Span) -> Checked<Type> {
        let default = match base {
            IntrinsicType::Integer => Type::Integer(self.defaults.integer),
            IntrinsicType::Real => Type::Real(self.defaults.real),
            IntrinsicType::DoublePrecision => Type::Real(self.defaults.double),
            IntrinsicType::Complex => Type::Complex(self.defaults.real),
            IntrinsicType::DoubleComplex => Type::Complex(self.defaults.double),
            IntrinsicType::Logical => Type::Logical(self.defaults.logical),
            IntrinsicType::Character => Type::Character(1),
            IntrinsicType::Unsigned if self.options.unsigned => Type::Unsigned(self.defaults.integer),
            IntrinsicType::Unsigned => bail!(self, span, "UNSIGNED is an extension that needs -funsigned"),
        };
        match selector {
            None => Ok(default),
            Some(KindSelector::Kind(kind)) => self.with_written_kind(default, Some(kind)),
            Some(KindSelector::Bytes(bytes)) => {
                let parts = if matches!(default, Type::Complex(_)) { 2 } else { 1 };
                self.with_kind(default, i128::from(bytes / parts), span)
            }
        }
    }

    pub fn with_written_kind(&mut self, default: Type, kind: Option<&'a ast::Expr>) -> Checked<Type> {
        let Some(written) = kind else { return Ok(default) };
        let kind = self.constant_integer(written)?;
        self.with_kind(default, kind, written.span)
    }

    fn with_kind(&mut self, like: Type, kind: i128, span: Span) -> Checked<Type> {
        let narrow = kind as Kind;
        let (name, ty) = match like {
            Type::Integer(_) => ("INTEGER", Type::Integer(self.options.integer_kind(narrow))),
            Type::Unsigned(_) => ("UNSIGNED", Type::Unsigned(narrow)),
            Type::Logical(_) => ("LOGICAL", Type::Logical(narrow)),
            Type::Real(_) => ("REAL", Type::Real(self.options.real_kind(narrow))),
            Type::Complex(_) => ("COMPLEX", Type::Complex(self.options.real_kind(narrow))),
            _ => ("CHARACTER", Type::Character(narrow)),
        };
        let valid = fold::model::kinds_of(self.options.target, ty);
        if valid.iter().any(|&valid| i128::from(valid) == kind) {
            return Ok(ty);
        }
        let diagnostic = Diagnostic::error(span, format!("{name} has no kind {kind}"));
        Err(self.report(diagnostic.help(format!("its kinds are {valid:?}"))))
    }

    fn character_length(&mut self, length: &'a TypeParameter) -> Checked<Length> {
        Ok(match length {
            TypeParameter::Assumed => Length::Assumed,
            TypeParameter::Deferred => Length::Deferred,
            TypeParameter::Value(written) => {
                let length = self.scalar_integer(written)?;
                if length.as_integer().is_some_and(|length| length > i64::MAX.into()) {
                    bail!(self, written.span, "this length is too large");
                }
                let is_negative = length.as_integer().is_some_and(|length| length < 0);
                Length::Specified(if is_negative { self.default_integer(0, length.span) } else { length })
            }
        })
    }

    /// Applies the `*length` that follows a name. On another type it gives the size in bytes, as old compilers allow.
    pub fn override_length(&mut self, object: &mut Object, length: &'a TypeParameter, ident: &Ident) -> Checked<()> {
        match (object.ty, length) {
            (Type::Character(_), _) => object.lengths = vec![self.character_length(length)?],
            (ty, TypeParameter::Value(bytes)) if ty.kind().is_some() => {
                self.legacy_extension(bytes.span, "a size after the name of a variable");
                let parts = if matches!(ty, Type::Complex(_)) { 2 } else { 1 };
                let kind = self.constant_integer(bytes)? / parts;
                object.ty = self.with_kind(ty, kind, bytes.span)?;
            }
            _ => bail!(self, ident.span, "`{}` has a length, but is not of type CHARACTER", ident.name),
        }
        Ok(())
    }

    /// The type, parameterized type or enum type with this name. A variable may share the name of a DEC structure.
    pub fn named_type(&mut self, ident: &Ident) -> Checked<Entity> {
        let structure = self.options.dec.then(|| self.lookup_symbol(&structure_key(&ident.name))).flatten();
        let symbol = structure.or_else(|| self.lookup_symbol(&ident.name));
        let symbol = symbol.or_else(|| self.lookup_symbol(&structure_key(&ident.name)));
        let Some(symbol) = symbol else { return Err(self.unknown_name(ident, "type")) };
        match self.entity(symbol, ident.span)? {
            entity @ (Entity::Type(_) | Entity::Template(_) | Entity::Enum(_)) => Ok(entity),
            other => bail!(self, ident.span, "`{}` is {}, not a type", ident.name, other.describe()),
        }
    }

    fn derived_type_spec(&mut self, ident: &Ident, parameters: &'a [ast::Argument]) -> Checked<Object> {
        match self.named_type(ident)? {
            Entity::Template(template) => self.parameterized_type(template, parameters, ident.span),
            _ if !parameters.is_empty() => bail!(self, ident.span, "the type `{}` has no parameters", ident.name),
            Entity::Type(ty) => Ok(Object::scalar(Type::Derived(ty))),
            Entity::Enum(kind) => Ok(Object::scalar(Type::Integer(kind))),
            _ => unreachable!("`named_type` gives only types"),
        }
    }

    /// TYPEOF and CLASSOF (F2023 7.3.2.1). Deferred parameters stay deferred.
    fn type_of(&mut self, model: &'a ast::Expr, adjust: fn(Type) -> Type) -> Checked<Object> {
        let model = self.expr(model)?;
        self.may_set(&model);
        let declared = self.last_object(&model).map(|object| object.lengths.clone()).unwrap_or_default();
        let count = self.length_count(model.ty);
        let lengths = self.each(0..count, |this, index| match declared.get(index) {
            Some(Length::Deferred) => Ok(Length::Deferred),
            _ => this.length_inquiry(model.clone(), index).map(Length::Specified),
        })?;
        Ok(Object { lengths, ..Object::scalar(adjust(model.ty)) })
    }

    pub fn length_count(&self, ty: Type) -> usize {
        ty.derived().map_or(usize::from(ty.is_character()), |ty| self.program.types[ty].length_parameters.len())
    }

    pub fn implicit_type(&mut self, ident: &Ident) -> Checked<Object> {
        self.implicit_type_if_any(ident).unwrap_or_else(|| {
            let diagnostic = Diagnostic::error(ident.span, format!("`{}` has no type", ident.name));
            Err(self.report_unknown(&ident.name, diagnostic.label("not declared, and there is no implicit typing")))
        })
    }

    pub fn implicit_type_if_any(&mut self, ident: &Ident) -> Option<Checked<Object>> {
        let Some(&letter) = ident.name.as_bytes().first() else { return Some(Err(self.already_reported())) };
        let mut is_forbidden = self.options.implicit_none;
        let mut next = Some(self.scope);
        while let Some(id) = next {
            let scope = &self.scopes[id];
            let covers =
                |rule: &&&ast::ImplicitRule| rule.letters.iter().any(|&(first, last)| (first..=last).contains(&letter));
            if let Some(&rule) = scope.specification.implicit_rules.iter().find(covers) {
                return Some(self.in_scope(id, |this| this.complete_type_spec(&rule.type_spec)));
            }
            is_forbidden |= scope.specification.implicit_none;
            let is_last =
                scope.specification.implicit_none || scope.is_module() || scope.kind == ScopeKind::InterfaceBody;
            next = scope.parent.filter(|_| !is_last);
        }
        let is_integer = (b'i'..=b'n').contains(&letter);
        let ty = if is_integer { Type::Integer(self.defaults.integer) } else { Type::Real(self.defaults.real) };
        (!is_forbidden).then(|| Ok(Object::scalar(ty)))
    }

    /// The shape and the coshape.
    pub fn declared_shapes(&mut self, declared: &Declared<'a>) -> Checked<(ArraySpec, ArraySpec)> {
        let is_deferred = declared.attributes.intersects(Attributes::ALLOCATABLE | Attributes::POINTER);
        let shape = match (declared.shape, declared.rank) {
            (Some(spec), _) if declared.flags.contains(Flags::PARAMETER) && is_implied(spec) => {
                ArraySpec::AssumedShape(self.lower_bounds(spec)?)
            }
            (Some(spec), _) => self.array_spec(spec, is_deferred)?,
            (None, Some(rank)) => match self.constant_integer(rank)? {
                0 => ArraySpec::Scalar,
                count @ 1..=15 if is_deferred => ArraySpec::Deferred(count as u8),
                count @ 1..=15 => ArraySpec::AssumedShape(vec![self.default_integer(1, rank.span); count as usize]),
                _ => bail!(self, rank.span, "a rank is between 0 and {MAXIMUM_RANK}"),
            },
            (None, None) => ArraySpec::Scalar,
        };
        let coshape = declared.coshape.map(|spec| self.array_spec(spec, is_deferred)).transpose()?;
        Ok((shape, coshape.unwrap_or_default()))
    }

    fn lower_bounds(&mut self, spec: &'a ast::ArraySpec) -> Checked<Vec<Expr>> {
        if let [ast::Dimension { lower: Some(lower), .. }] = &spec.dimensions[..] {
            return self.bound_list(lower);
        }
        self.each(&spec.dimensions, |this, dimension| this.lower_bound(dimension.lower.as_ref(), spec.span))
    }

    fn lower_bound(&mut self, written: Option<&'a ast::Expr>, span: Span) -> Checked<Expr> {
        written.map_or(Ok(self.default_integer(1, span)), |lower| self.scalar_integer(lower))
    }

    pub fn array_spec(&mut self, spec: &'a ast::ArraySpec, is_deferred: bool) -> Checked<ArraySpec> {
        let Some((last, leading)) = spec.dimensions.split_last() else { return Ok(ArraySpec::AssumedRank) };
        let all_colons = spec.dimensions.iter().all(|dimension| matches!(dimension.upper, UpperBound::Colon));
        if is_deferred {
            if !all_colons || spec.dimensions.iter().any(|dimension| dimension.lower.is_some()) {
                bail!(
                    self,
                    spec.span,
                    "an allocatable or pointer array has a deferred shape: write `:` for each dimension"
                );
            }
            return Ok(ArraySpec::Deferred(spec.dimensions.len() as u8));
        }
        if all_colons {
            return self.lower_bounds(spec).map(ArraySpec::AssumedShape);
        }
        if let (UpperBound::Explicit(upper), []) = (&last.upper, leading) {
            let bounds = self.bound_pairs(last.lower.as_ref(), upper)?;
            let bounds: Vec<Bounds> = bounds.into_iter().map(|(lower, upper)| Bounds { lower, upper }).collect();
            return Ok(if bounds.is_empty() { ArraySpec::Scalar } else { ArraySpec::Explicit(bounds) });
        }
        let explicit = |this: &mut Self, dimension: &'a ast::Dimension| match &dimension.upper {
            UpperBound::Explicit(upper) => {
                let lower = this.lower_bound(dimension.lower.as_ref(), spec.span)?;
                Ok(Bounds { lower, upper: this.scalar_integer(upper)? })
            }
            UpperBound::Star => bail!(this, spec.span, "only the last upper bound may be `*`"),
            UpperBound::Colon => bail!(this, spec.span, "either every dimension has an upper bound, or none has"),
        };
        if matches!(last.upper, UpperBound::Star) {
            let leading = self.each(leading, explicit)?;
            return Ok(ArraySpec::AssumedSize {
                leading,
                last_lower: Box::new(self.lower_bound(last.lower.as_ref(), spec.span)?),
            });
        }
        self.each(&spec.dimensions, explicit).map(ArraySpec::Explicit)
    }

    /// The bounds that `lower:upper` gives: one pair, or (F2023 8.5.8.2) a pair for each element of a vector.
    pub fn bound_pairs(&mut self, lower: Option<&'a ast::Expr>, upper: &'a ast::Expr) -> Checked<Vec<(Expr, Expr)>> {
        let mut lowers = lower.map_or(Ok(vec![self.default_integer(1, upper.span)]), |lower| self.bound_list(lower))?;
        let mut uppers = self.bound_list(upper)?;
        match (lowers.len(), uppers.len()) {
            (1, count) => lowers.resize(count, lowers[0].clone()),
            (count, 1) => uppers.resize(count, uppers[0].clone()),
            (a, b) if a != b => bail!(self, upper.span, "there are {a} lower bounds, but {b} upper bounds"),
            _ => {}
        }
        Ok(lowers.into_iter().zip(uppers).collect())
    }

    /// A scalar integer, or each element of a vector of constant size.
    pub fn bound_list(&mut self, written: &'a ast::Expr) -> Checked<Vec<Expr>> {
        let value = self.value(written)?;
        match (value.ty, &value.shape[..]) {
            (Type::Integer(_), &[Some(count @ 0..=15)]) => {
                self.require(source::Standard::F2023, written.span, "a vector of bounds or subscripts");
                self.each(0..count, |this, index| this.vector_element(&value, index))
            }
            _ => Ok(vec![self.expect_scalar_integer(value)?]),
        }
    }
}

pub fn is_implied(spec: &ast::ArraySpec) -> bool {
    !spec.dimensions.is_empty() && spec.dimensions.iter().all(|dimension| matches!(dimension.upper, UpperBound::Star))
}
