//! ALLOCATE and DEALLOCATE (F2018 9.7).

use hir::{Allocate, Allocation, Expr, Length, Model, Object, StmtKind, Type, TypeSpec};
use rustc_hash::FxHashMap;
use source::{Span, Standard};
use syntax::ast::{self, ArgumentValue};

use crate::checker::{Checked, Checker};

impl<'a> Checker<'a> {
    pub(super) fn allocate(
        &mut self,
        spec: Option<&'a ast::TypeSpec>,
        objects: &'a [ast::Expr],
        options: &'a [ast::Argument],
    ) -> Checked<StmtKind> {
        let mut model =
            match spec.map(|spec| self.complete_type_spec(spec).map(|object| (object, spec.span))).transpose()? {
                Some((object, span)) if object.lengths.contains(&Length::Deferred) => {
                    bail!(self, span, "a length in ALLOCATE cannot be `:`")
                }
                Some((Object { ty, lengths, .. }, _)) => Model::Type(TypeSpec { ty, lengths }),
                None => Model::Declared,
            };
        let status = self.status(options, |this, keyword, written| {
            let make = match keyword {
                "source" => Model::Source,
                "mold" => Model::Mold,
                _ => return Ok(false),
            };
            if !matches!(model, Model::Declared) {
                bail!(this, written.span, "ALLOCATE takes only one of a type, SOURCE= and MOLD=");
            }
            this.require(
                if keyword == "mold" { Standard::F2008 } else { Standard::F2003 },
                written.span,
                &format!("`{keyword}=`"),
            );
            let value = this.value(written)?;
            if keyword == "mold" {
                this.may_set(&value);
            }
            model = make(value);
            Ok(true)
        })?;
        let allocations = self.each(objects, |this, object| this.allocation(object, &model))?;
        let objects = allocations.iter().map(|allocation| &allocation.object);
        let bounds =
            allocations.iter().flat_map(|allocation| &allocation.bounds).flat_map(|(lower, upper)| [lower, upper]);
        self.check_independent(objects, bounds.chain(status.exprs()))?;
        Ok(StmtKind::Allocate(Box::new(Allocate { allocations, model, status })))
    }

    fn allocate_object(&mut self, written: &'a ast::Expr) -> Checked<(Expr, Object)> {
        let object = self.expr(written)?;
        let is_designator = object.base_variable().is_some() && object.ty != Type::Procedure;
        let Some(declared) =
            self.program.whole_object(&object).filter(|declared| declared.is_indirect() && is_designator).cloned()
        else {
            bail!(self, written.span, "this is neither allocatable nor a data pointer");
        };
        self.check_definable(&object, declared.is_pointer())?;
        Ok((object, declared))
    }

    fn allocation(&mut self, mut written: &'a ast::Expr, model: &Model) -> Checked<Allocation> {
        let (span, mut bounds, mut cobounds) = (written.span, Vec::new(), Vec::new());
        if let ast::ExprKind::Coindex(base, arguments) = &written.kind {
            (written, cobounds) = (base, self.each(arguments, Self::cobounds)?);
        }
        if let ast::ExprKind::Apply(base, arguments) = &written.kind {
            (written, bounds) = (base, self.each(arguments, Self::allocation_bounds)?.concat());
        }
        let (object, declared) = self.allocate_object(written)?;
        let source = if let Model::Source(source) | Model::Mold(source) = model { Some(source) } else { None };
        let takes_shape = bounds.is_empty() && source.is_some_and(|source| source.rank() > 0);
        if bounds.len() != object.rank() && !takes_shape {
            bail!(self, span, "this has rank {}, but {} bounds are given", object.rank(), bounds.len());
        }
        if cobounds.iter().rposition(|(_, upper)| upper.is_none()) != cobounds.len().checked_sub(1)
            || cobounds.iter().filter(|(_, upper)| upper.is_none()).count() > 1
        {
            bail!(self, span, "the last upper cobound, and no other, must be `*`");
        }
        if cobounds.len() != declared.coshape.rank() {
            bail!(self, span, "this has corank {}, but {} cobounds are given", declared.coshape.rank(), cobounds.len());
        }
        if let Some(source) = source.filter(|source| source.rank() > 0) {
            self.check_same_shape(&object.shape, source, "the object")?;
        }
        self.check_model(&declared, model, span)?;
        Ok(Allocation { object, bounds, cobounds })
    }

    fn check_model(&mut self, declared: &Object, model: &Model, span: Span) -> Checked<()> {
        let ty = match model {
            Model::Type(spec) => spec.ty,
            Model::Source(source) | Model::Mold(source) => source.ty,
            Model::Declared if declared.ty == Type::Unlimited || declared.lengths.contains(&Length::Deferred) => {
                bail!(self, span, "the type or length of this is open, so ALLOCATE needs a type, SOURCE= or MOLD=")
            }
            Model::Declared => declared.ty.declared(),
        };
        let (length, is_assumed) = match model {
            Model::Type(TypeSpec { lengths, .. }) if ty.is_character() => match &lengths[0] {
                Length::Specified(length) => (length.as_integer().map(|length| length as i64), Some(false)),
                _ => (None, Some(true)),
            },
            Model::Source(source) => (source.length, None),
            _ => (None, None),
        };
        if let Some((wanted, given)) = declared.constant_length().zip(length).filter(|(wanted, given)| wanted != given)
        {
            bail!(self, span, "this has length {wanted}, and cannot be allocated with length {given}");
        }
        if is_assumed.is_some_and(|is_assumed| is_assumed != declared.lengths.contains(&Length::Assumed)) {
            bail!(self, span, "the length in ALLOCATE is `*` if, and only if, the object is a dummy of assumed length");
        }
        if matches!(ty, Type::Derived(id) if self.type_info[id].is_abstract) {
            bail!(self, span, "an object of the abstract {} cannot be allocated", self.describe(ty));
        }
        if !self.is_compatible(declared.ty, ty) {
            bail!(
                self,
                span,
                "this is {}, and cannot be allocated as {}",
                self.describe(declared.ty),
                self.describe(ty)
            );
        }
        Ok(())
    }

    fn allocation_bounds(&mut self, argument: &'a ast::Argument) -> Checked<Vec<(Expr, Expr)>> {
        match &argument.value {
            ArgumentValue::Expr(upper) => self.bound_pairs(None, upper),
            ArgumentValue::Triplet(triplet) => match &**triplet {
                ast::Triplet { lower: Some(lower), upper: Some(upper), stride: None } => {
                    self.bound_pairs(Some(lower), upper)
                }
                _ => bail!(self, argument.span, "bounds are written `upper` or `lower:upper`"),
            },
            _ => bail!(self, argument.span, "bounds are written `upper` or `lower:upper`"),
        }
    }

    fn cobounds(&mut self, argument: &'a ast::Argument) -> Checked<(Expr, Option<Expr>)> {
        match &argument.value {
            ArgumentValue::Star => Ok((self.default_integer(1, argument.span), None)),
            ArgumentValue::LowerToStar(lower) => Ok((self.scalar_integer(lower)?, None)),
            _ => match <[_; 1]>::try_from(self.allocation_bounds(argument)?) {
                Ok([(lower, upper)]) => Ok((lower, Some(upper))),
                Err(_) => bail!(self, argument.span, "a cobound must be a scalar"),
            },
        }
    }

    pub(super) fn deallocate(&mut self, objects: &'a [ast::Expr], options: &'a [ast::Argument]) -> Checked<StmtKind> {
        let objects = self.each(objects, |this, object| Ok(this.allocate_object(object)?.0));
        let status = self.status(options, |_, _, _| Ok(false))?;
        let objects = objects?;
        self.check_independent(objects.iter(), status.exprs())?;
        Ok(StmtKind::Deallocate(objects, Box::new(status)))
    }

    /// F2018 9.7.1.1: no part of the statement depends on an object whose allocation it changes.
    fn check_independent<'e>(
        &mut self,
        objects: impl Iterator<Item = &'e Expr>,
        mut others: impl Iterator<Item = &'e Expr>,
    ) -> Checked<()> {
        let mut by_variable: FxHashMap<_, Vec<&Expr>> = FxHashMap::default();
        for object in objects {
            let alike = by_variable.entry(object.base_variable()).or_default();
            if alike.contains(&object) {
                bail!(self, object.span, "this object appears twice in the statement");
            }
            alike.push(object);
        }
        let is_object = |part: &Expr| by_variable.get(&part.base_variable()).is_some_and(|alike| alike.contains(&part));
        match others.find(|other| other.any(is_object)) {
            Some(other) => bail!(self, other.span, "this depends on an object whose allocation the statement changes"),
            None => Ok(()),
        }
    }
}
