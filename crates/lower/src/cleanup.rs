//! Cleanup scopes: what has to run on every way out of a procedure, a construct or a statement.

use std::rc::Rc;

use ir::{Expr, Stmt};
use rustc_hash::FxHashSet;

use crate::{Function, Lowerer};

type Action<'a> = Rc<dyn Fn(&mut Lowerer<'a>) + 'a>;

#[derive(Default)]
pub struct Scope<'a> {
    /// In the order that they were deferred. One that was cancelled is `None`.
    actions: Vec<Option<Action<'a>>>,
    /// The labels that a jump reaches without leaving the scope.
    labels: FxHashSet<hir::LabelId>,
}

impl Scope<'_> {
    fn has_cleanup(&self) -> bool {
        self.actions.iter().any(Option::is_some)
    }
}

/// Names a deferred action, so that it can be cancelled.
#[derive(Clone)]
pub struct Deferred<'a>(Action<'a>);

impl<'a> Lowerer<'a> {
    pub fn open_scope(&mut self) {
        self.function.scopes.push(Scope::default());
    }

    pub fn close_scope(&mut self) {
        let scope = self.function.scopes.pop().expect("a scope is open");
        for action in scope.actions.iter().rev().flatten() {
            self.scoped(|this| action(this));
        }
    }

    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.open_scope();
        let result = build(self);
        self.close_scope();
        result
    }

    /// A value that outlives the temporaries that it was computed from.
    pub fn scoped_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.scoped(|this| {
            let value = build(this);
            if this.has_cleanup() { this.hold(value) } else { value }
        })
    }

    pub fn has_cleanup(&self) -> bool {
        self.function.scopes.last().is_some_and(Scope::has_cleanup)
    }

    /// Runs `build`, which lowers `block`, so that a jump within the block leaves none of the scopes around it.
    pub fn enclosing(&mut self, block: &hir::Block, build: impl FnOnce(&mut Self)) {
        let Function { scopes, enclosed_depth, .. } = &mut self.function;
        let outer = std::mem::replace(enclosed_depth, scopes.len());
        // The scopes outside the block around this one know its labels already, and no jump leaves the procedure's own.
        if scopes[outer.max(1)..].iter().any(Scope::has_cleanup) {
            let scope = scopes.last_mut().expect("a scope is open");
            hir::visit::walk_block(block, &mut |stmt| {
                if let hir::StmtKind::Label(label) = stmt.kind {
                    scope.labels.insert(label);
                }
            });
        }
        build(self);
        self.function.enclosed_depth = outer;
    }

    /// Runs `action` when the current scope is left, before those that were deferred earlier.
    pub fn defer(&mut self, action: impl Fn(&mut Self) + 'a) -> Deferred<'a> {
        let action: Action<'a> = Rc::new(action);
        self.function.scopes.last_mut().expect("a scope is open").actions.push(Some(action.clone()));
        Deferred(action)
    }

    /// Cancels an action of the current scope. Fails for one of an outer scope, since the code here may run more
    /// often, or less.
    pub fn cancel(&mut self, deferred: &Deferred<'a>) -> bool {
        let scope = self.function.scopes.last_mut().expect("a scope is open");
        let is_it = |action: &&mut Option<Action<'a>>| action.as_ref().is_some_and(|it| Rc::ptr_eq(it, &deferred.0));
        scope.actions.iter_mut().rev().find(is_it).and_then(Option::take).is_some()
    }

    pub fn label(&mut self, label: hir::LabelId) -> ir::LabelId {
        let labels = &mut self.function.body.labels;
        *self.function.labels.entry(label).or_insert_with(|| labels.push(()))
    }

    pub fn jump(&mut self, label: hir::LabelId) {
        self.unwind(Some(label));
        let label = self.label(label);
        self.emit(Stmt::Goto(label));
    }

    /// Runs the cleanup of the scopes between here and `label`; with none, of all but the procedure's own.
    pub fn unwind(&mut self, label: Option<hir::LabelId>) {
        let left = self.function.scopes[1..].iter().rev();
        let left = left.take_while(|scope| !label.is_some_and(|label| scope.labels.contains(&label)));
        self.unwind_to(self.function.scopes.len() - left.count());
    }

    /// Runs the cleanup of all but the outermost `depth` scopes.
    pub fn unwind_to(&mut self, depth: usize) {
        let left = self.function.scopes[depth..].iter().rev();
        let actions: Vec<_> = left.flat_map(|scope| scope.actions.iter().rev().flatten().cloned()).collect();
        for action in actions {
            self.scoped(|this| action(this));
        }
    }

    /// Jumps to the label of the case that holds `value`, if one does.
    pub fn jump_by_number(&mut self, value: Expr, cases: impl IntoIterator<Item = (i128, hir::LabelId)>) {
        let cases: Vec<_> = cases.into_iter().map(|(number, label)| (number, self.new_label(), label)).collect();
        let after = self.new_label();
        self.emit(Stmt::Switch(value, cases.iter().map(|&(number, via, _)| (number, number, via)).collect(), after));
        for (_, via, label) in cases {
            self.emit(Stmt::Label(via));
            self.jump(label);
        }
        self.emit(Stmt::Label(after));
    }
}
