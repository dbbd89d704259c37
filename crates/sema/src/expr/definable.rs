//! Which expressions are variables, and which of those a statement may change (F2018 9.2 and 19.6.7).

use hir::{Attributes, Expr, ExprKind, Object, Step, Storage, Subscript, VariableId};
use source::Diagnostic;
use syntax::ast;

use crate::checker::{Checked, Checker};

impl<'a> Checker<'a> {
    pub fn is_pointer(&self, expr: &Expr) -> bool {
        self.program.whole_object(expr).is_some_and(Object::is_pointer)
    }

    pub fn is_allocatable(&self, expr: &Expr) -> bool {
        !matches!(expr.kind, ExprKind::Call(_)) && self.program.whole_object(expr).is_some_and(Object::is_allocatable)
    }

    /// A designator that starts from a variable, or a reference to a function whose result is a pointer.
    pub fn is_variable(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Variable(_) => true,
            ExprKind::Part(_, Step::Parameter(_)) => false,
            ExprKind::Part(base, _) => self.is_variable(base),
            _ => self.is_pointer(expr),
        }
    }

    /// Whether a pointer may point to it.
    pub fn is_target(&self, expr: &Expr) -> bool {
        self.program.whole_object(expr).is_some_and(|object| object.has(Attributes::POINTER | Attributes::TARGET))
            || match &expr.kind {
                ExprKind::Part(base, _) => self.is_target(base),
                ExprKind::Variable(variable) => {
                    matches!(self.program.variables[*variable].storage, Storage::Pointee(_))
                }
                _ => false,
            }
    }

    pub fn has_vector_subscript(expr: &Expr) -> bool {
        let ExprKind::Part(base, step) = &expr.kind else { return false };
        let is_vector = |subscript: &Subscript| matches!(subscript, Subscript::Vector(_));
        matches!(step, Step::Subscripts(subscripts) if subscripts.iter().any(is_vector))
            || Self::has_vector_subscript(base)
    }

    /// A variable whose value the statement sets.
    pub fn definable(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let variable = self.value(written)?;
        self.check_definable(&variable, false)?;
        Ok(variable)
    }

    /// With `is_association`, what changes is where a pointer points, and not its target.
    pub fn check_definable(&mut self, expr: &Expr, is_association: bool) -> Checked<()> {
        self.may_set(expr);
        self.note_change(expr);
        self.note_write(expr);
        let Some((reason, variable)) = self.why_not_definable(expr, is_association) else { return Ok(()) };
        let diagnostic = match variable.map(|variable| &self.program.variables[variable]) {
            Some(variable) => {
                Diagnostic::error(expr.span, format!("`{}` cannot be changed here: {reason}", variable.name))
                    .secondary(variable.span, "declared here")
            }
            None => Diagnostic::error(expr.span, format!("this cannot be changed: {reason}")),
        };
        Err(self.report(diagnostic))
    }

    pub fn why_not_definable(&self, expr: &Expr, is_association: bool) -> Option<(&'static str, Option<VariableId>)> {
        if !self.is_variable(expr) {
            return Some((
                if expr.as_constant().is_some() { "it is a constant" } else { "it is not a variable" },
                None,
            ));
        }
        let id = expr.base_variable()?;
        let (variable, info) = (&self.program.variables[id], &self.variable_info[id]);
        let mut is_through_pointer = !is_association && self.is_pointer(expr);
        let mut inner = expr;
        while let ExprKind::Part(base, _) = &inner.kind {
            is_through_pointer |= self.is_pointer(base);
            inner = base;
        }
        let is_foreign = info.scope.is_some_and(|owner| self.enclosing_scopes().all(|scope| scope != owner));
        let reason = if self.is_shared_with_pure(id) {
            "a pure procedure changes only its own variables"
        } else if is_through_pointer {
            return None;
        } else if info.is_active_index {
            "it is the index of a loop that is running"
        } else if variable.object.is_intent_in() {
            "it is INTENT(IN)"
        } else if is_foreign && variable.object.has(Attributes::PROTECTED) {
            "it is PROTECTED"
        } else {
            let selector = info.selector.as_ref()?;
            if self.is_variable(selector) && !Self::has_vector_subscript(selector) {
                return self.why_not_definable(selector, is_association && self.is_pointer(expr));
            }
            "its selector is not a variable"
        };
        Some((reason, Some(id)))
    }

    /// F2018 C1594: a variable of a module, a host or COMMON, seen from a pure procedure.
    fn is_shared_with_pure(&self, id: VariableId) -> bool {
        if !self.current_procedure().is_some_and(|procedure| procedure.is_pure) {
            return false;
        }
        let own_entry = &self.program.procedures[self.scopes[self.unit_scope()].entries[0]];
        match self.program.variables[id].storage {
            Storage::Module { .. } => true,
            Storage::Block { block, .. } if self.program.blocks[block].kind != hir::BlockKind::Local => true,
            _ => {
                let mut hosts = self.enclosing_scopes().skip_while(|&scope| scope != self.unit_scope()).skip(1);
                matches!(own_entry.kind, hir::ProcedureKind::Internal(_))
                    && hosts.any(|host| Some(host) == self.variable_info[id].scope)
            }
        }
    }
}
