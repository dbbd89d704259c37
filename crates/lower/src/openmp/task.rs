//! Tasks. A task's record holds its firstprivate numbers, and the addresses of heap copies of its other firstprivates.

use hir::openmp::{Attribute, Cancelled, Construct, Dependence, Flags, Parameter};
use ir::{Expr, Origin};

use super::loops::{Nest, ceiling};
use super::private::{Home, Originals, is_made_with_task, is_number};
use super::runtime::{Shape, TaskClauses};
use crate::Lowerer;
use crate::view::Operand;

fn has_detached_tasks(program: &hir::Program) -> bool {
    let mut found = false;
    for body in &program.bodies {
        hir::visit::walk_block(&body.block, &mut |stmt| {
            found |= stmt.as_openmp().is_some_and(|construct| construct.parameter(Parameter::Event).is_some());
        });
    }
    found
}

impl<'a> Lowerer<'a> {
    fn dependences(&mut self, construct: &'a Construct) -> Vec<(Dependence, Expr)> {
        let address = |(dependence, item): (_, &'a hir::Expr)| {
            let view = self.view(item);
            self.expose(view.place.object);
            (dependence, self.hold(view.address()))
        };
        construct.dependences().map(address).collect()
    }

    pub(super) fn wait_for_dependences(&mut self, construct: &'a Construct) {
        let dependences = self.dependences(construct);
        if !dependences.is_empty() {
            self.task_wait_for(dependences);
        }
    }

    fn task_clauses(&mut self, construct: &'a Construct) -> TaskClauses {
        let event = construct.parameter(Parameter::Event).map(|event| self.view(event).place);
        event.iter().for_each(|event| self.expose(event.object));
        let mut is_deferred = self.truth(construct, Parameter::If).unwrap_or(Expr::bool(true));
        // A thread that is alone gains nothing by putting a task off, unless it has an event to fulfil first.
        if !*self.has_detached_tasks.get_or_init(|| has_detached_tasks(self.program)) {
            let has_company = Expr::ONE.less(self.thread_count());
            is_deferred = self.hold(is_deferred.and(has_company));
        }
        TaskClauses {
            is_deferred,
            is_final: self.truth(construct, Parameter::Final).unwrap_or(Expr::bool(false)),
            priority: self.number(construct, Parameter::Priority),
            dependences: self.dependences(construct),
            event,
        }
    }

    /// Creates one task. `build` emits its work, and gets `extra` back.
    fn generate(
        &mut self,
        construct: &'a Construct,
        clauses: &TaskClauses,
        mut extra: Vec<Expr>,
        build: impl FnOnce(&mut Self, &[Expr], &Originals<'a>),
    ) {
        let own = extra.len();
        extra
            .extend(construct.reductions.iter().map(|reduction| self.reduction_address(reduction)).collect::<Vec<_>>());
        let is_on_heap = |id: &hir::VariableId| {
            let object = &self.program.variables[*id].object;
            !is_number(object) || object.has(hir::Attributes::OPTIONAL)
        };
        let first = construct.sharing.iter().filter(|sharing| is_made_with_task(construct, sharing));
        let on_heap: Vec<_> = first.map(|sharing| sharing.variable).filter(is_on_heap).collect();
        let copies: Vec<_> =
            on_heap.iter().map(|&id| (id, self.private_copy(id, Attribute::FirstPrivate, Home::Heap))).collect();
        let run = |this: &mut Self, values: Vec<Expr>| {
            on_heap.iter().for_each(|&id| this.own_heap_copy(id));
            if let Some(event) = construct.parameter(Parameter::Event).and_then(hir::Expr::base_variable) {
                this.set_variable(event, values.last().expect("the event comes last").clone());
            }
            let addresses = &values[own..own + construct.reductions.len()];
            this.with_private_copies_into(construct, addresses, |this, originals| {
                this.cancellable(construct, Cancelled::Taskgroup, |this| build(this, &values[..own], originals));
            });
        };
        let region = self.with_bindings(copies, |this| this.outline(construct, Shape::Task, extra, run));
        self.spawn(&region, clauses);
    }

    fn own_heap_copy(&mut self, id: hir::VariableId) {
        let copy = self.binding_of(id);
        let place = match &copy.operand {
            Operand::View(view) => view.place.clone(),
            Operand::Holder(holder) => holder.place.clone(),
            Operand::Scalar(_) => unreachable!("a copy has storage"),
        };
        self.function.body.objects[place.object].origin = Origin::Local;
        self.defer(move |this| {
            this.end_copy(&copy, Attribute::FirstPrivate);
            this.free(&place);
        });
    }

    pub(super) fn task(&mut self, construct: &'a Construct) {
        let clauses = self.task_clauses(construct);
        self.generate(construct, &clauses, Vec::new(), |this, _, _| this.block(&construct.block));
    }

    /// Makes the items of the reductions that a construct opens their own originals, until the end of the scope.
    fn open_reductions(&mut self, construct: &'a Construct) {
        for reduction in construct.reductions.iter().filter(|it| !it.is_for_tasks || construct.loops.is_empty()) {
            let view = self.view(&reduction.item);
            self.expose(view.place.object);
            self.redirect_reduction(view.address(), view.address());
        }
    }

    pub(super) fn taskgroup(&mut self, construct: &'a Construct) {
        self.open_reductions(construct);
        self.in_task_group(|this| this.block(&construct.block));
    }

    pub(super) fn taskloop(&mut self, construct: &'a Construct) {
        self.open_reductions(construct);
        if construct.flags.contains(Flags::NO_GROUP) {
            self.generate_loop(construct);
        } else {
            self.in_task_group(|this| this.generate_loop(construct));
        }
    }

    fn generate_loop(&mut self, construct: &'a Construct) {
        let (nest, clauses) = (self.nest(construct), self.task_clauses(construct));
        let count = self.hold(nest.count());
        let grain = self.number(construct, Parameter::Grainsize).map(|grain| self.hold(grain.max(Expr::ONE)));
        let exact = grain.clone().filter(|_| construct.flags.contains(Flags::STRICT));
        let tasks = match (&exact, grain, self.number(construct, Parameter::Tasks)) {
            _ if construct.flags.contains(Flags::SERIAL) => Expr::ONE,
            (Some(grain), ..) => ceiling(count.clone(), grain.clone()),
            (None, Some(grain), _) => count.clone().divide(grain),
            (None, None, Some(tasks)) => tasks,
            (None, None, None) => self.thread_count(),
        };
        let tasks = self.hold(tasks.max(Expr::ONE).min(count.clone()));
        self.repeat(tasks.clone(), false, |this, task| {
            let range = match exact.filter(|_| !construct.flags.contains(Flags::SERIAL)) {
                Some(grain) => [task.clone(), task + Expr::ONE].map(|at| (at * grain.clone()).min(count.clone())),
                None => this.even_part([Expr::ZERO, count], [task, tasks]),
            };
            let linear = this.linear_variables(construct);
            let mut values: Vec<_> = range.into_iter().chain(nest.ranges.concat()).collect();
            values.extend(linear.iter().flat_map(|(_, first, step)| [first.clone(), step.clone()]));
            this.generate(construct, &clauses, values, |this, values, originals| {
                let (limits, starts) = values[2..].split_at(3 * nest.ranges.len());
                let nest = Nest { ranges: limits.as_chunks().0.to_vec(), collapsed: nest.collapsed };
                let linear =
                    linear.iter().zip(starts.chunks(2)).map(|(it, pair)| (it.0, pair[0].clone(), pair[1].clone()));
                this.run_range(
                    construct,
                    &nest,
                    &linear.collect::<Vec<_>>(),
                    originals,
                    [values[0].clone(), values[1].clone()],
                );
            });
        });
    }
}
