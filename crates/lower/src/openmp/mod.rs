//! OpenMP constructs. One lowering serves both runtimes: only [`runtime`] knows which is in use.
//!
//! A region that other threads run becomes a function of its own ([`outline`]). A private copy is a new binding of the
//! same variable ([`private`]).

mod atomic;
mod loops;
mod outline;
mod private;
mod runtime;
mod simd;
mod task;
mod team;
mod workshare;

use hir::openmp::{Cancelled, Construct, Flags, Kind, Parameter};
use ir::{Expr, Origin, Stmt};

use crate::Lowerer;
use crate::emit::int;

/// What a function knows of the constructs around the statement being lowered.
#[derive(Default)]
pub struct State {
    /// The function is an outlined region, so several threads may be in it.
    pub is_outlined: bool,
    /// Where cancelling each kind of construct leads, and how many cleanup scopes are open there.
    exits: Vec<(Cancelled, ir::LabelId, usize)>,
    doacross: Option<loops::Nest>,
    /// The reduction variables of the `simd` loops that are open.
    regrouped: Vec<hir::VariableId>,
}

impl<'a> Lowerer<'a> {
    pub fn openmp_construct(&mut self, construct: &'a Construct) {
        let block = &construct.block;
        match &construct.kind {
            &Kind::Parallel(binding) => self.parallel(construct, binding),
            Kind::Teams => self.teams(construct),
            Kind::Target => self.target(construct),
            Kind::TargetData => {
                self.wait_for_dependences(construct);
                self.block(block);
            }
            Kind::Task => self.task(construct),
            Kind::Taskloop => self.taskloop(construct),
            Kind::Taskgroup => self.taskgroup(construct),
            Kind::Taskwait if construct.dependences().next().is_some() => self.wait_for_dependences(construct),
            Kind::Taskwait => self.task_wait(),
            Kind::Taskyield => self.task_yield(),
            Kind::Do | Kind::Sections | Kind::Distribute | Kind::Simd => self.loop_construct(construct),
            Kind::Section => self.block(block),
            Kind::Single => self.single(construct),
            Kind::Workshare => self.workshare(construct),
            Kind::Scope => {
                self.with_private_copies(construct, |this, _| this.block(block));
                self.closing_barrier(construct);
            }
            Kind::ScanInput => self.with_private_copies(construct, |this, _| this.block(block)),
            Kind::Masked => {
                let filter = self.number(construct, Parameter::Filter).unwrap_or(Expr::ZERO);
                let is_chosen = self.thread_number().equals(filter);
                self.when(is_chosen, |this| this.block(block));
            }
            Kind::Critical(name) => self.critical(name, |this| this.block(block)),
            Kind::Ordered => self.ordered(|this| this.block(block)),
            Kind::Doacross => self.doacross(construct),
            &Kind::Atomic(access) => self.atomic_construct(construct, access),
            Kind::Barrier => self.team_barrier(),
            Kind::Flush => drop(self.runtime(abi::openmp::FENCE, [])),
            &Kind::Cancel(cancelled) => {
                let condition = self.truth(construct, Parameter::If).unwrap_or(Expr::bool(true));
                self.either(
                    condition,
                    |this| this.test_cancellation(cancelled, true),
                    |this| {
                        this.test_cancellation(cancelled, false);
                    },
                );
            }
            &Kind::CancellationPoint(cancelled) => self.test_cancellation(cancelled, false),
        }
    }

    fn number(&mut self, construct: &'a Construct, parameter: Parameter) -> Option<Expr> {
        construct.parameter(parameter).map(|value| self.scoped(|this| this.held_index(value)))
    }

    fn truth(&mut self, construct: &'a Construct, parameter: Parameter) -> Option<Expr> {
        construct.parameter(parameter).map(|value| self.scoped(|this| this.held(value)))
    }

    fn parallel(&mut self, construct: &'a Construct, binding: u8) {
        let is_active = self.truth(construct, Parameter::If).unwrap_or(Expr::bool(true));
        let threads = self.number(construct, Parameter::Threads).unwrap_or(Expr::ZERO);
        let threads = self.hold(is_active.select(threads, Expr::ONE));
        let copied: Vec<_> = construct.all(Parameter::CopyIn).filter_map(hir::Expr::base_variable).collect();
        let sources = (!copied.is_empty()).then(|| self.publish(&copied));
        let address = sources.iter().map(|sources| sources.address()).collect();
        let region = self.outline(construct, runtime::Shape::Team, address, |this, address| {
            if let Some(sources) = &sources {
                let is_worker = this.thread_number().differs(Expr::ZERO);
                this.when(is_worker, |this| this.copy_published(sources, address[0].clone()));
                this.barrier();
            }
            this.with_private_copies(construct, |this, _| {
                this.cancellable(construct, Cancelled::Parallel, |this| this.block(&construct.block));
            });
        });
        self.fork(&region, threads, int(binding.into()));
    }

    fn teams(&mut self, construct: &'a Construct) {
        let [teams, limit] =
            [Parameter::Teams, Parameter::ThreadLimit].map(|it| self.number(construct, it).unwrap_or(Expr::ZERO));
        let region = self.outline(construct, runtime::Shape::Team, Vec::new(), |this, _| {
            this.with_private_copies(construct, |this, _| this.block(&construct.block));
        });
        self.fork_teams(&region, teams, limit);
    }

    /// The region runs at once, on the host, with the original of each mapped variable.
    fn target(&mut self, construct: &'a Construct) {
        self.wait_for_dependences(construct);
        let region = self.outline(construct, runtime::Shape::Plain, Vec::new(), |this, _| {
            this.with_private_copies(construct, |this, _| this.block(&construct.block));
        });
        self.run_as_target(&region);
    }

    fn single(&mut self, construct: &'a Construct) {
        let run = |this: &mut Self| this.with_private_copies(construct, |this, _| this.block(&construct.block));
        let copied: Vec<_> = construct.all(Parameter::CopyPrivate).filter_map(hir::Expr::base_variable).collect();
        if copied.is_empty() {
            self.on_one_thread(run);
        } else {
            let sources = self.publish(&copied);
            let address = self.broadcast(sources.address(), run);
            self.when(address.clone().differs(sources.address()), |this| this.copy_published(&sources, address));
        }
        self.closing_barrier(construct);
    }

    fn closing_barrier(&mut self, construct: &Construct) {
        if construct.flags.contains(Flags::NO_WAIT) {
        } else if construct.flags.contains(Flags::CANCELLABLE) {
            self.barrier_after_cancellable();
        } else {
            self.team_barrier();
        }
    }

    /// A barrier, which is a cancellation point if the region can be cancelled.
    fn team_barrier(&mut self) {
        if self.function.openmp.exits.iter().any(|exit| exit.0 == Cancelled::Parallel) {
            let is_cancelled = self.cancellable_barrier();
            self.when(is_cancelled, |this| this.leave(Cancelled::Parallel));
        } else {
            self.barrier();
        }
    }

    /// Runs `build`, whose end is where a cancellation leads.
    fn cancellable(&mut self, construct: &Construct, kind: Cancelled, build: impl FnOnce(&mut Self)) {
        if !construct.flags.contains(Flags::CANCELLABLE) {
            return build(self);
        }
        let label = self.new_label();
        self.function.openmp.exits.push((kind, label, self.function.scopes.len()));
        self.scoped(build);
        self.function.openmp.exits.pop();
        self.emit(Stmt::Label(label));
    }

    fn test_cancellation(&mut self, kind: Cancelled, activates: bool) {
        let is_cancelled = self.cancellation(kind, activates);
        self.when(is_cancelled, |this| this.leave(kind));
    }

    fn leave(&mut self, kind: Cancelled) {
        if let Some(&(_, label, depth)) = self.function.openmp.exits.iter().rfind(|exit| exit.0 == kind) {
            self.unwind_to(depth);
            self.emit(Stmt::Goto(label));
        }
    }

    /// Other threads may write to the dummies of a procedure while it waits for them, in a directive or in a call.
    pub fn expose_dummies(&mut self, body: &hir::Body) {
        let mut may_wait = false;
        hir::visit::walk_block(&body.block, &mut |stmt| {
            may_wait |= match &stmt.kind {
                hir::StmtKind::OpenMp(construct) => construct.kind != Kind::Simd,
                hir::StmtKind::Call(call) => !self.program.procedures[call.interface].is_pure,
                _ => false,
            };
        });
        let body = &mut self.function.body;
        for parameter in body.parameters.iter_mut().filter(|_| may_wait) {
            if let Some(object) = parameter.object.filter(|&it| body.objects[it].origin != Origin::Local) {
                (parameter.promises.is_unaliased, parameter.promises.is_read_only) = (false, false);
                if body.objects[object].origin == Origin::Dummy {
                    body.objects[object].origin = Origin::Captured;
                }
            }
        }
    }
}
