//! The variables that a scope creates on entry, in an order in which their declarations can be evaluated.

use crate::checker::Checker;
use crate::symbol::{Entity, State};
use hir::{Storage, VariableId};
use rustc_hash::FxHashSet;

impl Checker<'_> {
    /// The variables that live as long as the current scope, each after those that its declaration reads.
    pub fn locals(&self) -> Vec<VariableId> {
        let variables = self.scopes[self.scope].symbols.iter().filter_map(|&symbol| match self.symbols[symbol].state {
            State::Resolved(Entity::Variable(variable)) => Some((symbol, variable)),
            _ => None,
        });
        let is_local = |&(symbol, variable): &(_, VariableId)| {
            let is_alias =
                self.variable_info[variable].symbol != Some(symbol) && self.symbols[symbol].declared.is_only_volatile();
            !is_alias
                && match self.program.variables[variable].storage {
                    Storage::Local | Storage::Dummy | Storage::Result => true,
                    Storage::Block { block, .. } => self.program.blocks[block].kind == hir::BlockKind::Local,
                    Storage::Saved | Storage::Module { .. } | Storage::Construct | Storage::Pointee(_) => false,
                }
        };
        let variables: Vec<VariableId> = variables.filter(is_local).map(|(_, variable)| variable).collect();
        let mut waiting: FxHashSet<VariableId> = variables.iter().copied().collect();
        let mut ordered = Vec::with_capacity(variables.len());
        for variable in variables {
            self.order_after_dependencies(variable, &mut waiting, &mut ordered);
        }
        ordered
    }

    fn order_after_dependencies(
        &self,
        variable: VariableId,
        waiting: &mut FxHashSet<VariableId>,
        ordered: &mut Vec<VariableId>,
    ) {
        if waiting.remove(&variable) {
            self.object(variable).for_each_expr(&mut |specification| {
                specification.walk(&mut |expr| {
                    if let hir::ExprKind::Variable(dependency) = expr.kind {
                        self.order_after_dependencies(dependency, waiting, ordered);
                    }
                });
            });
            ordered.push(variable);
        }
    }
}
