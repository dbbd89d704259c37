//! The walk over a procedure, and through the calls that its regions make, which lists the accesses.

use hir::openmp::{Attribute, Construct, Flags, Kind, Parameter, Schedule, for_each_defined_variable};
use hir::{
    Argument, Assignment, Attributes, Block, Call, Expr, ExprKind, Intrinsic, Loop, Numeric, Operator, Stmt, StmtKind,
};
use source::Span;

use super::location::Apart;
use super::{Access, Executor, Team, Walker};

/// How many calls deep the walk goes.
const MOST_CALLS: usize = 3;

/// The operator, if `target = value` has the form of a reduction.
fn reduction_operator(target: &Expr, value: &Expr) -> Option<&'static str> {
    let (operator, operands): (_, Vec<&Expr>) = match &value.kind {
        ExprKind::Convert(value) => return reduction_operator(target, value),
        ExprKind::Binary(Operator::Subtract, left, _) => ("+", vec![left]),
        ExprKind::Binary(Operator::Add, left, right) => ("+", vec![left, right]),
        ExprKind::Binary(Operator::Multiply, left, right) => ("*", vec![left, right]),
        ExprKind::Binary(Operator::And, left, right) => (".and.", vec![left, right]),
        ExprKind::Binary(Operator::Or, left, right) => (".or.", vec![left, right]),
        ExprKind::Intrinsic(Intrinsic::Numeric(Numeric::Max), all) => ("max", all.iter().flatten().collect()),
        ExprKind::Intrinsic(Intrinsic::Numeric(Numeric::Min), all) => ("min", all.iter().flatten().collect()),
        _ => return None,
    };
    operands.into_iter().any(|it| it == target || reduction_operator(target, it) == Some(operator)).then_some(operator)
}

impl<'p> Walker<'p> {
    pub(super) fn block(&mut self, block: &'p Block) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    /// Nothing is certain from here to the end of the construct.
    fn doubt(&mut self) {
        let number = self.fresh_number();
        self.context.doubts.push(number);
    }

    fn conditionally(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.context.doubts.len();
        self.doubt();
        walk(self);
        let lasts = self.context.doubts.len() > before + 1;
        self.context.doubts.truncate(before);
        if lasts {
            self.doubt();
        }
    }

    fn statement(&mut self, stmt: &'p Stmt) {
        match &stmt.kind {
            StmtKind::OpenMp(construct) => return self.construct(construct, stmt.span),
            StmtKind::Assign(assignment) if let Assignment::Intrinsic { target, value } = &**assignment => {
                self.read(value);
                self.access(target, true, reduction_operator(target, value));
            }
            StmtKind::Call(call) => self.call(call, stmt.span),
            StmtKind::Do(kind, body) if let Loop::Counted(control) = &**kind => {
                control.exprs().for_each(|limit| self.read(limit));
                self.may_set(control.variable);
                if self.enter_loop(control) {
                    self.block(body)
                } else {
                    self.conditionally(|this| this.block(body))
                }
                self.values.remove(&control.variable);
            }
            StmtKind::Block(locals, block) => {
                locals.iter().for_each(|&local| _ = self.add_copy(local));
                self.block(block);
            }
            kind => self.other_statement(stmt, kind),
        }
        stmt.for_each_jump(&mut |_| self.doubt());
    }

    fn other_statement(&mut self, stmt: &'p Stmt, kind: &'p StmtKind) {
        stmt.for_each_bare_variable(&mut |variable| self.may_set(variable));
        match kind {
            StmtKind::If(arms, _) => self.read(&arms[0].0),
            StmtKind::Io(io) if io.verb == hir::Verb::Write => io.items.iter().for_each(|item| {
                if let hir::IoItem::Expr(value) = item {
                    self.read(value);
                }
            }),
            _ => {}
        }
        let reads_only = matches!(kind, StmtKind::If(..) | StmtKind::SelectCase(..));
        stmt.for_each_expr(&mut |expr| {
            expr.base_variable().into_iter().filter(|_| !reads_only).for_each(|variable| self.may_set(variable));
            if expr.any(|part| matches!(&part.kind, ExprKind::Call(call) if self.may_synchronize(call))) {
                self.doubt();
            }
        });
        stmt.for_each_block(&mut |block| self.conditionally(|this| this.block(block)));
        // A loop with no count may be waiting for another thread.
        if matches!(kind, StmtKind::Do(..) | StmtKind::Return(_) | StmtKind::Label(_)) {
            self.doubt();
        }
    }

    fn may_set(&mut self, variable: hir::VariableId) {
        let copy = self.copy_of(variable);
        self.unset.retain(|unset| unset.0 != copy);
    }

    fn read(&mut self, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::Intrinsic(Intrinsic::Inquiry(_), _) | ExprKind::Conditional(_) | ExprKind::Array(_) => {}
            ExprKind::Intrinsic(Intrinsic::Library(_), arguments) => {
                arguments.iter().flatten().filter_map(Expr::base_variable).for_each(|variable| self.may_set(variable));
            }
            ExprKind::Call(call) => self.call(call, expr.span),
            ExprKind::Part(_, hir::Step::Parameter(_)) => {}
            _ if expr.base_variable().is_some() => self.access(expr, false, None),
            _ => expr.for_each_operand(&mut |operand| self.read(operand)),
        }
    }

    fn access(&mut self, designator: &'p Expr, is_write: bool, reduction: Option<&'static str>) {
        let mut part = designator;
        while let ExprKind::Part(base, step) = &part.kind {
            step.for_each_expr(&mut |subscript| self.read(subscript));
            part = base;
        }
        let Some(variable) = designator.base_variable() else { return };
        if is_write {
            self.may_set(variable);
        } else {
            self.check_is_set(variable, designator.span);
        }
        let Some(location) = self.location(designator) else { return };
        let (span, call, context) = (designator.span, self.calls.first().copied(), self.context.clone());
        let access = Access { location, is_write, span, reduction, call, context };
        self.check_against_tasks(&access);
        self.accesses.push(access);
    }

    fn may_synchronize(&self, call: &Call) -> bool {
        let callee = &self.program.procedures[call.interface];
        !callee.is_pure && !["omp_get_", "omp_in_", "omp_is_"].iter().any(|start| callee.name.starts_with(start))
    }

    fn call(&mut self, call: &'p Call, span: Span) {
        let mut actuals = Vec::new();
        for argument in &call.arguments {
            argument.for_each_expr(&mut |actual| match actual.base_variable() {
                Some(variable) => self.may_set(variable),
                None => self.read(actual),
            });
            actuals.push(if let Argument::Expr(actual) = argument {
                self.location(actual).filter(|_| actual.rank() == 0)
            } else {
                None
            });
        }
        let (callee, is_direct) = (&self.program.procedures[call.interface], call.callee == hir::Callee::Direct);
        let body = self.bodies.get(&*callee.link_name).filter(|it| is_direct && it.entries.len() == 1);
        let Some(body) = body.filter(|_| self.team.is_some() && self.calls.len() < MOST_CALLS) else {
            if let Some(write) = callee.unguarded_write.as_ref().filter(|_| is_direct && body.is_none()) {
                self.check_summary(&callee.name, write, span);
            }
            if self.may_synchronize(call) {
                self.doubt();
            }
            return;
        };
        let (copies, arguments) = (self.copies.len(), self.arguments.len());
        let dummies = self.program.procedures[body.entries[0].procedure].dummies.iter().flatten();
        for (dummy, actual) in dummies.zip(actuals.into_iter().chain(std::iter::repeat(None))) {
            if let hir::Dummy::Variable(dummy) = *dummy {
                let object = &self.program.variables[dummy].object;
                self.arguments.push((dummy, actual.filter(|_| object.rank() == 0 && !object.has(Attributes::VALUE))));
                self.copies.push((dummy, 0));
            }
        }
        let own = body.locals.iter().filter(|&&local| self.program.variables[local].storage != hir::Storage::Dummy);
        own.for_each(|&local| _ = self.add_copy(local));
        let values = std::mem::take(&mut self.values);
        self.calls.push(span);
        self.block(&body.block);
        self.calls.pop();
        self.values = values;
        self.copies.truncate(copies);
        self.arguments.truncate(arguments);
    }

    fn construct(&mut self, construct: &'p Construct, span: Span) {
        if self.depth == 0 {
            self.find_varying(construct);
        }
        let (outer, copies, last_outer) = (self.context.clone(), self.copies.len(), self.last_number);
        self.depth += 1;
        let is_done = |it: &&hir::openmp::Sharing| it.attribute.is_copied_out() || it.attribute == Attribute::Reduction;
        construct.sharing.iter().filter(is_done).for_each(|sharing| self.may_set(sharing.variable));
        construct.all(Parameter::CopyPrivate).filter_map(Expr::base_variable).for_each(|it| self.may_set(it));
        self.add_private_copies(construct);
        match &construct.kind {
            Kind::Parallel(_) | Kind::Teams => self.region(construct, last_outer),
            Kind::Do | Kind::Simd | Kind::Taskloop | Kind::Distribute => self.parallel_loop(construct, last_outer),
            Kind::Task => self.task(construct),
            Kind::Taskgroup => self.task_group(|this| this.block(&construct.block)),
            Kind::Taskwait => self.task_wait(construct),
            Kind::Cancel(_) | Kind::CancellationPoint(_) | Kind::Doacross => return self.leave_in_doubt(),
            Kind::Target | Kind::TargetData if !construct.parameters.is_empty() => {
                self.task_wait(construct);
                self.block(&construct.block);
            }
            kind => {
                match kind {
                    Kind::Critical(name) => self.context.locks.push(format!("critical {name}")),
                    Kind::Atomic(_) => self.context.locks.push("atomic".into()),
                    Kind::Ordered => self.context.locks.push("ordered".into()),
                    Kind::Masked => self.context.executor = Executor::One(0),
                    Kind::Single | Kind::Section | Kind::Workshare => {
                        self.context.executor = Executor::One(self.fresh_number())
                    }
                    _ => {}
                }
                self.block(&construct.block);
            }
        }
        self.depth -= 1;
        self.copies.truncate(copies);
        let is_transparent =
            matches!(construct.kind, Kind::Critical(_) | Kind::Taskgroup | Kind::Target | Kind::TargetData);
        let doubts = if is_transparent { std::mem::take(&mut self.context.doubts) } else { outer.doubts.clone() };
        self.context = super::Context { phase: self.context.phase, doubts, ..outer };
        self.end_construct(construct, span);
    }

    fn leave_in_doubt(&mut self) {
        self.depth -= 1;
        self.doubt();
    }

    /// Notes the variables that may differ from one place or thread to another in an outermost construct.
    fn find_varying(&mut self, construct: &'p Construct) {
        let mut varying = rustc_hash::FxHashSet::default();
        for_each_defined_variable(self.program, &construct.block, &mut |variable| _ = varying.insert(variable));
        let mut has_call = false;
        let mut note = |construct: &Construct| {
            varying.extend(
                construct.privatized().filter(|it| it.attribute != Attribute::FirstPrivate).map(|it| it.variable),
            );
        };
        note(construct);
        hir::visit::walk_block(&construct.block, &mut |stmt| {
            stmt.as_openmp().into_iter().for_each(&mut note);
            has_call |= matches!(stmt.kind, StmtKind::Call(_));
        });
        hir::openmp::for_each_free_variable(self.program, &construct.block, &mut |variable, _| {
            let hir::Variable { object, storage, .. } = &self.program.variables[variable];
            // The locals of a procedure with an orphaned construct may differ between threads.
            let is_orphan =
                matches!(construct.kind, Kind::Do) && matches!(storage, hir::Storage::Local | hir::Storage::Dummy);
            if has_call && self.copy_of(variable) == 0 || is_orphan || object.has(Attributes::VOLATILE) {
                varying.insert(variable);
            }
        });
        self.varying = varying;
    }

    fn add_private_copies(&mut self, construct: &'p Construct) {
        for sharing in construct.privatized() {
            let (copy, object) = (self.add_copy(sharing.variable), &self.program.variables[sharing.variable].object);
            let is_index = construct.loops.iter().any(|control| control.variable == sharing.variable);
            let starts_unset = matches!(sharing.attribute, Attribute::Private | Attribute::LastPrivate);
            if starts_unset && !is_index && object.ty.kind().is_some() && !object.is_pointer() {
                self.unset.push((copy, sharing.span, self.context.doubts.len()));
            }
        }
    }

    /// The reductions of a worksharing construct, and its barrier.
    fn end_construct(&mut self, construct: &'p Construct, span: Span) {
        let is_worksharing =
            matches!(construct.kind, Kind::Do | Kind::Sections | Kind::Single | Kind::Workshare | Kind::Scope);
        for reduction in construct.reductions.iter().filter(|_| is_worksharing) {
            let Some(location) = self.location(&reduction.item) else { continue };
            let context = super::Context { locks: vec!["reduction".into()], ..self.context.clone() };
            self.accesses.push(Access { location, is_write: true, span, reduction: None, call: None, context });
        }
        if construct.kind == Kind::Barrier || is_worksharing && !construct.flags.contains(Flags::NO_WAIT) {
            self.context.phase += 1;
            self.finish_tasks(1);
        }
    }

    fn constant(&mut self, construct: &'p Construct, parameter: Parameter) -> Option<Option<i128>> {
        construct.parameter(parameter).map(|value| self.term(value)?.as_constant())
    }

    fn region(&mut self, construct: &'p Construct, last_shared: usize) {
        let is_conditional =
            construct.parameter(Parameter::If).is_some_and(|it| it.as_constant() != Some(&hir::Value::Logical(1)));
        let is_team = match construct.kind {
            Kind::Teams => self.constant(construct, Parameter::Teams).flatten().is_some_and(|teams| teams > 1),
            _ => !is_conditional && self.constant(construct, Parameter::Threads) != Some(Some(1)),
        };
        let team =
            Team { last_shared: if is_team { last_shared } else { usize::MAX }, doubts: self.context.doubts.len() };
        let (outer, start, first_counter) = (self.team.replace(team), self.accesses.len(), self.counters.len());
        (self.context.executor, self.context.locks) = (Executor::All, Vec::new());
        self.task_group(|this| this.block(&construct.block));
        if is_team {
            self.check_team(start, first_counter, team);
        }
        self.accesses.truncate(start);
        self.team = outer;
    }

    fn parallel_loop(&mut self, construct: &'p Construct, last_outer: usize) {
        let (start, first_counter) = (self.accesses.len(), self.counters.len());
        let runs = construct.loops.iter().filter(|control| self.enter_loop(control)).count() == construct.loops.len();
        if matches!(construct.kind, Kind::Do | Kind::Distribute) {
            self.context.executor = Executor::Loop { first_counter, is_static: construct.schedule == Schedule::Static };
        }
        let doubts = self.context.doubts.len();
        if !runs {
            self.doubt();
        }
        self.block(&construct.block);
        construct.loops.iter().for_each(|control| _ = self.values.remove(&control.variable));
        let last_shared = match (&construct.kind, self.team) {
            (Kind::Simd | Kind::Taskloop, _) => last_outer,
            (Kind::Do | Kind::Distribute, Some(team)) if team.last_shared != usize::MAX => team.last_shared,
            (Kind::Do, None) => 0,
            _ => return,
        };
        let chunk = [Parameter::Chunk, Parameter::Grainsize].into_iter().find_map(|it| self.constant(construct, it));
        let safe_length =
            self.constant(construct, Parameter::SafeLength).flatten().filter(|_| construct.kind == Kind::Simd);
        let is_in_order = construct.flags.intersects(Flags::DOACROSS | Flags::SERIAL)
            || construct.kind == Kind::Taskloop && construct.parameters.iter().any(|it| it.0 != Parameter::Grainsize)
            || construct.kind == Kind::Simd && !construct.flags.contains(Flags::SIMD);
        if let Some(chunk @ 1..) = chunk.unwrap_or(Some(1)).filter(|_| !is_in_order) {
            let counters = first_counter..first_counter + construct.collapsed;
            let apart = Apart { counters, other: first_counter, chunk, safe_length: safe_length.unwrap_or(i128::MAX) };
            self.check_loop(start, &apart, Team { last_shared, doubts });
        }
    }
}
