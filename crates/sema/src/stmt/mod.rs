//! Executable statements (F2018 9.7, 10.2, 11 and 12).

mod allocate;
mod assignment;
mod associate;
mod concurrent;
mod construct;
mod image;
mod io;
mod io_constraints;
mod label;
mod loop_index;
mod select;
mod status;

pub use loop_index::LoopIndices;

use hir::{Block, Expr, LabelId, ProcedureKind, Stmt, StmtKind, Stop, Type};
pub use label::{alternate_return, as_label, called_names};
use source::{Span, Standard, lint};
use syntax::ast::{self, Declaration};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

/// What is known about the executable part that is being checked.
#[derive(Default)]
pub struct BodyState {
    labels: label::Labels,
    constructs: Vec<construct::Construct>,
    construct_names: rustc_hash::FxHashMap<(crate::scope::ScopeId, ast::Name), Span>,
    entry_labels: Vec<LabelId>,
    /// No statement function can be defined any more.
    pub has_executed: bool,
    /// The OpenMP constructs that are open.
    pub openmp: Vec<crate::openmp::Frame>,
    /// The construct that may call only pure procedures, if one is open.
    concurrent: Option<&'static str>,
    /// What the current statement needs done before it, and after it.
    beforehand: Vec<StmtKind>,
    afterwards: Vec<StmtKind>,
}

impl<'a> Checker<'a> {
    /// The statements of a unit, and the labels of its ENTRY statements.
    pub fn check_body(&mut self, body: &'a ast::Block) -> (Block, Vec<LabelId>) {
        self.body = BodyState::default();
        self.find_labels(body);
        let block = self.block(body);

        self.lint_labels();
        (block, std::mem::take(&mut self.body).entry_labels)
    }

    pub fn block(&mut self, written: &'a [ast::Stmt]) -> Block {
        let mut block = Block::with_capacity(written.len());
        let outer = (std::mem::take(&mut self.body.beforehand), std::mem::take(&mut self.body.afterwards));
        for stmt in written {
            let span = stmt.span;
            if let Some(label) = stmt.label.and_then(|label| self.body.labels.landing(label)) {
                block.push(Stmt { kind: StmtKind::Label(label), span });
            }
            let start = block.len();
            let outcome = self.statement(stmt, &mut block);
            self.note_statement(stmt, outcome);
            block.splice(start..start, self.body.beforehand.drain(..).map(|kind| Stmt { kind, span }));
            block.extend(self.body.afterwards.drain(..).map(|kind| Stmt { kind, span }));
        }
        (self.body.beforehand, self.body.afterwards) = outer;
        block
    }

    /// Takes in a statement that may come before the executable ones, and tells whether it was such.
    fn specification_statement(&mut self, stmt: &'a ast::Stmt, block: &mut Block) -> Checked<bool> {
        match &stmt.kind {
            ast::StmtKind::Declaration(declaration) => match &**declaration {
                Declaration::Data(sets) => drop(self.each(sets, Self::data_set)),
                Declaration::GccAttributes { .. } | Declaration::Namelist(_) => {}
                _ if self.body.has_executed => {
                    bail!(self, stmt.span, "a declaration cannot follow an executable statement")
                }
                _ => {}
            },
            ast::StmtKind::Format(text) => self.check_format(text, stmt.span)?,
            ast::StmtKind::Entry(..) => {
                if !self.body.constructs.is_empty()
                    || self.current().kind != ScopeKind::Subprogram
                    || self.current().entries.len() < 2
                {
                    bail!(self, stmt.span, "ENTRY belongs in a subroutine or function, outside any construct");
                }
                let label = self.body.labels.fresh();
                self.body.entry_labels.push(label);
                block.push(Stmt { kind: StmtKind::Label(label), span: stmt.span });
            }
            ast::StmtKind::Assignment(target, value)
                if !self.body.has_executed && self.current().kind != ScopeKind::Block =>
            {
                let Some((ident, dummies)) = self.statement_function_head(target) else { return Ok(false) };
                self.define_statement_function(&ident, &dummies, value)?;
            }
            ast::StmtKind::Error => return Err(self.already_reported()),
            ast::StmtKind::OpenMp(directive) if directive.is_declarative() => {
                self.openmp_declaration(directive, stmt.span)?
            }
            ast::StmtKind::LoopDirective => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, block: &mut Block) -> Checked<()> {
        use ast::StmtKind as Written;
        if self.specification_statement(stmt, block)? {
            return Ok(());
        }
        self.body.has_executed = true;
        let span = stmt.span;
        let assign = |assignment| StmtKind::Assign(Box::new(assignment));
        let mut several = |kinds: Vec<StmtKind>| block.extend(kinds.into_iter().map(|kind| Stmt { kind, span }));
        let kind = match &stmt.kind {
            Written::Declaration(_) | Written::Format(_) | Written::Entry(..) | Written::Error => return Ok(()),
            Written::LoopDirective | Written::Continue => return Ok(()),
            Written::Assignment(..) | Written::PointerAssignment(..) | Written::Where(_) | Written::Forall(..) => {
                assign(self.assignment(stmt)?)
            }
            Written::Call(procedure, arguments) => return self.call_statement(procedure, arguments, span).map(several),
            Written::Nullify(pointers) => {
                return self.each(pointers, |this, pointer| this.nullify(pointer).map(assign)).map(several);
            }
            Written::Allocate { type_spec, objects, options } => {
                self.allocate(type_spec.as_deref(), objects, options)?
            }
            Written::Deallocate { objects, options } => self.deallocate(objects, options)?,
            Written::Io { kind, control, items } => self.io(*kind, control, items, span)?,
            Written::If(arms) => self.construct(stmt, |this| this.if_construct(arms))?,
            Written::Do(control, body) => self.construct(stmt, |this| this.do_construct(control, body, span))?,
            Written::SelectCase(selector, cases) => self.construct(stmt, |this| this.select_case(selector, cases))?,
            Written::SelectType(association, cases) => {
                self.construct(stmt, |this| this.select_type(association, cases))?
            }
            Written::SelectRank(association, cases) => {
                self.construct(stmt, |this| this.select_rank(association, cases))?
            }
            Written::Associate(associations, body) => {
                self.construct(stmt, |this| this.associate_construct(associations, body))?
            }
            Written::Block(body) => self.construct(stmt, |this| Ok(this.block_construct(body)))?,
            Written::Critical(options, body) => self.construct(stmt, |this| this.critical(options, body, span))?,
            Written::ChangeTeam(change) => self.construct(stmt, |this| this.change_team(change, span))?,
            Written::ImageControl(control, arguments) => {
                let kinds = self.image_control(*control, arguments, span)?;
                several(kinds);
                return Ok(());
            }
            Written::OpenMp(directive) => self.openmp_construct(directive, span)?,
            Written::Cycle(name) => StmtKind::Goto(self.leave_construct(name.as_ref(), true, span)?),
            Written::Exit(name) => StmtKind::Goto(self.leave_construct(name.as_ref(), false, span)?),
            Written::GoTo(label) => StmtKind::Goto(self.jump_target(*label)?),
            Written::ComputedGoTo(labels, index) => self.computed_goto(labels, index)?,
            Written::Assign(label, variable) => assign(self.assign_label(*label, variable)?),
            Written::AssignedGoTo(variable, labels) => self.assigned_goto(variable, labels)?,
            Written::ArithmeticIf(value, labels) => self.arithmetic_if(value, labels)?,
            Written::Return(index) => self.return_statement(index.as_ref(), span)?,
            Written::Stop { is_error, code, quiet } => self.stop(*is_error, code.as_ref(), quiet.as_deref(), span)?,
            Written::Pause(code) => {
                StmtKind::Pause(code.as_ref().map(|code| self.stop_code(code).map(Box::new)).transpose()?)
            }
        };
        block.push(Stmt { kind, span });
        Ok(())
    }

    /// What it is, if the current statement may call only pure procedures.
    pub fn pure_context(&self) -> Option<&'static str> {
        let in_procedure = self.current_procedure().is_some_and(|procedure| procedure.is_pure);
        let in_concurrent = self.body.concurrent.filter(|_| self.scopes[self.scope].kind != ScopeKind::InterfaceBody);
        in_procedure.then_some("a pure procedure").or(in_concurrent)
    }

    fn return_statement(&mut self, index: Option<&'a ast::Expr>, span: Span) -> Checked<StmtKind> {
        if let Some(construct) = self.body.concurrent {
            bail!(self, span, "RETURN cannot leave {construct}");
        }
        let is_subroutine = self
            .current_procedure()
            .is_some_and(|procedure| procedure.result.is_none() && procedure.kind != ProcedureKind::Main);
        if index.is_some() && !is_subroutine {
            bail!(self, span, "only a subroutine has alternate returns");
        }
        Ok(StmtKind::Return(index.map(|index| self.scalar_integer(index).map(Box::new)).transpose()?))
    }

    fn stop(
        &mut self,
        is_error: bool,
        code: Option<&'a ast::Expr>,
        quiet: Option<&'a ast::Expr>,
        span: Span,
    ) -> Checked<StmtKind> {
        if !is_error && self.current_procedure().is_some_and(|procedure| procedure.is_pure) {
            bail!(self, span, "a pure procedure cannot STOP, though it can ERROR STOP");
        }
        if is_error && self.pure_context().is_some() {
            self.require(Standard::F2018, span, "ERROR STOP in a pure procedure");
        }
        let code = code.map(|code| self.stop_code(code)).transpose()?;
        let quiet = quiet.map(|quiet| self.condition(quiet)).transpose()?;
        Ok(StmtKind::Stop(Box::new(Stop { is_error, code, quiet })))
    }

    fn stop_code(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let code = self.value(written)?;
        self.expect(code, "a scalar INTEGER or CHARACTER", |code| {
            matches!(code.ty, Type::Integer(_) | Type::Character(1)) && code.rank() == 0
        })
    }

    /// F2018 15.6.2.6: no statement uses a dummy before the first ENTRY that has it.
    pub fn check_entry_is_past(&mut self, variable: hir::VariableId, span: Span) {
        let Some(owner) = self.variable_info[variable].scope.filter(|&owner| self.scopes[owner].entries.len() > 1)
        else {
            return;
        };
        let has_it = |entry: &hir::ProcedureId| {
            self.program.procedures[*entry]
                .dummies
                .iter()
                .flatten()
                .any(|dummy| *dummy == hir::Dummy::Variable(variable))
        };
        let is_early = self.scopes[owner]
            .entries
            .iter()
            .position(has_it)
            .is_some_and(|first| first > self.body.entry_labels.len());
        if is_early && self.body.has_executed && owner == self.unit_scope() {
            let message = format!(
                "`{}` is used before the ENTRY statement that makes it a dummy",
                self.program.variables[variable].name
            );
            self.report_unless(
                self.options.standard == Standard::Legacy,
                &lint::LEGACY_EXTENSION,
                source::Diagnostic::error(span, message),
            );
        }
    }
}
