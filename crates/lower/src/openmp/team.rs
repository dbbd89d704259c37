//! The functions of an [`ir::Team`], through which the optimiser runs its own loops on threads.

use abi::openmp::{ENVIRONMENT_CLOSE, ENVIRONMENT_OPEN, ENVIRONMENT_RUN, ENVIRONMENT_SIZE};
use hir::openmp::{Construct, Kind, Schedule};
use ir::{Expr, FunctionId, INDEX, Linkage, Ty};

use super::loops::{Nest, ceiling};
use super::outline::Region;
use super::runtime::Shape;
use crate::Lowerer;
use crate::emit::int;

/// How many chunks a thread gets, on average, under a schedule that is not static.
const CHUNKS: i64 = 16;
/// A chunk of at least this many iterations is a multiple of it, which leaves none over after unrolling.
const GRAIN: i64 = 8;

impl Lowerer<'_> {
    pub fn define_team(&mut self) {
        let Some(threads) = self.options.loop_threads else { return };
        self.span = source::Span::default();
        let size = self.private_function("team.size", |this| {
            let wanted = if threads == 0 { this.inquire("omp_get_max_threads") } else { Expr::size(threads.into()) };
            Some(this.inquire("omp_in_parallel").equals(Expr::ZERO).select(wanted, Expr::ONE))
        });
        let share = [Schedule::Static, Schedule::Dynamic, Schedule::Guided].map(|schedule| self.sharer(schedule));
        self.module.team = Some(ir::Team { size, share });
    }

    fn private_function(&mut self, name: &str, build: impl FnOnce(&mut Self) -> Option<Expr>) -> FunctionId {
        let function = self.declare(name, None);
        self.define_function(function, Linkage::Private, build);
        function
    }

    fn sharer(&mut self, schedule: Schedule) -> FunctionId {
        self.private_function(&format!("team.share.{schedule:?}"), |this| {
            let [kernel, context, count, threads] = [Ty::Ptr, Ty::Ptr, INDEX, INDEX].map(|ty| this.plain_parameter(ty));
            let environment = this.slot(ENVIRONMENT_SIZE, 8);
            this.expose(environment.object);
            this.runtime(ENVIRONMENT_OPEN, [environment.clone().address()]);
            let record = this.fill_record(vec![environment.base.clone(), kernel, context, count]);
            let function = this.private_function(&format!("team.member.{schedule:?}"), |this| {
                let (address, result) = this.region_parameters(Shape::Team);
                let place = this.unknown_place(address);
                let values: Vec<_> = this.read_record(&record, &place).collect();
                this.take_part(schedule, &values[..3], values[3].clone());
                result
            });
            this.fork(&Region { function, record }, threads, int(0));
            this.runtime(ENVIRONMENT_CLOSE, [environment.address()]);
            None
        })
    }

    /// `job` is the floating-point environment, the kernel and its context.
    fn take_part(&mut self, schedule: Schedule, job: &[Expr], count: Expr) {
        let chunk = (schedule != Schedule::Static).then(|| {
            let size = ceiling(count.clone(), self.thread_count() * Expr::index(CHUNKS));
            let size = self.hold(size);
            let rounded = size.clone().divide(Expr::index(GRAIN)) * Expr::index(GRAIN);
            self.hold(size.clone().less(Expr::index(GRAIN)).select(size, rounded))
        });
        let construct = Construct { schedule, ..Construct::new(Kind::Do, Vec::new()) };
        let (nest, thread) = (Nest { ranges: Vec::new(), collapsed: 0 }, self.thread_number());
        self.share_among_threads(&construct, &nest, [Expr::ZERO, count], chunk, |this, [start, end]| {
            this.when(start.clone().less(end.clone()), |this| {
                this.runtime(ENVIRONMENT_RUN, job.iter().cloned().chain([start, end, thread]));
            });
        });
    }
}
