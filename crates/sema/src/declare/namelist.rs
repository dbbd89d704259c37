//! Namelist groups (F2018 8.9).

use super::is_automatic;
use crate::checker::{Checked, Checker};
use crate::symbol::{Entity, SymbolId};
use crate::type_info::Parts;
use hir::{ArraySpec, Type};
use std::rc::Rc;
use syntax::ast::Name;

impl Checker<'_> {
    pub(super) fn define_namelist(&mut self, group: &Name, extended: Option<SymbolId>) -> Checked<Entity> {
        let members = self.current().specification.namelists[group].clone();
        let members = self.each(members, |this, ident| {
            let variable = this.named_variable(ident)?;
            if matches!(this.object(variable).shape, ArraySpec::AssumedSize { .. })
                || this.object(variable).ty == Type::Procedure
            {
                bail!(this, ident.span, "`{}` cannot be in a namelist group: it has no known size", ident.name);
            }
            let scope = &this.scopes[this.scope];
            if scope.is_module()
                && scope.is_public(group)
                && !scope.is_public(&ident.name)
                && this.variable_info[variable].scope == Some(this.scope)
            {
                bail!(this, ident.span, "`{}` is private, and its namelist group is public", ident.name);
            }
            let object = this.object(variable);
            if object.is_indirect()
                || this.has_part(object.ty, Parts::POINTER | Parts::ALLOCATABLE)
                || is_automatic(object)
                || object.shape.constant_bounds().is_none()
                || object.lengths.contains(&hir::Length::Assumed)
            {
                this.require(source::Standard::F2003, ident.span, "a namelist member of no constant size");
            }
            this.variable_info[variable].usage.may_be_set = true;
            Ok((ident.name.to_string(), variable))
        })?;
        let earlier = if let Some(Entity::Namelist(_, earlier)) = extended.map(|symbol| self.resolve(symbol)) {
            earlier
        } else {
            Rc::default()
        };
        Ok(Entity::Namelist(group.clone(), earlier.iter().cloned().chain(members).collect()))
    }
}
