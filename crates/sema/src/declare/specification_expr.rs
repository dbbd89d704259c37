//! What the bounds and lengths in a declaration may depend on (F2018 10.1.11).

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::Flags;
use hir::{Attributes, ExprKind, Storage, Variable, VariableId};
use source::{Diagnostic, Standard};

impl Checker<'_> {
    /// A bound or a length cannot read a variable that has no value on entry.
    pub(super) fn check_specification_exprs(&mut self, id: VariableId) -> Checked<()> {
        let mut fault = None;
        self.object(id).for_each_expr(&mut |expr| fault = fault.take().or_else(|| self.unspecifiable(expr)));
        fault.map_or(Ok(()), |diagnostic| Err(self.report(diagnostic)))
    }

    fn unspecifiable(&self, expr: &hir::Expr) -> Option<Diagnostic> {
        match &expr.kind {
            ExprKind::Intrinsic(hir::Intrinsic::Inquiry(inquiry), arguments) => {
                let id = arguments.first()?.as_ref()?.base_variable().filter(|_| *inquiry != hir::Inquiry::Present)?;
                let (subject, is_own) = (&self.program.variables[id], self.variable_info[id].scope == Some(self.scope));
                let message = || format!("`{}` is OPTIONAL, so a declaration cannot ask about it", subject.name);
                return (is_own && subject.object.has(Attributes::OPTIONAL))
                    .then(|| Diagnostic::error(expr.span, message()));
            }
            ExprKind::Part(_, hir::Step::Parameter(_)) => {
                return None;
            }
            ExprKind::Call(call) if !self.program.procedures[call.interface].is_pure => {
                let name = &self.program.procedures[call.interface].name;
                return Some(Diagnostic::error(
                    expr.span,
                    format!("`{name}` must be PURE to be used in a declaration"),
                ));
            }
            ExprKind::Variable(id) => return Some(Diagnostic::error(expr.span, self.why_no_value(*id)?)),
            _ => {}
        }
        let mut fault = None;
        expr.for_each_operand(&mut |operand| fault = fault.take().or_else(|| self.unspecifiable(operand)));
        fault
    }

    /// Why a declaration cannot read a variable of its own scope.
    fn why_no_value(&self, id: VariableId) -> Option<String> {
        let (info, scope) = (&self.variable_info[id], &self.scopes[self.scope]);
        let Variable { name, object, storage, .. } = &self.program.variables[id];
        let is_common = info.symbol.is_some_and(|symbol| self.symbols[symbol].declared.flags.contains(Flags::COMMON));
        let is_shared = is_common || !scope.specification.equivalences.is_empty();
        let is_old_elemental = || {
            !self.options.standard.allows(Standard::F2008) && self.current_procedure().is_some_and(|it| it.is_elemental)
        };
        Some(match storage {
            _ if info.scope != Some(self.scope) => return None,
            _ if object.has(Attributes::OPTIONAL) || object.is_intent_out() => {
                format!("`{name}` is OPTIONAL or INTENT(OUT), so a declaration cannot use its value")
            }
            Storage::Dummy if is_old_elemental() => {
                format!("before Fortran 2008, an elemental procedure cannot size anything by `{name}`")
            }
            Storage::Local | Storage::Saved if !is_shared && scope.kind != ScopeKind::Program => {
                format!("`{name}` is a local variable, so it has no value yet for a declaration to use")
            }
            _ => return None,
        })
    }
}
