//! The index and the limits of an implied DO, a counted DO, a FORALL or a DO CONCURRENT.

use crate::checker::{Checked, Checker};
use crate::symbol::Entity;
use hir::{Control, Expr, Object, Storage, Type};
use syntax::ast::{self, Ident};

impl<'a> Checker<'a> {
    /// Makes an index with the type that its name has outside (F2018 19.4).
    pub fn index_variable(&mut self, ident: &Ident, spec: Option<&'a ast::TypeSpec>) -> Checked<hir::VariableId> {
        let outer = if spec.is_none() { self.lookup_symbol(&ident.name) } else { None };
        let ty = match (spec, outer) {
            (Some(spec), _) => self.type_spec(spec)?.ty,
            (None, Some(outer)) => match self.entity(outer, ident.span)? {
                Entity::Variable(variable) => self.object(variable).ty,
                Entity::Constant(value) => value.ty,
                _ => self.implicit_type(ident)?.ty,
            },
            (None, None) => self.implicit_type(ident)?.ty,
        };
        if !matches!(ty, Type::Integer(_)) {
            bail!(self, ident.span, "the index `{}` must be an INTEGER, but is {}", ident.name, self.describe(ty));
        }
        let variable = self.new_variable(&ident.name, ident.span, Object::scalar(ty), Storage::Construct);
        self.variable_info[variable].is_active_index = true;
        Ok(variable)
    }

    /// The control of an implied DO that has an index of its own. The limits do not see that index.
    pub fn index_control(&mut self, range: &'a ast::LoopRange, spec: Option<&'a ast::TypeSpec>) -> Checked<Control> {
        let variable = self.index_variable(&range.variable, spec)?;
        let control = self.control(variable, range);
        let is_own_name =
            |part: &Expr| part.base_variable().is_some_and(|id| self.program.variables[id].name == range.variable.name);
        if let Some(limit) = control.iter().flat_map(Control::exprs).find(|limit| limit.any(is_own_name)) {
            self.require(source::Standard::Gnu, limit.span, "the name of an implied DO's index in its own limits");
        }
        self.define(&range.variable, Entity::Variable(variable));
        control
    }

    pub fn control(&mut self, variable: hir::VariableId, range: &'a ast::LoopRange) -> Checked<Control> {
        let ty = self.object(variable).ty;
        let mut limit = |written: &'a ast::Expr| {
            let limit = self.value(written)?;
            let is_valid = |limit: &Expr| matches!(limit.ty, Type::Integer(_) | Type::Real(_)) && limit.rank() == 0;
            let limit = self.expect(limit, "a scalar INTEGER", is_valid)?;
            self.convert(limit, ty)
        };
        let (start, end, step) = (limit(&range.start), limit(&range.end), range.step.as_ref().map(limit).transpose()?);
        if let Some(step) = step.as_ref().filter(|step| step.as_integer() == Some(0)) {
            bail!(self, step.span, "the step of a loop cannot be zero");
        }
        Ok(Control { variable, start: start?, end: end?, step })
    }
}
