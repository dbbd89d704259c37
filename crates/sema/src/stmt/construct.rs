//! IF, DO and BLOCK, and the EXIT and CYCLE statements that leave constructs (F2018 11.1).

use hir::{Block, Concurrent, Control, LabelId, Loop, Stmt};
use hir::{StmtKind, Type, VariableId};
use source::Span;
use syntax::ast::{self, Ident, Locality, LoopControl, Name};

use crate::checker::{Checked, Checker};
use crate::scope::{ScopeId, ScopeKind};

/// A construct that is being checked. Its labels are made when something first jumps to them.
pub struct Construct {
    name: Option<Name>,
    is_loop: bool,
    is_concurrent: bool,
    exit: Option<LabelId>,
    cycle: Option<LabelId>,
}

impl<'a> Checker<'a> {
    pub(super) fn construct(
        &mut self,
        stmt: &ast::Stmt,
        check: impl FnOnce(&mut Self) -> Checked<StmtKind>,
    ) -> Checked<StmtKind> {
        let control = if let ast::StmtKind::Do(control, _) = &stmt.kind { Some(&**control) } else { None };
        let (is_loop, is_concurrent) = (control.is_some(), matches!(control, Some(LoopControl::Concurrent(..))));
        let name = stmt.name.as_ref().map(|ident| ident.name.clone());
        if let Some(ident) = &stmt.name
            && let Some(earlier) =
                self.body.construct_names.insert((self.block_scope(), ident.name.clone()), ident.span)
        {
            let diagnostic =
                source::Diagnostic::error(ident.span, format!("another construct is named `{}`", ident.name));
            self.report(diagnostic.secondary(earlier, "the other one"));
        }
        self.body.constructs.push(Construct { name, is_loop, is_concurrent, exit: None, cycle: None });
        let kind = check(self);
        let exit = self.body.constructs.pop().and_then(|construct| construct.exit);
        self.body.afterwards.extend(exit.map(StmtKind::Label));
        kind
    }

    pub(super) fn leave_construct(&mut self, name: Option<&Ident>, is_cycle: bool, span: Span) -> Checked<LabelId> {
        let verb = if is_cycle { "CYCLE" } else { "EXIT" };
        let constructs = &self.body.constructs;
        let is_meant = |construct: &Construct| {
            name.map_or(construct.is_loop, |ident| construct.name.as_ref() == Some(&ident.name))
        };
        let index = match (constructs.iter().rposition(is_meant), name) {
            (Some(index), _) if constructs[index].is_loop || !is_cycle => index,
            (Some(_), _) => bail!(self, span, "CYCLE needs the name of a DO construct"),
            (None, Some(ident)) => {
                bail!(self, ident.span, "this {verb} is not inside a construct named `{}`", ident.name)
            }
            (None, None) => bail!(self, span, "this {verb} is not inside a DO loop"),
        };
        let leaves_loop = constructs[index].is_loop;
        if constructs[index + usize::from(is_cycle)..].iter().any(|construct| construct.is_concurrent) {
            bail!(self, span, "{verb} cannot leave a DO CONCURRENT construct");
        }
        if !leaves_loop {
            self.require(source::Standard::F2008, span, "EXIT from a construct that is not a loop");
        }
        let construct = &mut self.body.constructs[index];
        let label = if is_cycle { &mut construct.cycle } else { &mut construct.exit };
        Ok(*label.get_or_insert_with(|| self.body.labels.fresh()))
    }

    pub(super) fn if_construct(&mut self, arms: &'a [ast::Arm]) -> Checked<StmtKind> {
        let mut otherwise = Block::new();
        let arms = self.each(arms, |this, arm| {
            let condition = arm.condition.as_ref().map(|condition| this.condition(condition)).transpose();
            let block = this.block(&arm.body);
            match condition? {
                Some(condition) => return Ok(Some((condition, block))),
                None => otherwise = block,
            }
            Ok(None)
        })?;
        Ok(StmtKind::If(arms.into_iter().flatten().collect(), otherwise))
    }

    pub(super) fn loop_body(&mut self, body: &'a [ast::Stmt], span: Span) -> Block {
        let mut block = self.block(body);
        let cycle = self.body.constructs.last().and_then(|construct| construct.cycle);
        block.extend(cycle.map(|label| Stmt { kind: StmtKind::Label(label), span }));
        block
    }

    pub(super) fn do_construct(
        &mut self,
        control: &'a LoopControl,
        body: &'a ast::Block,
        span: Span,
    ) -> Checked<StmtKind> {
        let (kind, block) = match control {
            LoopControl::Forever => (Ok(Loop::Forever), self.loop_body(body, span)),
            LoopControl::While(condition) => (self.condition(condition).map(Loop::While), self.loop_body(body, span)),
            LoopControl::Counted(range) => {
                let (control, block) = self.with_loop_variable(range, |this| this.loop_body(body, span));
                (control.map(|control| Loop::Counted(Box::new(control))), block)
            }
            LoopControl::Concurrent(header, locality) => {
                let check = |this: &mut Self| this.concurrent_body(locality, body, span);
                let (header, block) = self.with_indices(header, "DO CONCURRENT", check)?;
                let has_reduction = locality.iter().any(|clause| matches!(clause, Locality::Reduce(..)));
                (Ok(Loop::Concurrent(Concurrent { has_reduction, ..header })), block)
            }
        };
        Ok(StmtKind::Do(Box::new(kind?), block))
    }

    /// Checks the inside of a loop whose variable is an ordinary one: a DO, or an implied DO in an I/O list.
    pub(super) fn with_loop_variable<T>(
        &mut self,
        range: &'a ast::LoopRange,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> (Checked<Control>, T) {
        let control = self.loop_variable(&range.variable).and_then(|variable| self.control(variable, range));
        let variable = control.as_ref().ok().map(|control| control.variable);
        variable.into_iter().for_each(|variable| self.variable_info[variable].is_active_index = true);
        variable.into_iter().for_each(|variable| self.note_loop_index(variable, range.variable.span));
        self.loop_indices.running.extend(variable);
        let checked = inside(self);
        variable.into_iter().for_each(|_| _ = self.loop_indices.running.pop());
        variable.into_iter().for_each(|variable| self.variable_info[variable].is_active_index = false);
        (control, checked)
    }

    fn loop_variable(&mut self, ident: &Ident) -> Checked<VariableId> {
        let variable = self.named_variable(ident)?;
        let value = self.variable(variable, ident.span);
        self.check_definable(&value, false)?;
        if matches!(value.ty, Type::Real(_)) && value.rank() == 0 {
            self.deleted_feature(ident.span, "a REAL loop variable");
        } else {
            self.expect_scalar_integer(value)?;
        }
        Ok(variable)
    }

    pub(super) fn block_construct(&mut self, body: &'a ast::Block) -> StmtKind {
        self.in_new_scope(ScopeKind::Block, |this| {
            this.collect_uses(body);
            this.collect_declarations(body);
            this.resolve_scope();
            this.body.has_executed = false;
            let block = this.block(body);
            this.body.has_executed = true;
            this.lint_scope();
            StmtKind::Block(this.locals(), block)
        })
    }

    /// The innermost scope that has declarations of its own.
    fn block_scope(&self) -> ScopeId {
        self.enclosing_scopes()
            .find(|&scope| self.scopes[scope].kind != ScopeKind::Construct)
            .expect("a construct is inside a unit")
    }
}
