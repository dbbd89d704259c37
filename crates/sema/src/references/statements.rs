//! The names in a statement that checking does not look up: labels, construct names, and some in directives.

use syntax::ast::{self, Argument, ExprKind, Ident, StmtKind};

use super::Roles;
use super::record::Meant;
use super::salvage::argument_expressions;
use crate::checker::{Checked, Checker};
use crate::stmt::{alternate_return, as_label};
use crate::symbol::Entity;

impl<'a> Checker<'a> {
    #[inline]
    pub fn note_statement(&mut self, stmt: &'a ast::Stmt, outcome: Checked<()>) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.interfaces.poll();
        recorder.checked.insert(stmt.span);
        let extent = recorder.extents.entry(self.scope).or_default();
        *extent = extent.to(stmt.span);
        self.note_jumps(stmt);
        match &stmt.kind {
            StmtKind::OpenMp(directive) => self.note_directive(directive),
            StmtKind::Io { kind: ast::IoKind::Read, control, .. } => self.note_namelist_input(control),
            _ => {}
        }
        if let Err(reported) = outcome {
            self.quietly(|this| this.salvage_statement(stmt, reported));
        }
    }

    fn note_jumps(&mut self, stmt: &ast::Stmt) {
        if let Some(label) = stmt.label {
            self.note(label.span, Roles::DEFINITION, || Meant::Label(label.value));
        }
        if let Some(ident) = &stmt.name {
            self.note(ident.span, Roles::DEFINITION, || Meant::Construct(ident.name.clone()));
        }
        let labels = match &stmt.kind {
            StmtKind::Cycle(Some(ident)) | StmtKind::Exit(Some(ident)) => {
                return self.note(ident.span, Roles::USE, || Meant::Construct(ident.name.clone()));
            }
            StmtKind::GoTo(label) | StmtKind::Assign(label, _) => vec![*label],
            StmtKind::ComputedGoTo(labels, _) | StmtKind::AssignedGoTo(_, labels) => labels.clone(),
            StmtKind::ArithmeticIf(_, labels) => labels.to_vec(),
            StmtKind::Io { control: arguments, .. } => arguments.iter().enumerate().filter_map(io_label).collect(),
            StmtKind::Call(_, arguments) => arguments.iter().filter_map(alternate_return).collect(),
            _ => return,
        };
        labels.into_iter().for_each(|label| self.note(label.span, Roles::USE, || Meant::Label(label.value)));
    }

    fn note_namelist_input(&mut self, control: &[Argument]) {
        for expr in control.iter().flat_map(argument_expressions) {
            if let ExprKind::Name(name) = &expr.kind
                && let Some(Entity::Namelist(..)) = self.lookup_symbol(name).map(|symbol| self.resolve(symbol))
            {
                self.note(expr.span, Roles::USE | Roles::WRITE, || Meant::Name(name.clone()));
            }
        }
    }

    /// Some clauses ask nothing of the host, and are not checked.
    fn note_directive(&mut self, directive: &ast::openmp::Directive) {
        let lists = directive.clauses.iter().map(|clause| &clause.list).chain([&directive.list]);
        for ident in lists.flat_map(|list| &list.commons) {
            self.note(ident.span, Roles::USE, || Meant::Common(ident.name.clone()));
        }
        let lists = directive.clauses.iter().map(|clause| &clause.list).chain([&directive.list]);
        for item in lists.flat_map(|list| &list.items).filter(|_| directive.is_declarative()) {
            if let ExprKind::Name(name) = &item.kind {
                self.note(item.span, Roles::USE, || Meant::Name(name.clone()));
            }
        }
    }
}

fn io_label((position, argument): (usize, &Argument)) -> Option<ast::Label> {
    let is_label = |keyword: &Ident| matches!(keyword.name.as_str(), "fmt" | "err" | "end" | "eor");
    as_label(argument).filter(|_| argument.keyword.as_ref().map_or(position == 1, is_label))
}
