//! Large local variables, in a procedure that may be entered while it is active.
//!
//! Since Fortran 2018 any procedure may be. Yet old code counts on a large variable being static, and the heap would
//! cost every call. So the first activation has static storage, and only one that finds it in use goes to the heap.

use hir::{Block, BlockKind, ExprKind, StmtKind, Storage, VariableId, layout};
use ir::{Expr, GlobalId, Origin, Place, Ty};

use crate::Lowerer;

/// Whether a scope is entered again while its variables are live.
#[derive(Clone, Copy, PartialEq)]
pub enum Reentry {
    Never,
    Possible,
    Expected,
}

impl Reentry {
    pub fn of(procedure: &hir::Procedure) -> Reentry {
        match procedure.kind {
            hir::ProcedureKind::Main => Reentry::Never,
            // Threads may call a pure procedure at once, though it was not compiled for them.
            _ if procedure.is_recursive || procedure.is_pure => Reentry::Expected,
            _ => Reentry::Possible,
        }
    }
}

impl Lowerer<'_> {
    /// Narrows what holds of a procedure to one of its scopes. That matters only to a large variable.
    pub fn scope_reentry(&self, of_procedure: Reentry, locals: &[VariableId], block: &Block) -> Reentry {
        let matters = || locals.iter().any(|&local| self.is_large(local)) && self.may_call_back(locals, block);
        if of_procedure == Reentry::Possible && !matters() { Reentry::Never } else { of_procedure }
    }

    fn is_large(&self, local: VariableId) -> bool {
        let hir::Variable { object, storage, .. } = &self.program.variables[local];
        let size = match *storage {
            Storage::Local => layout::object_size(self.program, object),
            Storage::Block { block, .. } if self.program.blocks[block].kind == BlockKind::Local => {
                Some(self.program.blocks[block].size)
            }
            _ => None,
        };
        size.is_some_and(|size| size > self.options.max_stack_variable)
    }

    /// Whether a scope may call an impure procedure. An object of derived type can, with no call in sight.
    fn may_call_back(&self, locals: &[VariableId], block: &Block) -> bool {
        let is_impure = |call: &hir::Call| !self.program.procedures[call.interface].is_pure;
        let calls = |part: &hir::Expr| match &part.kind {
            ExprKind::Call(call) if is_impure(call) => true,
            _ => part.ty.kind().is_none(),
        };
        let mut found = locals.iter().any(|&local| self.program.variables[local].object.ty.kind().is_none());
        hir::visit::walk_block(block, &mut |stmt| {
            found |= match &stmt.kind {
                StmtKind::Call(call) => is_impure(call),
                StmtKind::Assign(assignment) => matches!(&**assignment, hir::Assignment::Defined(it) if is_impure(it)),
                _ => false,
            };
            stmt.for_each_expr(&mut |expr| found = found || expr.any(calls));
        });
        found
    }

    /// The storage of `global` until the end of the current scope or, if that is in use, as much from the heap. To the
    /// optimiser it is an allocation that the flag holds.
    pub fn borrow_static(&mut self, global: GlobalId, size: u64) -> Place {
        let in_use = self.flag(format!("{}.in_use", self.module.globals[global].name));
        let object = self.derived_object(Origin::Allocation(in_use.object), None, String::new);
        let was_in_use = self.hold(in_use.clone().load());
        let base =
            self.choose(was_in_use.clone(), Ty::Ptr, |this| this.heap(Expr::size(size)), |_| Expr::Global(global));
        let place = Place::new(object, base, crate::emit::BYTE, ir::Content::Bytes);
        self.store(in_use.clone(), Expr::bool(true));
        let borrowed = place.clone();
        self.defer(move |this| {
            let give_back = |this: &mut Self| this.store(in_use.clone(), Expr::bool(false));
            this.either(was_in_use.clone(), |this| this.free(&borrowed), give_back);
        });
        place
    }
}
