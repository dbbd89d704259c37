//! ASSOCIATE, and the associate names of every construct that has them (F2018 11.1.3).

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::Entity;
use hir::{ArraySpec, Attributes, Expr, Length, Object};
use hir::{StmtKind, Storage, Type, VariableId};
use std::rc::Rc;
use syntax::ast::{self, Ident};

impl<'a> Checker<'a> {
    pub(super) fn associate_construct(
        &mut self,
        associations: &'a [ast::Association],
        body: &'a ast::Block,
    ) -> Checked<StmtKind> {
        let selectors = self.each(associations, |this, association| this.selector(&association.selector))?;
        self.in_new_scope(ScopeKind::Construct, |this| {
            let names = this.each(associations.iter().zip(selectors), |this, (association, selector)| {
                if !this.find_in(this.scope, &association.name.name).is_empty() {
                    bail!(this, association.name.span, "the associate name `{}` appears twice", association.name.name);
                }
                let object = this.associate_object(&selector, selector.ty);
                Ok((this.associate_name(&association.name, &selector, object), selector))
            })?;
            Ok(StmtKind::Associate(names, this.block(body)))
        })
    }

    pub(super) fn selector(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let selector = self.expr(written)?;
        if matches!(selector.kind, hir::ExprKind::Part(_, hir::Step::Coindex(_))) {
            bail!(self, selector.span, "a selector cannot be coindexed");
        }
        let is_assumed_size =
            matches!(self.program.whole_object(&selector), Some(Object { shape: ArraySpec::AssumedSize { .. }, .. }));
        if is_assumed_size { Ok(selector) } else { self.expect_value(selector) }
    }

    /// The declaration that an associate name of type `ty` has in effect (F2018 11.1.3.3).
    pub fn associate_object(&self, selector: &Expr, ty: Type) -> Object {
        let declared = self.last_object(selector);
        let length = |index: usize| match (selector.length, declared.and_then(|object| object.lengths.get(index))) {
            (Some(length), _) => Length::Specified(Expr::integer(length.into(), 8, selector.span)),
            (None, Some(Length::Specified(length))) if !ty.is_character() && length.as_integer().is_some() => {
                Length::Specified(length.clone())
            }
            _ => Length::Assumed,
        };
        let inherited = selector.base_variable().map(|variable| self.object(variable).attributes).unwrap_or_default();
        let mut attributes = inherited & (Attributes::VOLATILE | Attributes::ASYNCHRONOUS);
        attributes.set(Attributes::TARGET, self.is_target(selector));
        let is_coindexed = matches!(selector.kind, hir::ExprKind::Part(_, hir::Step::Coindex(_)));
        let corank = declared.filter(|_| !is_coindexed).map_or(0, |object| object.coshape.rank());
        let deferred = |rank: usize| if rank == 0 { ArraySpec::Scalar } else { ArraySpec::Deferred(rank as u8) };
        let lengths = (0..self.length_count(ty)).map(length).collect();
        Object { ty, lengths, shape: deferred(selector.rank()), coshape: deferred(corank), attributes, interface: None }
    }

    pub(super) fn associate_name(&mut self, ident: &Ident, selector: &Expr, object: Object) -> VariableId {
        let variable = self.new_variable(&ident.name, ident.span, object, Storage::Construct);
        self.may_set(selector);
        self.variable_info[variable].selector = Some(Rc::new(selector.clone()));
        self.define(ident, Entity::Variable(variable));
        variable
    }
}
