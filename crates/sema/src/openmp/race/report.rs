//! The pairs of accesses that race, and what to say of each.

use hir::{Storage, VariableId};
use source::{Diagnostic, Span};

use super::location::Apart;
use super::{Access, Executor, Team, Walker};

impl Access {
    pub(super) fn conflicts_with(&self, other: &Access) -> bool {
        (self.is_write || other.is_write)
            && (self.location.variable, self.location.copy) == (other.location.variable, other.location.copy)
            && !self.context.locks.iter().any(|lock| other.context.locks.contains(lock))
    }

    fn verb(&self) -> &'static str {
        if self.is_write { "written" } else { "read" }
    }
}

impl Walker<'_> {
    fn name(&self, variable: VariableId) -> &str {
        &self.program.variables[variable].name
    }

    /// A static variable, with the reason why it is shared.
    fn describe_static(&self, variable: VariableId) -> String {
        let hir::Variable { name, storage, initial, .. } = &self.program.variables[variable];
        match storage {
            Storage::Saved if !initial.is_empty() => format!("`{name}`, whose initial value makes it saved"),
            Storage::Saved => format!("the saved variable `{name}`"),
            Storage::Module { .. } => format!("the module variable `{name}`"),
            _ => format!("the shared variable `{name}`"),
        }
    }

    /// `other` says who makes the first access.
    pub(super) fn race(&self, first: &Access, second: &Access, other: &str, help: String) -> Diagnostic {
        let (name, verbs) = (self.name(first.location.variable), [first, second].map(Access::verb));
        let message = format!("data race on `{name}`: it is {} here, and {} {other}", verbs[1], verbs[0]);
        let mut warning = Diagnostic::error(second.span, message).help(help);
        if first.span != second.span {
            warning = warning.secondary(first.span, format!("`{name}` is {} here", verbs[0]));
        }
        match second.call.or(first.call) {
            Some(call) => warning.secondary(call, "the threads get there by this call"),
            None => warning,
        }
    }

    /// The certain accesses to shared storage from `start` on, less repeats.
    fn shared_accesses(&self, start: usize, team: Team) -> Vec<&Access> {
        let mut shared: Vec<&Access> = Vec::new();
        for access in &self.accesses[start..] {
            let (context, is_certain) = (&access.context, access.context.doubts.len() == team.doubts);
            let is_repeat = |it: &&Access| {
                (&it.location, it.is_write, it.context.phase) == (&access.location, access.is_write, context.phase)
                    && (it.context.executor, &it.context.locks) == (context.executor, &context.locks)
            };
            let is_shared = access.location.copy <= team.last_shared && context.task == self.context.task;
            if is_certain && is_shared && !shared.iter().any(is_repeat) {
                shared.push(access);
            }
        }
        shared
    }

    /// One warning for each variable with a pair of accesses for which `test` gives one.
    fn find_races(
        &self,
        accesses: &[&Access],
        test: impl Fn(&Access, &Access) -> Option<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let (mut variables, mut warnings) = (Vec::new(), Vec::new());
        for (position, second) in accesses.iter().enumerate() {
            if !variables.contains(&second.location.variable) {
                let mut conflicts = accesses[..=position].iter().filter(|first| first.conflicts_with(second));
                let warning = conflicts.find_map(|first| test(first, second));
                variables.extend(warning.is_some().then_some(second.location.variable));
                warnings.extend(warning);
            }
        }
        warnings
    }

    /// The cure for a location that every thread or iteration writes.
    fn advice(&self, first: &Access, second: &Access, is_loop: bool) -> String {
        let (variable, write) = (first.location.variable, if second.is_write { second } else { first });
        let name = self.name(variable);
        match write.reduction {
            _ if write.call.is_some() && write.location.copy == 0 => {
                format!(
                    "all threads share {}: make it `threadprivate`, or use `critical`",
                    self.describe_static(variable)
                )
            }
            Some(operator) => format!("add `reduction({operator}:{name})`, or make the update `atomic`"),
            None if first.is_write && is_loop => {
                format!("add `private({name})`, or `lastprivate({name})` if it is used after the loop")
            }
            None if first.is_write => format!("add `private({name})`, or put the statement in `single`"),
            None => {
                format!("its value passes between threads: add `firstprivate({name})`, or use `ordered` or `critical`")
            }
        }
    }

    pub(super) fn check_loop(&mut self, start: usize, apart: &Apart, team: Team) {
        let first_own = apart.counters.start;
        let warnings = self.find_races(&self.shared_accesses(start, team), |first, second| {
            self.can_meet([&first.location, &second.location], first_own, Some(apart)).then(|| {
                let is_carried = first.location != second.location
                    && [first, second].iter().any(|it| it.location.varies_from(first_own));
                let help = match is_carried {
                    true => {
                        "the loop carries a dependence: use `ordered(n)` with `doacross`, or a smaller `safelen`".into()
                    }
                    false => self.advice(first, second, true),
                };
                self.race(first, second, "in another iteration", help)
            })
        });
        self.warnings.extend(warnings);
    }

    pub(super) fn check_team(&mut self, start: usize, first_own: usize, team: Team) {
        let warnings = self.find_races(&self.shared_accesses(start, team), |first, second| {
            let apart = match (first.context.executor, second.context.executor) {
                _ if first.context.phase != second.context.phase => return None,
                (Executor::All, Executor::All) => None,
                (one, other) if one == other => return None,
                (
                    Executor::Loop { first_counter: a, is_static: true },
                    Executor::Loop { first_counter: b, is_static: true },
                ) => Some(Apart { counters: a..a + 1, other: b, chunk: 1, safe_length: i128::MAX }),
                _ => None,
            };
            self.can_meet([&first.location, &second.location], first_own, apart.as_ref()).then(|| {
                if (first.context.executor, second.context.executor) == (Executor::All, Executor::All) {
                    return self.race(first, second, "by another thread", self.advice(first, second, false));
                }
                let help = match (first.context.executor, second.context.executor) {
                    (Executor::One(_), Executor::One(_)) => "put a `barrier` between them, or both in one `critical`",
                    _ => "put a `barrier` between them, or remove a `nowait`",
                };
                self.race(first, second, "by another thread, with no barrier between", help.into())
            })
        });
        self.warnings.extend(warnings);
    }

    pub(super) fn check_is_set(&mut self, variable: VariableId, span: Span) {
        let copy = self.copy_of(variable);
        let is_certain = |unset: &(usize, Span, usize)| unset.0 == copy && unset.2 == self.context.doubts.len();
        if let Some(position) = self.unset.iter().position(is_certain).filter(|_| self.calls.is_empty()) {
            let (_, clause, _) = self.unset.remove(position);
            let name = self.name(variable);
            let warning = Diagnostic::error(span, format!("the private copy of `{name}` is read before it is set"));
            let warning = warning.secondary(clause, "it is made private here");
            self.warnings.push(match self.never_set.contains(&variable) {
                // No clause would mend it: the program has the same fault without OpenMP.
                true => warning.into_warning(&source::lint::UNINITIALIZED),
                false => warning.help(format!("`firstprivate({name})` starts each copy with the original's value")),
            });
        }
    }

    /// A static variable that the procedure writes on every call, outside any construct that guards it.
    pub(super) fn unguarded_write(&self) -> Option<String> {
        let is_unguarded = |access: &&Access| {
            let (context, location) = (&access.context, &access.location);
            let is_fixed = location.path.iter().flatten().all(|term| term.as_constant().is_some());
            access.is_write
                && location.copy == 0
                && is_fixed
                && context.executor == Executor::All
                && context.locks.is_empty()
                && context.doubts.is_empty()
                && context.task == 0
        };
        self.accesses.iter().find(is_unguarded).map(|access| self.describe_static(access.location.variable))
    }

    /// A call of a procedure from another file, which writes `what`.
    pub(super) fn check_summary(&mut self, callee: &str, what: &str, span: Span) {
        let context = &self.context;
        let is_certain =
            self.team.is_some_and(|team| team.last_shared != usize::MAX && team.doubts == context.doubts.len());
        if is_certain && context.locks.is_empty() && context.task == 0 && !matches!(context.executor, Executor::One(_))
        {
            let warning =
                Diagnostic::error(span, format!("data race: several threads call `{callee}`, which writes {what}"));
            self.warnings.push(warning.help("make the variable `threadprivate`, or put the call in `critical`"));
        }
    }
}
