//! The calls of libgomp (`GOMP_`) and of libomp (`__kmpc_`). Ranges are half-open here, though libomp's are not.

use abi::entry::Effect;
use hir::openmp::{Cancelled, Dependence, Flags, Schedule};
use ir::{Argument, Expr, INDEX, Linkage, Place, Reach, Stmt, Ty};

use super::loops::{Nest, Range};
use super::outline::Region;
use crate::descriptor::field_of;
use crate::emit::{BYTE, INT, int};
use crate::{Lowerer, OpenMpRuntime};

/// The size of libomp's `kmp_task_t`, whose first word leads to a task's record.
const TASK_HEADER: i64 = 40;
const TASK_PRIORITY: u64 = 32;
const DEPENDENCE_SIZE: u64 = 24;
const LOCK_SIZE: u64 = 32;

/// Who calls an outlined function.
#[derive(Clone, Copy)]
pub enum Shape {
    Plain,
    Team,
    Task,
}

pub struct TaskClauses {
    pub is_deferred: Expr,
    pub is_final: Expr,
    pub priority: Option<Expr>,
    pub dependences: Vec<(Dependence, Expr)>,
    pub event: Option<Place>,
}

/// A loop whose ranges the runtime deals out.
pub struct Dispatch {
    /// The start and the end of the range, then room for what libomp adds.
    words: Place,
    /// libgomp's name for the schedule.
    schedule: String,
    is_doacross: bool,
}

impl Dispatch {
    fn word(&self, index: u64) -> Place {
        field_of(&self.words, 8 * index, INDEX)
    }
}

impl Lowerer<'_> {
    fn is_libgomp(&self) -> bool {
        self.options.openmp != Some(OpenMpRuntime::Libomp)
    }

    /// Any call may let another thread run, and may keep an address.
    fn call_openmp(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>, result: Option<Ty>) -> Expr {
        let callee = Expr::Function(self.declare(name, None));
        let arguments = arguments.into_iter().map(|value| Argument { may_escape: true, ..Argument::new(value) });
        let result = self.emit_call(callee, arguments.collect(), result, Reach::Anything);
        if ["wait", "barrier", "taskgroup"].iter().any(|part| name.contains(part)) {
            // A task that a callee made may have written to what that callee was passed.
            self.emit(Stmt::Transfer(Expr::NULL));
        }
        result
    }

    fn gomp(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>) {
        self.call_openmp(&format!("GOMP_{name}"), arguments, None);
    }

    fn gomp_test(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.call_openmp(&format!("GOMP_{name}"), arguments, Some(BYTE)).differs(Expr::Int(0, BYTE))
    }

    /// An `ident_t` with no source location.
    fn identity(&mut self) -> Expr {
        let mut bytes = [0; 24];
        bytes[4] = 2;
        Expr::Global(self.constant_bytes(&bytes, 8))
    }

    fn kmp_call(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>, result: Option<Ty>) -> Expr {
        let identity = self.identity();
        let thread = self.call_openmp("__kmpc_global_thread_num", [identity.clone()], Some(INT));
        self.call_openmp(&format!("__kmpc_{name}"), [identity, thread].into_iter().chain(arguments), result)
    }

    fn kmp(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>) {
        self.kmp_call(name, arguments, None);
    }

    fn kmp_test(&mut self, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.kmp_call(name, arguments, Some(INT)).differs(int(0))
    }

    /// A call with no arguments, by its name in libgomp and in libomp.
    fn signal(&mut self, gomp: &str, kmp: &str) {
        if self.is_libgomp() { self.gomp(gomp, []) } else { self.kmp(kmp, []) }
    }

    /// Words that the runtime may read and write.
    fn words(&mut self, count: u64, values: impl IntoIterator<Item = Expr>) -> Place {
        let place = self.slot(8 * count, 8);
        self.expose(place.object);
        for (index, value) in (0..).zip(values) {
            self.store(field_of(&place, 8 * index, self.type_of(&value)), value);
        }
        place
    }

    pub(super) fn inquire(&mut self, name: &str) -> Expr {
        let callee = Expr::Function(self.declare(name, Some(Effect::Arguments)));
        let answer = self.emit_call(callee, Vec::new(), Some(INT), Reach::Runtime);
        self.hold(self.convert(INDEX, answer))
    }

    pub(super) fn thread_number(&mut self) -> Expr {
        self.inquire("omp_get_thread_num")
    }

    pub(super) fn thread_count(&mut self) -> Expr {
        self.inquire("omp_get_num_threads")
    }

    /// The number of this team, and how many there are.
    pub(super) fn team_position(&mut self) -> [Expr; 2] {
        ["omp_get_team_num", "omp_get_num_teams"].map(|name| self.inquire(name))
    }

    /// Declares an outlined function's parameters. Returns the address of its record, and its result.
    pub(super) fn region_parameters(&mut self, shape: Shape) -> (Expr, Option<Expr>) {
        match shape {
            Shape::Team if !self.is_libgomp() => {
                let [_, _, record] = [Ty::Ptr; 3].map(|ty| self.plain_parameter(ty));
                (record, None)
            }
            Shape::Task if !self.is_libgomp() => {
                let [_, task] = [INT, Ty::Ptr].map(|ty| self.plain_parameter(ty));
                let record = field_of(&self.unknown_place(task), 0, Ty::Ptr).load();
                (self.hold(record), Some(int(0)))
            }
            _ => (self.plain_parameter(Ty::Ptr), None),
        }
    }

    fn kmp_fork(&mut self, name: &str, region: &Region) {
        let arguments = [self.identity(), int(1), Expr::Function(region.function), region.record.place.base.clone()];
        self.call_openmp(name, arguments, None);
    }

    /// No threads, and no binding, ask for the defaults.
    pub(super) fn fork(&mut self, region: &Region, threads: Expr, binding: Expr) {
        let threads = self.convert(INT, threads);
        if self.is_libgomp() {
            return self.gomp(
                "parallel",
                [Expr::Function(region.function), region.record.place.base.clone(), threads, binding],
            );
        }
        self.when(threads.clone().differs(int(0)), |this| this.kmp("push_num_threads", [threads]));
        self.when(binding.clone().differs(int(0)), |this| this.kmp("push_proc_bind", [binding]));
        self.kmp_fork("__kmpc_fork_call", region);
    }

    pub(super) fn fork_teams(&mut self, region: &Region, teams: Expr, limit: Expr) {
        let [teams, limit] = [teams, limit].map(|count| self.convert(INT, count));
        if self.is_libgomp() {
            return self.gomp(
                "teams_reg",
                [Expr::Function(region.function), region.record.place.base.clone(), teams, limit, int(0)],
            );
        }
        self.kmp("push_num_teams", [teams, limit]);
        self.kmp_fork("__kmpc_fork_teams", region);
    }

    /// libgomp gives the region an initial thread of its own, and passes it the list of mapped addresses unread.
    pub(super) fn run_as_target(&mut self, region: &Region) {
        const HOST: i128 = -2;
        let (function, record) = (Expr::Function(region.function), region.record.place.base.clone());
        if self.is_libgomp() {
            let no_arguments = self.words(1, [Expr::NULL]).base;
            let arguments =
                [int(HOST), function, Expr::ZERO, record, Expr::NULL, Expr::NULL, int(0), Expr::NULL, no_arguments];
            self.gomp("target_ext", arguments);
        } else {
            self.emit_call(function, vec![Argument::new(record)], None, Reach::Anything);
        }
    }

    /// Storage from an OpenMP allocator, until the end of the current scope.
    pub(super) fn allocate_with(&mut self, allocator: Expr, bytes: Expr) -> Place {
        let bytes = self.hold(bytes.max(Expr::ONE));
        let address = self.call_openmp("omp_alloc", [bytes.clone(), allocator.clone()], Some(Ty::Ptr));
        self.require_memory(&address, bytes);
        let place = self.fresh_place(address.clone());
        self.defer(move |this| {
            this.emit(Stmt::Transfer(address.clone()));
            this.call_openmp("omp_free", [address.clone(), allocator.clone()], None);
        });
        place
    }

    pub(super) fn barrier(&mut self) {
        self.signal("barrier", "barrier");
    }

    /// Returns whether the region has been cancelled.
    pub(super) fn cancellable_barrier(&mut self) -> Expr {
        if self.is_libgomp() { self.gomp_test("barrier_cancel", []) } else { self.kmp_test("cancel_barrier", []) }
    }

    /// libomp forgets that a loop was cancelled only at this kind of barrier, whose result does not say what was.
    pub(super) fn barrier_after_cancellable(&mut self) {
        if self.is_libgomp() { self.team_barrier() } else { drop(self.cancellable_barrier()) }
    }

    /// Returns whether the construct has been cancelled, by this call or by another.
    pub(super) fn cancellation(&mut self, kind: Cancelled, activates: bool) -> Expr {
        let position = kind as i128;
        if self.is_libgomp() {
            return self.gomp_test("cancel", [int(1 << position), Expr::bool(activates)]);
        }
        let is_cancelled = self.kmp_test(if activates { "cancel" } else { "cancellationpoint" }, [int(position + 1)]);
        if kind == Cancelled::Parallel {
            self.when(is_cancelled.clone(), |this| drop(this.cancellable_barrier()));
        }
        is_cancelled
    }

    pub(super) fn critical(&mut self, name: &str, build: impl FnOnce(&mut Self)) {
        let (symbol, size) = match self.is_libgomp() {
            true => (format!(".gomp_critical_user_{name}"), 8),
            false => (format!(".gomp_critical_user_{name}.var"), LOCK_SIZE),
        };
        let mark = |this: &mut Self, gomp: &str, kmp: &str| {
            if this.is_libgomp() && name.is_empty() {
                return this.gomp(&format!("critical_{gomp}"), []);
            }
            let lock = [Expr::Global(this.global(&symbol, Linkage::Common, size, 8).0)];
            if this.is_libgomp() { this.gomp(&format!("critical_name_{gomp}"), lock) } else { this.kmp(kmp, lock) }
        };
        mark(self, "start", "critical");
        self.scoped(build);
        mark(self, "end", "end_critical");
    }

    /// Runs `build` under the lock of reductions and of wide atomics.
    pub(super) fn exclusively(&mut self, build: impl FnOnce(&mut Self)) {
        if !self.is_libgomp() {
            return self.critical(".atomic", build);
        }
        self.gomp("atomic_start", []);
        self.scoped(build);
        self.gomp("atomic_end", []);
    }

    pub(super) fn ordered(&mut self, build: impl FnOnce(&mut Self)) {
        self.signal("ordered_start", "ordered");
        self.scoped(build);
        self.signal("ordered_end", "end_ordered");
    }

    pub(super) fn on_one_thread(&mut self, build: impl FnOnce(&mut Self)) {
        let is_chosen =
            if self.is_libgomp() { self.gomp_test("single_start", []) } else { self.kmp_test("single", []) };
        self.when(is_chosen, |this| {
            this.scoped(build);
            if !this.is_libgomp() {
                this.kmp("end_single", []);
            }
        });
    }

    /// Runs `build` on one thread, and then gives every thread that one's `address`.
    pub(super) fn broadcast(&mut self, address: Expr, build: impl FnOnce(&mut Self)) -> Expr {
        if self.is_libgomp() {
            let received = self.call_openmp("GOMP_single_copy_start", [], Some(Ty::Ptr));
            let is_chosen = self.hold(received.clone().equals(Expr::NULL));
            self.when(is_chosen.clone(), |this| {
                this.scoped(build);
                this.gomp("single_copy_end", [address.clone()]);
            });
            return self.hold(is_chosen.select(address, received));
        }
        let (word, is_chosen) = (self.words(1, [address]), self.cell(int(0)));
        self.on_one_thread(|this| {
            this.scoped(build);
            this.store(is_chosen.clone(), int(1));
        });
        let copy = self.declare(&format!("copy_address.{}", self.module.functions.len()), None);
        self.define_function(copy, Linkage::Private, |this| {
            let [target, source] =
                [Ty::Ptr; 2].map(|ty| this.plain_parameter(ty)).map(|address| this.unknown_place(address));
            this.copy_bytes(target, source, Expr::size(8));
            None
        });
        self.kmp("copyprivate", [Expr::size(8), word.base.clone(), Expr::Function(copy), is_chosen.load()]);
        self.hold(field_of(&word, 0, Ty::Ptr).load())
    }

    /// Returns whether this thread has a first range.
    pub(super) fn start_loop(
        &mut self,
        schedule: Schedule,
        flags: Flags,
        [start, end]: Range,
        chunk: Option<Expr>,
        doacross: Option<&Nest>,
    ) -> (Dispatch, Expr) {
        const ORDERED: i128 = 32;
        const MONOTONIC: i128 = 1 << 29;
        let (name, number) = match schedule {
            Schedule::Static => ("static", if chunk.is_some() { 33 } else { 34 }),
            Schedule::Dynamic => ("dynamic", 35),
            Schedule::Guided => ("guided", 36),
            Schedule::Runtime => ("runtime", 37),
        };
        let is_ordered = flags.contains(Flags::ORDERED);
        let chunk = chunk.unwrap_or(Expr::index((schedule != Schedule::Static).into()));
        let name = format!("{}{name}", if is_ordered { "ordered_" } else { "" });
        let dispatch = Dispatch { words: self.words(4, []), schedule: name, is_doacross: doacross.is_some() };
        if !self.is_libgomp() {
            if let Some(nest) = doacross {
                let dimensions =
                    self.words(6, nest.dimensions().into_iter().flat_map(|it| [Expr::ZERO, it - Expr::ONE, Expr::ONE]));
                self.kmp("doacross_init", [int(2), dimensions.base]);
            }
            let kind = int(number + MONOTONIC + if is_ordered { ORDERED } else { 0 });
            self.kmp("dispatch_init_8", [kind, start, end - Expr::ONE, Expr::ONE, chunk]);
            let has_range = self.next_range(&dispatch);
            return (dispatch, has_range);
        }
        let mut arguments = match doacross {
            Some(nest) => vec![int(2), self.words(2, nest.dimensions()).base],
            None => vec![start, end, Expr::ONE],
        };
        arguments.extend((schedule != Schedule::Runtime).then_some(chunk));
        arguments.extend([0, 1].map(|index| dispatch.word(index).address()));
        let name = format!("loop_{}{}_start", if doacross.is_some() { "doacross_" } else { "" }, dispatch.schedule);
        let has_range = self.gomp_test(&name, arguments);
        (dispatch, has_range)
    }

    pub(super) fn next_range(&mut self, dispatch: &Dispatch) -> Expr {
        let [start, end, is_last, step] = [0, 1, 2, 3].map(|index| dispatch.word(index).address());
        match self.is_libgomp() {
            true => self.gomp_test(&format!("loop_{}_next", dispatch.schedule), [start, end]),
            false => self.kmp_test("dispatch_next_8", [is_last, start, end, step]),
        }
    }

    pub(super) fn dispatched_range(&mut self, dispatch: &Dispatch) -> Range {
        let end = dispatch.word(1).load() + Expr::index((!self.is_libgomp()).into());
        [self.hold(dispatch.word(0).load()), self.hold(end)]
    }

    /// libomp reuses a loop's state only after every thread has been told that no range is left.
    pub(super) fn abandon_loop(&mut self, dispatch: &Dispatch, done: ir::LabelId) {
        if !self.is_libgomp() {
            let drain = self.nested(|this| {
                let has_range = this.next_range(dispatch);
                this.when(!has_range, |this| this.emit(Stmt::Goto(done)));
            });
            self.emit(Stmt::Forever(drain));
        }
    }

    pub(super) fn end_ordered_iteration(&mut self) {
        if !self.is_libgomp() {
            self.kmp("dispatch_fini_8", []);
        }
    }

    pub(super) fn end_loop(&mut self, dispatch: &Dispatch) {
        if self.is_libgomp() {
            self.gomp("loop_end_nowait", []);
        } else if dispatch.is_doacross {
            self.kmp("doacross_fini", []);
        }
    }

    /// Says that an iteration is complete, or waits until it is.
    pub(super) fn doacross_signal(&mut self, iteration: [Expr; 2], is_complete: bool) {
        let name = if is_complete { "doacross_post" } else { "doacross_wait" };
        if self.is_libgomp() && !is_complete {
            return self.gomp(name, iteration);
        }
        let vector = [self.words(2, iteration).base];
        if self.is_libgomp() { self.gomp(name, vector) } else { self.kmp(name, vector) }
    }

    fn dependence_list(&mut self, mut dependences: Vec<(Dependence, Expr)>) -> Expr {
        let total = dependences.len() as u64;
        if total == 0 {
            return Expr::NULL;
        }
        if !self.is_libgomp() {
            let flags = |dependence| match dependence {
                Dependence::In => 1,
                Dependence::Out => 3,
                Dependence::Exclusive => 4,
            };
            let words = dependences.into_iter().flat_map(|(it, address)| [address, Expr::ONE, Expr::index(flags(it))]);
            return self.words(total * DEPENDENCE_SIZE / 8, words).base;
        }
        let order = [Dependence::Out, Dependence::Exclusive, Dependence::In];
        dependences.sort_by_key(|(dependence, _)| order.iter().position(|it| it == dependence));
        let counts = order.map(|kind| Expr::size(dependences.iter().filter(|it| it.0 == kind).count() as u64));
        let header = [Expr::ZERO, Expr::size(total)].into_iter().chain(counts);
        self.words(5 + total, header.chain(dependences.into_iter().map(|(_, address)| address))).base
    }

    pub(super) fn spawn(&mut self, region: &Region, clauses: &TaskClauses) {
        let list = self.dependence_list(clauses.dependences.clone());
        let priority = self.convert(INT, clauses.priority.clone().unwrap_or(Expr::ZERO));
        let flags = clauses.is_final.clone().select(int(2), int(0));
        let flag = |is_set: bool, bit| int(if is_set { bit } else { 0 });
        let (has_priority, has_event) = (clauses.priority.is_some(), clauses.event.is_some());
        if !self.is_libgomp() {
            let flags = flags.or(int(1)).or(flag(has_priority, 0x20)).or(flag(has_event, 0x40));
            return self.kmp_spawn(region, clauses, [flags, priority, list]);
        }
        let flags = flags.or(flag(list != Expr::NULL, 8)).or(flag(has_priority, 16)).or(flag(has_event, 0x2000));
        let event = clauses.event.clone().map_or(Expr::NULL, Place::address);
        let (record, size) = (region.record.place.base.clone(), Expr::size(region.record.size));
        let head =
            [Expr::Function(region.function), record, Expr::NULL, size, Expr::size(16), clauses.is_deferred.clone()];
        self.gomp("task", head.into_iter().chain([flags, list, priority, event]));
    }

    fn kmp_spawn(&mut self, region: &Region, clauses: &TaskClauses, [flags, priority, list]: [Expr; 3]) {
        // The record follows the header, which is padded so that the record can hold any number.
        let (function, size) = (Expr::Function(region.function), Expr::size(region.record.size));
        let header = Expr::index(TASK_HEADER + 8);
        let task = self.kmp_call("omp_task_alloc", [flags, header, size.clone(), function.clone()], Some(Ty::Ptr));
        let header = self.unknown_place(task.clone());
        let record = self.hold(field_of(&header, 0, Ty::Ptr).load());
        let record = self.unknown_place(record);
        self.copy_bytes(record.clone(), region.record.place.clone(), size);
        self.store(field_of(&header, TASK_PRIORITY, INT), priority);
        if let Some(event) = clauses.event.clone() {
            let handle = self.kmp_call("task_allow_completion_event", [task.clone()], Some(INDEX));
            [event, field_of(&record, 0, INDEX)].into_iter().for_each(|place| self.store(place, handle.clone()));
        }
        let dependences = [int(clauses.dependences.len() as i128), list, int(0), Expr::NULL];
        let defer = |this: &mut Self| match clauses.dependences.is_empty() {
            true => this.kmp("omp_task", [task.clone()]),
            false => this.kmp("omp_task_with_deps", [task.clone()].into_iter().chain(dependences.clone())),
        };
        self.either(clauses.is_deferred.clone(), defer, |this| {
            if !clauses.dependences.is_empty() {
                this.kmp("omp_wait_deps", dependences.clone());
            }
            this.kmp("omp_task_begin_if0", [task.clone()]);
            this.emit_call(function, [int(0), task.clone()].map(Argument::new).into(), Some(INT), Reach::Anything);
            this.kmp("omp_task_complete_if0", [task.clone()]);
        });
    }

    pub(super) fn task_wait(&mut self) {
        self.signal("taskwait", "omp_taskwait");
    }

    pub(super) fn task_wait_for(&mut self, dependences: Vec<(Dependence, Expr)>) {
        let (count, list) = (int(dependences.len() as i128), self.dependence_list(dependences));
        match self.is_libgomp() {
            true => self.gomp("taskwait_depend", [list]),
            false => self.kmp("omp_wait_deps", [count, list, int(0), Expr::NULL]),
        }
    }

    pub(super) fn task_yield(&mut self) {
        if self.is_libgomp() { self.gomp("taskyield", []) } else { self.kmp("omp_taskyield", [int(0)]) }
    }

    pub(super) fn in_task_group(&mut self, build: impl FnOnce(&mut Self)) {
        self.signal("taskgroup_start", "taskgroup");
        self.scoped(build);
        self.signal("taskgroup_end", "end_taskgroup");
    }
}
