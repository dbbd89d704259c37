//! F2018 11.1.7.4.3: nothing changes the variable of a DO loop that is running, not even an internal procedure.

use hir::{ProcedureId, ProcedureKind, VariableId};
use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};

use crate::checker::Checker;

/// A host is checked before what it contains, so the two sides are collected, and compared afterwards.
#[derive(Default)]
pub struct LoopIndices {
    /// The variables of the loops that are open.
    pub running: Vec<VariableId>,
    /// Each call of an internal procedure, once for each loop around it.
    calls: Vec<(ProcedureId, VariableId, Span)>,
    /// The first place where a procedure sets a variable of its host.
    changes: FxHashMap<(ProcedureId, VariableId), Span>,
}

impl Checker<'_> {
    pub fn note_call_in_loops(&mut self, callee: ProcedureId, span: Span) {
        // A procedure that calls itself has new local variables.
        let is_recursion = self.scopes[self.unit_scope()].entries.contains(&callee);
        if let (ProcedureKind::Internal(_), false) = (&self.program.procedures[callee].kind, is_recursion) {
            let LoopIndices { running, calls, .. } = &mut self.loop_indices;
            calls.extend(running.iter().map(|&index| (callee, index, span)));
        }
    }

    pub fn note_change(&mut self, variable: &hir::Expr) {
        if let (hir::ExprKind::Variable(id), false) = (&variable.kind, self.loop_indices.calls.is_empty())
            && let Some(&procedure) = self.scopes[self.unit_scope()].entries.first()
        {
            self.loop_indices.changes.entry((procedure, *id)).or_insert(variable.span);
        }
    }

    /// At the end of a unit.
    pub fn check_loops_around_calls(&mut self) {
        if self.current_procedure().is_some_and(|procedure| matches!(procedure.kind, ProcedureKind::Internal(_))) {
            return;
        }
        let LoopIndices { calls, changes, .. } = std::mem::take(&mut self.loop_indices);
        for (callee, index, span) in calls {
            if let Some(&change) = changes.get(&(callee, index)) {
                let (callee, index) = (&self.program.procedures[callee].name, &self.program.variables[index].name);
                let message = format!("`{callee}` changes `{index}`, the index of a loop that is running");
                self.report(Diagnostic::error(span, message).secondary(change, "changed here"));
            }
        }
    }
}
