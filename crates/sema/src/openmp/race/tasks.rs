//! Which tasks may still be running at each point of the walk.

use hir::VariableId;
use hir::openmp::{Construct, Dependence, Parameter};

use super::{Access, Walker};

/// Task 0 is the procedure itself.
#[derive(Default)]
pub struct Task {
    parent: usize,
    is_running: bool,
    /// Items are told apart only by their variables, which finds too much order and never too little.
    dependences: Vec<(Dependence, Option<VariableId>)>,
    /// The siblings that are complete before it starts.
    predecessors: Vec<usize>,
}

impl<'p> Walker<'p> {
    /// A child of the current task with the dependences of a construct.
    fn child(&self, construct: &Construct) -> Task {
        let dependences: Vec<_> = construct.dependences().map(|(kind, item)| (kind, item.base_variable())).collect();
        let may_alias = |variable: Option<VariableId>| {
            variable.is_none_or(|it| {
                let hir::Variable { object, storage, .. } = &self.program.variables[it];
                object.is_pointer()
                    || matches!(storage, hir::Storage::Construct | hir::Storage::Block { .. })
                    || self.arguments.iter().any(|argument| argument.0 == it)
            })
        };
        let conflicts = |&(kind, item): &(_, _)| {
            dependences.iter().any(|own| {
                (own.1 == item || may_alias(own.1) || may_alias(item))
                    && (own.0, kind) != (Dependence::In, Dependence::In)
            })
        };
        let mut predecessors = Vec::new();
        for (number, task) in self.tasks.iter().enumerate() {
            if task.parent == self.context.task && task.dependences.iter().any(conflicts) {
                predecessors.extend(task.predecessors.iter().chain([&number]));
            }
        }
        predecessors.sort_unstable();
        predecessors.dedup();
        Task { parent: self.context.task, is_running: true, dependences, predecessors }
    }

    /// The current task has waited for these, whose accesses now count as its own.
    fn join(&mut self, finished: &[usize]) {
        finished.iter().for_each(|&task| self.tasks[task].is_running = false);
        for access in self.accesses.iter_mut().filter(|access| finished.contains(&access.context.task)) {
            access.context.task = self.context.task;
            access.context.doubts.push(usize::MAX);
        }
    }

    pub(super) fn finish_tasks(&mut self, first: usize) {
        let running: Vec<_> = (first..self.tasks.len()).filter(|&task| self.tasks[task].is_running).collect();
        self.join(&running);
    }

    pub(super) fn task_group(&mut self, walk: impl FnOnce(&mut Self)) {
        let first = self.tasks.len();
        walk(self);
        let earlier: Vec<_> = self.tasks[first..].iter().flat_map(|task| task.predecessors.clone()).collect();
        self.join(&earlier);
        self.finish_tasks(first);
    }

    pub(super) fn task_wait(&mut self, construct: &Construct) {
        let waited = match construct.dependences().next() {
            Some(_) => self.child(construct).predecessors,
            None => (1..self.tasks.len()).filter(|&task| self.tasks[task].parent == self.context.task).collect(),
        };
        self.join(&waited);
    }

    pub(super) fn task(&mut self, construct: &'p Construct) {
        let (number, task) = (self.tasks.len(), self.child(construct));
        let waited = [&task.predecessors[..], &[number]].concat();
        self.tasks.push(task);
        let parent = std::mem::replace(&mut self.context.task, number);
        let locks = std::mem::take(&mut self.context.locks);
        self.block(&construct.block);
        if construct.parameter(Parameter::Final).is_some() {
            self.finish_tasks(number + 1);
        }
        (self.context.task, self.context.locks) = (parent, locks);
        if construct.parameter(Parameter::If).is_some() {
            self.join(&waited);
        }
    }

    pub(super) fn check_against_tasks(&mut self, later: &Access) {
        // Outside a parallel region, a main program has one thread.
        if self.is_main && self.team.is_none() || !self.tasks.iter().any(|task| task.is_running) {
            return;
        }
        let lineage =
            std::iter::successors(Some(self.context.task), |&task| (task != 0).then(|| self.tasks[task].parent));
        let ordered: Vec<_> =
            lineage.flat_map(|task| self.tasks[task].predecessors.iter().copied().chain([task])).collect();
        let races = |earlier: &&Access| {
            let task = earlier.context.task;
            self.tasks[task].is_running
                && !ordered.contains(&task)
                && earlier.context.doubts == later.context.doubts
                && earlier.conflicts_with(later)
                && earlier.location.coincides(&later.location)
        };
        if let Some(earlier) = self.accesses.iter().find(races) {
            let help = "order them with `depend` clauses, or wait for the task with `taskwait`";
            self.warnings.push(self.race(earlier, later, "by a task that may still be running", help.into()));
        }
    }
}
