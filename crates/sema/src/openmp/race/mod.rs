//! Warnings of data races.
//!
//! A warning needs a proof: two accesses that are certain to happen, a witness that they name one location, and
//! nothing that orders them. A team is taken to have two threads or more, and a loop whose limits are unknown to have
//! enough iterations. An access under a condition, after a jump or an unknown call, or with a subscript that is not
//! affine, proves nothing.

mod location;
mod report;
mod tasks;
mod walk;

use hir::openmp::for_each_defined_variable;
use hir::{Assignment, Body, Program, StmtKind, VariableId};
use rustc_hash::FxHashMap;
use source::{Diagnostic, Span, lint};

use self::location::{Counter, Location, Term};
use crate::checker::Checker;

/// Which threads of a team run a statement.
#[derive(Clone, Copy, PartialEq)]
enum Executor {
    All,
    /// One thread, for the construct with this number.
    One(usize),
    /// The thread that gets the iteration.
    Loop {
        first_counter: usize,
        is_static: bool,
    },
}

#[derive(Clone)]
struct Access {
    location: Location,
    is_write: bool,
    span: Span,
    /// The operator, if the statement has the form of a reduction.
    reduction: Option<&'static str>,
    /// The call through which the region reaches it.
    call: Option<Span>,
    context: Context,
}

/// What holds at a statement.
#[derive(Clone)]
struct Context {
    executor: Executor,
    /// How many barriers come before it.
    phase: usize,
    task: usize,
    locks: Vec<String>,
    /// A number for each reason why the statement might not run, or might be ordered in an unknown way.
    doubts: Vec<usize>,
}

/// The parallel region that is being walked.
#[derive(Clone, Copy)]
struct Team {
    /// The copies of variables up to this one are shared.
    last_shared: usize,
    doubts: usize,
}

struct Walker<'p> {
    program: &'p Program,
    bodies: &'p FxHashMap<&'p str, &'p Body>,
    context: Context,
    is_main: bool,
    team: Option<Team>,
    accesses: Vec<Access>,
    /// The variables that have storage of their own here, each with a number. Static storage is copy 0.
    copies: Vec<(VariableId, usize)>,
    /// Private copies that nothing has set: each with its clause, and the number of doubts there.
    unset: Vec<(usize, Span, usize)>,
    /// What the dummies of the calls that are being followed stand for.
    arguments: Vec<(VariableId, Option<Location>)>,
    calls: Vec<Span>,
    /// The values of loop indices, and of variables that are set once to a constant.
    values: FxHashMap<VariableId, Term>,
    counters: Vec<Counter>,
    /// The expressions that are the same wherever they stand in the outermost construct.
    invariants: Vec<&'p hir::Expr>,
    varying: rustc_hash::FxHashSet<VariableId>,
    /// The local variables whose originals nothing gives a value.
    never_set: rustc_hash::FxHashSet<VariableId>,
    depth: usize,
    tasks: Vec<tasks::Task>,
    last_number: usize,
    warnings: Vec<Diagnostic>,
}

impl<'p> Walker<'p> {
    fn run(program: &'p Program, bodies: &'p FxHashMap<&'p str, &'p Body>, body: &'p Body) -> Walker<'p> {
        let context = Context { executor: Executor::All, phase: 0, task: 0, locks: Vec::new(), doubts: Vec::new() };
        let (accesses, copies, unset, arguments, calls, values, counters, invariants, varying, warnings) =
            Default::default();
        let tasks = vec![tasks::Task::default()];
        let mut walker = Walker {
            program,
            bodies,
            context,
            is_main: program.procedures[body.entries[0].procedure].kind == hir::ProcedureKind::Main,
            team: None,
            accesses,
            copies,
            unset,
            arguments,
            calls,
            values,
            counters,
            invariants,
            varying,
            never_set: Default::default(),
            depth: 0,
            tasks,
            last_number: 0,
            warnings,
        };
        body.locals.iter().for_each(|&local| _ = walker.add_copy(local));
        walker.find_constants(body);
        walker.block(&body.block);
        walker
    }

    fn find_constants(&mut self, body: &'p Body) {
        let mut definitions: FxHashMap<VariableId, usize> = FxHashMap::default();
        let host = hir::ProcedureKind::Internal(body.entries[0].procedure);
        let internal =
            self.program.bodies.iter().filter(|it| self.program.procedures[it.entries[0].procedure].kind == host);
        for body in internal.chain([body]) {
            for_each_defined_variable(self.program, &body.block, &mut |id| *definitions.entry(id).or_default() += 1);
        }
        self.find_never_set(body, &definitions);
        for stmt in &body.block {
            if let StmtKind::Assign(assignment) = &stmt.kind
                && let Assignment::Intrinsic { target, value } = &**assignment
                && let hir::ExprKind::Variable(id) = target.kind
                && target.rank() == 0
                && definitions[&id] == 1
                && self.program.variables[id].storage == hir::Storage::Local
                && let Some(value) = self.term(value).filter(|value| value.as_constant().is_some())
            {
                self.values.insert(id, value);
            }
        }
    }

    /// `definitions` counts the statements that may define each variable, or a private copy of it.
    fn find_never_set(&mut self, body: &Body, definitions: &FxHashMap<VariableId, usize>) {
        let mut of_originals = definitions.clone();
        hir::visit::walk_block(&body.block, &mut |stmt| {
            let Some(construct) = stmt.as_openmp() else { return };
            for_each_defined_variable(self.program, &construct.block, &mut |id| {
                if construct.attribute(id) == Some(hir::openmp::Attribute::Private) {
                    of_originals.entry(id).and_modify(|count| *count = count.saturating_sub(1));
                }
            });
        });
        let is_never_set = |id: &VariableId| {
            let variable = &self.program.variables[*id];
            variable.storage == hir::Storage::Local && of_originals.get(id).is_none_or(|&count| count == 0)
        };
        self.never_set = body.locals.iter().copied().filter(is_never_set).collect();
    }

    fn fresh_number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    fn add_copy(&mut self, variable: VariableId) -> usize {
        let number = self.fresh_number();
        self.copies.push((variable, number));
        number
    }
}

fn bodies_by_name(program: &Program) -> FxHashMap<&str, &Body> {
    program.bodies.iter().map(|body| (&*program.procedures[body.entries[0].procedure].link_name, body)).collect()
}

impl Checker<'_> {
    /// Notes, for the module file, the static variables that the procedures from `first` on write with no guard.
    pub fn summarize_writes(&mut self, first: usize) {
        if !self.options.openmp || self.has_errors() {
            return;
        }
        let bodies = bodies_by_name(&self.program);
        let summarize = |body| (body, Walker::run(&self.program, &bodies, body).unguarded_write());
        let summaries = self.program.bodies[first..].iter().map(summarize);
        for (procedure, write) in
            summaries.map(|(body, write): (&Body, _)| (body.entries[0].procedure, write)).collect::<Vec<_>>()
        {
            self.program.procedures[procedure].unguarded_write = write;
        }
    }

    pub fn warn_of_races(&mut self) {
        if !self.options.openmp || self.has_errors() {
            return;
        }
        let bodies = bodies_by_name(&self.program);
        let warnings = self.program.bodies.iter().flat_map(|body| Walker::run(&self.program, &bodies, body).warnings);
        for warning in warnings.collect::<Vec<_>>() {
            self.warn_of(warning.lint.unwrap_or(&lint::OPENMP_RACE), warning);
        }
    }
}
