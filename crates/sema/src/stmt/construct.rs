//! IF, DO, BLOCK and ASSOCIATE, and the EXIT and CYCLE statements that leave constructs (F2018 11.1).

use std::rc::Rc;

use hir::{ArraySpec, Assignment, Attributes, Block, Concurrent, Control, Expr, LabelId, Length, Loop, Object, Stmt};
use hir::{StmtKind, Storage, Type, VariableId};
use source::Span;
use syntax::ast::{self, Ident, Locality, LoopControl, Name};

use crate::checker::{Checked, Checker};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::Entity;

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

    fn loop_body(&mut self, body: &'a [ast::Stmt], span: Span) -> Block {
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

    /// Checks the inside of a FORALL or a DO CONCURRENT.
    pub(super) fn with_indices<T>(
        &mut self,
        header: &'a ast::ConcurrentHeader,
        construct: &'static str,
        inside: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Concurrent, T)> {
        let controls = self.each(&header.ranges, |this, range| {
            let variable = this.index_variable(&range.variable, header.type_spec.as_ref())?;
            this.control(variable, range)
        })?;
        let is_index = |name: &str| header.ranges.iter().any(|range| range.variable.name == name);
        let reads_index = |limit: &&Expr| {
            limit.any(|part| {
                part.base_variable().is_some_and(|variable| is_index(&self.program.variables[variable].name))
            })
        };
        if let Some(limit) = controls.iter().flat_map(Control::exprs).find(reads_index) {
            bail!(self, limit.span, "the limits of a {construct} cannot use its own indices");
        }
        let outer = self.body.concurrent.replace(construct);
        let checked = self.in_new_scope(ScopeKind::Construct, |this| {
            for (range, control) in header.ranges.iter().zip(&controls) {
                if !this.find_in(this.scope, &range.variable.name).is_empty() {
                    bail!(this, range.variable.span, "the index `{}` appears twice", range.variable.name);
                }
                this.define(&range.variable, Entity::Variable(control.variable));
            }
            let mask = header.mask.as_ref().map(|mask| this.condition(mask)).transpose();
            let checked = inside(this)?;
            Ok((Concurrent { controls, mask: mask?, has_reduction: false }, checked))
        });
        self.body.concurrent = outer;
        checked
    }

    /// F2023 11.1.7.5. A reduction variable is simply shared, since iterations that it orders run in turn.
    fn concurrent_body(&mut self, locality: &'a [Locality], body: &'a ast::Block, span: Span) -> Checked<Block> {
        let (mut locals, mut block, mut named) = (Vec::new(), Block::new(), Vec::new());
        for clause in locality {
            let names = match clause {
                Locality::Local(names)
                | Locality::LocalInit(names)
                | Locality::Shared(names)
                | Locality::Reduce(names) => &names[..],
                Locality::DefaultNone => &[],
            };
            for ident in names {
                let outer = self.named_variable(ident)?;
                if named.contains(&&ident.name) || !self.find_in(self.scope, &ident.name).is_empty() {
                    bail!(self, ident.span, "`{}` is an index, or already has a locality", ident.name);
                }
                named.push(&ident.name);
                if let Locality::Local(_) | Locality::LocalInit(_) = clause {
                    let local = self.local_copy(ident, outer)?;
                    locals.push(local);
                    if let Locality::LocalInit(_) = clause {
                        block.push(self.initial_copy(local, outer, ident.span));
                    }
                }
            }
        }
        let statements = self.loop_body(body, span);
        if locality.iter().any(|clause| matches!(clause, Locality::DefaultNone)) {
            self.check_all_named(&statements, &named);
        }
        block.extend(statements);
        Ok(if locals.is_empty() { block } else { vec![Stmt { kind: StmtKind::Block(locals, block), span }] })
    }

    fn local_copy(&mut self, ident: &Ident, outer: VariableId) -> Checked<VariableId> {
        let (mut object, original) = (self.object(outer).clone(), self.variable(outer, ident.span));
        let is_open = matches!(object.shape, ArraySpec::AssumedSize { .. } | ArraySpec::AssumedRank)
            || object.ty.is_polymorphic() && !object.is_pointer();
        if is_open || object.has(Attributes::ALLOCATABLE | Attributes::OPTIONAL) {
            bail!(
                self,
                ident.span,
                "`{}` cannot be local: it is allocatable, optional, polymorphic or of unknown size",
                ident.name
            );
        }
        object.attributes &= Attributes::POINTER | Attributes::TARGET | Attributes::CONTIGUOUS | Attributes::VOLATILE;
        if !object.is_pointer() && object.rank() > 0 {
            object.attributes -= Attributes::CONTIGUOUS;
            object.shape = ArraySpec::Explicit(self.each(1..=object.rank(), |this, dimension| {
                Ok(hir::Bounds {
                    lower: this.bound_inquiry("lbound", &original, dimension)?,
                    upper: this.bound_inquiry("ubound", &original, dimension)?,
                })
            })?);
        }
        for (index, length) in object.lengths.iter_mut().enumerate().filter(|(_, length)| **length != Length::Deferred)
        {
            *length = Length::Specified(self.length_inquiry(original.clone(), index)?);
        }
        let local = self.new_variable(&ident.name, ident.span, object, Storage::Local);
        self.define(ident, Entity::Variable(local));
        Ok(local)
    }

    fn bound_inquiry(&mut self, name: &str, array: &Expr, dimension: usize) -> Checked<Expr> {
        let row = intrinsics::lookup(name).expect("the bound inquiries are intrinsics");
        let arguments =
            [array.clone(), self.default_integer(dimension as i128, array.span)].map(crate::call::Actual::positional);
        self.intrinsic_function(row, arguments.into(), array.span)
    }

    fn initial_copy(&self, local: VariableId, outer: VariableId, span: Span) -> Stmt {
        let (target, value) = (self.variable(local, span), self.variable(outer, span));
        let assignment = if self.object(local).is_pointer() {
            Assignment::Pointer { pointer: target, bounds: hir::PointerBounds::OfTarget, target: value }
        } else {
            Assignment::Intrinsic { target, value }
        };
        Stmt { kind: StmtKind::Assign(Box::new(assignment)), span }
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

    pub(super) fn associate_construct(
        &mut self,
        associations: &'a [ast::Association],
        body: &'a ast::Block,
    ) -> Checked<StmtKind> {
        let selectors = self.each(associations, |this, association| this.selector(&association.selector))?;
        self.in_new_scope(ScopeKind::Construct, |this| {
            let names = this.each(associations.iter().zip(selectors), |this, (association, selector)| {
                if !this.find_in(this.scope, &association.name.name).is_empty() {
                    bail!(this, association.name.span, "the associate name `{}` appears twice", association.name.name);
                }
                let object = this.associate_object(&selector, selector.ty);
                Ok((this.associate_name(&association.name, &selector, object), selector))
            })?;
            Ok(StmtKind::Associate(names, this.block(body)))
        })
    }

    pub(super) fn selector(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let selector = self.expr(written)?;
        if matches!(selector.kind, hir::ExprKind::Part(_, hir::Step::Coindex(_))) {
            bail!(self, selector.span, "a selector cannot be coindexed");
        }
        let is_assumed_size =
            matches!(self.program.whole_object(&selector), Some(Object { shape: ArraySpec::AssumedSize { .. }, .. }));
        if is_assumed_size { Ok(selector) } else { self.expect_value(selector) }
    }

    /// The declaration that an associate name of type `ty` has in effect (F2018 11.1.3.3).
    pub fn associate_object(&self, selector: &Expr, ty: Type) -> Object {
        let declared = self.last_object(selector);
        let length = |index: usize| match (selector.length, declared.and_then(|object| object.lengths.get(index))) {
            (Some(length), _) => Length::Specified(Expr::integer(length.into(), 8, selector.span)),
            (None, Some(Length::Specified(length))) if !ty.is_character() && length.as_integer().is_some() => {
                Length::Specified(length.clone())
            }
            _ => Length::Assumed,
        };
        let inherited = selector.base_variable().map(|variable| self.object(variable).attributes).unwrap_or_default();
        let mut attributes = inherited & (Attributes::VOLATILE | Attributes::ASYNCHRONOUS);
        attributes.set(Attributes::TARGET, self.is_target(selector));
        let is_coindexed = matches!(selector.kind, hir::ExprKind::Part(_, hir::Step::Coindex(_)));
        let corank = declared.filter(|_| !is_coindexed).map_or(0, |object| object.coshape.rank());
        let deferred = |rank: usize| if rank == 0 { ArraySpec::Scalar } else { ArraySpec::Deferred(rank as u8) };
        let lengths = (0..self.length_count(ty)).map(length).collect();
        Object { ty, lengths, shape: deferred(selector.rank()), coshape: deferred(corank), attributes, interface: None }
    }

    pub(super) fn associate_name(&mut self, ident: &Ident, selector: &Expr, object: Object) -> VariableId {
        let variable = self.new_variable(&ident.name, ident.span, object, Storage::Construct);
        self.may_set(selector);
        self.variable_info[variable].selector = Some(Rc::new(selector.clone()));
        self.define(ident, Entity::Variable(variable));
        variable
    }

    /// The innermost scope that has declarations of its own.
    fn block_scope(&self) -> ScopeId {
        self.enclosing_scopes()
            .find(|&scope| self.scopes[scope].kind != ScopeKind::Construct)
            .expect("a construct is inside a unit")
    }

    /// DEFAULT (NONE): every variable from outside the loop needs a locality.
    fn check_all_named(&mut self, block: &Block, named: &[&Name]) {
        let outside: Vec<ScopeId> = self.enclosing_scopes().skip(1).collect();
        let mut unnamed = Vec::new();
        hir::visit::walk_block(block, &mut |stmt| {
            stmt.for_each_expr(&mut |expr| {
                expr.walk(&mut |part| {
                    if let hir::ExprKind::Variable(variable) = part.kind {
                        unnamed.push((variable, part.span));
                    }
                });
            });
        });
        for (variable, span) in unnamed {
            let (name, info) = (&self.program.variables[variable].name, &self.variable_info[variable]);
            let is_index = self.program.variables[variable].storage == Storage::Construct && info.selector.is_none();
            if !is_index
                && info.scope.is_some_and(|scope| outside.contains(&scope))
                && named.iter().all(|other| *other != name)
            {
                self.error(span, format!("`{name}` needs a locality, since the loop has DEFAULT (NONE)"));
            }
        }
    }
}
