//! Which clauses a directive takes, which of its layers each applies to, and what each says.

use hir::openmp::{Attribute, Dependence, Flags, Kind, Parameter, Schedule};
use hir::{Attributes, Expr};
use source::Diagnostic;
use syntax::ast;
use syntax::ast::openmp::{Clause, Directive, Leaf};

use super::{Frame, Layer, keyword};
use crate::checker::{Checked, Checker};

fn takes(leaf: Leaf, clause: &str) -> bool {
    let clauses = match leaf {
        Leaf::Parallel => "if num_threads default private firstprivate shared copyin reduction proc_bind",
        Leaf::Teams => "if num_teams thread_limit default private firstprivate shared reduction",
        Leaf::Target => {
            "if device thread_limit private firstprivate in_reduction map is_device_ptr has_device_addr defaultmap \
             nowait depend uses_allocators"
        }
        Leaf::TargetData => "if device map use_device_ptr use_device_addr",
        Leaf::TargetEnterData | Leaf::TargetExitData => "if device map depend nowait",
        Leaf::TargetUpdate => "if device to from depend nowait",
        Leaf::Task => {
            "if final untied default mergeable private firstprivate shared in_reduction depend priority affinity detach"
        }
        Leaf::Taskloop => {
            "if shared private firstprivate lastprivate reduction in_reduction default grainsize num_tasks collapse \
             final priority untied mergeable nogroup"
        }
        Leaf::Taskgroup => "task_reduction",
        Leaf::Masked => "filter",
        Leaf::Critical => "hint",
        Leaf::Ordered => "threads simd depend doacross",
        Leaf::Atomic => "read write update capture compare weak fail hint seq_cst acq_rel acquire release relaxed",
        Leaf::Do => "private firstprivate lastprivate linear reduction schedule collapse ordered nowait order",
        Leaf::Simd => "if safelen simdlen linear aligned nontemporal private lastprivate reduction collapse order",
        Leaf::Loop => "bind collapse order private lastprivate reduction",
        Leaf::Distribute => "private firstprivate lastprivate collapse dist_schedule order",
        Leaf::Sections => "private firstprivate lastprivate reduction nowait",
        Leaf::Single => "private firstprivate copyprivate nowait",
        Leaf::Workshare => "nowait",
        Leaf::Scope => "private firstprivate reduction nowait",
        Leaf::Scan => "inclusive exclusive",
        Leaf::Flush => "seq_cst acq_rel acquire release",
        Leaf::Taskwait => "depend nowait",
        Leaf::Cancel => "parallel do sections taskgroup if",
        Leaf::CancellationPoint => "parallel do sections taskgroup",
        Leaf::DeclareSimd => "simdlen linear aligned uniform inbranch notinbranch",
        Leaf::DeclareTarget => "to enter link device_type",
        Leaf::Requires => {
            "unified_address unified_shared_memory dynamic_allocators reverse_offload atomic_default_mem_order"
        }
        Leaf::Section | Leaf::Barrier | Leaf::Taskyield | Leaf::Nothing => "",
        Leaf::Threadprivate | Leaf::DeclareReduction => "",
    };
    clauses.split(' ').any(|name| name == clause || name == "private" && clause == "allocate")
}

/// The words that a clause may hold. Those of a reduction are checked with its type.
fn words_of(clause: &str) -> Option<&'static str> {
    Some(match clause {
        "reduction" | "in_reduction" | "task_reduction" => return None,
        "default" => "shared private firstprivate none",
        "proc_bind" => "primary master close spread",
        "bind" => "teams parallel thread",
        "order" => "concurrent reproducible unconstrained",
        "defaultmap" => {
            "alloc to from tofrom firstprivate none default present scalar aggregate allocatable pointer all"
        }
        "device_type" => "host nohost any",
        "atomic_default_mem_order" | "fail" => "seq_cst acq_rel acquire relaxed",
        "schedule" => "static dynamic guided auto runtime monotonic nonmonotonic simd",
        "dist_schedule" => "static",
        "lastprivate" => "conditional",
        "if" => "parallel teams target data enter exit update task taskloop simd cancel",
        "grainsize" | "num_tasks" => "strict",
        "depend" => "in out inout mutexinoutset inoutset source sink",
        "doacross" => "source sink",
        "map" => "to from tofrom alloc release delete always close present",
        "device" => "device_num ancestor",
        "to" | "from" => "present",
        _ => "",
    })
}

const REPEATABLE: &str = "private firstprivate lastprivate shared copyin copyprivate reduction in_reduction \
    task_reduction linear aligned nontemporal uniform depend doacross affinity map defaultmap to from enter link if \
    is_device_ptr has_device_addr use_device_ptr use_device_addr allocate uses_allocators";

#[rustfmt::skip]
const EXCLUSIVE: &[(&str, &str)] = &[
    ("nowait", "copyprivate"), ("grainsize", "num_tasks"), ("nogroup", "reduction"), ("read", "release"),
    ("write", "acquire"), ("read", "write"), ("read", "update"), ("write", "update"), ("read", "capture"),
    ("write", "capture"), ("inbranch", "notinbranch"), ("inclusive", "exclusive"), ("detach", "mergeable"),
];

impl<'a> Checker<'a> {
    /// The checks that need no names.
    pub(super) fn check_clauses(&mut self, directive: &'a Directive) -> Checked<()> {
        self.each(directive.clauses.iter().enumerate(), |this, (position, clause)| {
            let (name, span) = (&*clause.name.name, clause.name.span);
            let is_allowed = directive.leaves.iter().any(|&leaf| takes(leaf, name));
            if !is_allowed || name == "nowait" && directive.leaves[0] == Leaf::Parallel {
                let leaves: Vec<_> = directive.leaves.iter().map(|leaf| leaf.spelling()).collect();
                bail!(this, span, "`{}` does not take the clause `{name}`", leaves.join(" "));
            }
            for earlier in &directive.clauses[..position] {
                let other = &*earlier.name.name;
                let message = if other == name && REPEATABLE.split(' ').all(|it| it != name) {
                    format!("`{name}` is given twice")
                } else if EXCLUSIVE.contains(&(name, other)) || EXCLUSIVE.contains(&(other, name)) {
                    format!("`{name}` cannot go with `{other}`")
                } else {
                    continue;
                };
                return Err(this.report(Diagnostic::error(span, message).secondary(earlier.name.span, "the other one")));
            }
            let is_foreign =
                |word: &&ast::Ident| words_of(name).is_some_and(|it| it.split(' ').all(|it| word.name != it));
            if let Some(word) = clause.words.iter().find(is_foreign) {
                bail!(this, word.span, "`{}` has no meaning in `{name}`, or is not implemented", word.name);
            }
            Ok(())
        })?;
        self.check_clause_pairs(directive)
    }

    fn check_clause_pairs(&mut self, directive: &'a Directive) -> Checked<()> {
        let both = |first, second| directive.clause(first).zip(directive.clause(second));
        if let Some((_, ordered)) = both("schedule", "ordered").filter(|(schedule, _)| schedule.has("nonmonotonic")) {
            bail!(self, ordered.name.span, "an ordered loop cannot have a nonmonotonic schedule");
        }
        if let Some((_, ordered)) = both("linear", "ordered").filter(|(_, ordered)| !ordered.list.items.is_empty()) {
            bail!(self, ordered.name.span, "`ordered` with a number cannot go with `linear`");
        }
        for (lesser, greater) in [("simdlen", "safelen"), ("collapse", "ordered")] {
            if let Some((low, high)) = both(lesser, greater).filter(|(_, high)| !high.list.items.is_empty())
                && self.positive_constant(low)? > self.positive_constant(high)?
            {
                bail!(self, low.name.span, "`{lesser}` cannot be more than `{greater}`");
            }
        }
        if directive.leaves == [Leaf::Critical]
            && directive.list.items.is_empty()
            && let Some(hint) = directive.clause("hint")
            && self.clause_constant(hint)? != 0
        {
            bail!(self, hint.name.span, "a `critical` construct with a hint needs a name");
        }
        Ok(())
    }

    fn only_item(&mut self, clause: &'a Clause) -> Checked<&'a ast::Expr> {
        match &clause.list.items[..] {
            [item] if clause.list.commons.is_empty() => Ok(item),
            _ => bail!(self, clause.name.span, "`{}` takes one expression", clause.name.name),
        }
    }

    fn clause_constant(&mut self, clause: &'a Clause) -> Checked<i128> {
        let item = self.only_item(clause)?;
        self.constant_integer(item)
    }

    pub(super) fn positive_constant(&mut self, clause: &'a Clause) -> Checked<usize> {
        match usize::try_from(self.clause_constant(clause)?) {
            Ok(value @ 1..) => Ok(value),
            _ => bail!(self, clause.name.span, "`{}` needs a positive number", clause.name.name),
        }
    }

    fn add_parameter(&mut self, frame: &mut Frame, parameter: Parameter, clause: &'a Clause) -> Checked<()> {
        let item = self.only_item(clause)?;
        let is_condition = matches!(parameter, Parameter::If | Parameter::Final);
        let value = if is_condition { self.condition(item) } else { self.scalar_integer(item) }?;
        let least = i128::from(!matches!(parameter, Parameter::Filter | Parameter::Priority));
        if value.as_integer().is_some_and(|value| value < least) {
            bail!(self, item.span, "`{}` cannot be less than {least}", clause.name.name);
        }
        frame.construct.parameters.push((parameter, value));
        Ok(())
    }

    /// Adds what a clause says about the layer with this index (OpenMP 5.2, 17.2).
    pub(super) fn apply_clause(
        &mut self,
        frame: &mut Frame,
        clause: &'a Clause,
        layers: &[Layer],
        index: usize,
    ) -> Checked<()> {
        let name = &*clause.name.name;
        let is_taken = |layer: &Layer| layer.iter().any(|&leaf| takes(leaf, name));
        let attribute = match name {
            "private" => Attribute::Private,
            "firstprivate" => Attribute::FirstPrivate,
            "lastprivate" => Attribute::LastPrivate,
            "linear" => Attribute::Linear,
            "reduction" | "in_reduction" | "task_reduction" => Attribute::Reduction,
            _ if is_taken(&layers[index]) => return self.apply_own_clause(frame, clause),
            _ => return Ok(()),
        };
        let innermost = layers.iter().rposition(is_taken).expect("the directive takes the clause");
        if index == innermost || name == "reduction" && frame.leaf == Leaf::Teams {
            self.privatize(frame, clause, attribute)
        } else if index < innermost && attribute != Attribute::Private {
            self.share(frame, clause, "it is in a clause of an inner part of the directive")
        } else {
            Ok(())
        }
    }

    fn apply_own_clause(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let construct = &mut frame.construct;
        match &*clause.name.name {
            "if" if clause.words.first().is_some_and(|word| !frame.leaf.spelling().starts_with(&*word.name)) => {}
            "if" if frame.leaf.is_loop() && frame.leaf != Leaf::Taskloop => {
                let item = self.only_item(clause)?;
                self.condition(item)?;
            }
            "if" => self.add_parameter(frame, Parameter::If, clause)?,
            "final" => self.add_parameter(frame, Parameter::Final, clause)?,
            "num_threads" => self.add_parameter(frame, Parameter::Threads, clause)?,
            "num_teams" => self.add_parameter(frame, Parameter::Teams, clause)?,
            "thread_limit" => self.add_parameter(frame, Parameter::ThreadLimit, clause)?,
            "priority" => self.add_parameter(frame, Parameter::Priority, clause)?,
            "filter" => self.add_parameter(frame, Parameter::Filter, clause)?,
            "num_tasks" => self.add_parameter(frame, Parameter::Tasks, clause)?,
            "grainsize" => {
                construct.flags.set(Flags::STRICT, clause.has("strict"));
                self.add_parameter(frame, Parameter::Grainsize, clause)?;
            }
            "safelen" => {
                self.positive_constant(clause)?;
                self.add_parameter(frame, Parameter::SafeLength, clause)?;
            }
            "simdlen" => drop(self.positive_constant(clause)?),
            "hint" => drop(self.clause_constant(clause)?),
            "device" => {
                let item = self.only_item(clause)?;
                self.scalar_integer(item)?;
            }
            "nowait" => construct.flags |= Flags::NO_WAIT,
            "nogroup" => construct.flags |= Flags::NO_GROUP,
            "inclusive" => {
                construct.flags |= Flags::INCLUSIVE;
                self.clause_items(clause)?;
            }
            "default" => frame.default = Some(keyword(clause).into()),
            "proc_bind" => {
                construct.kind = Kind::Parallel(match keyword(clause) {
                    "close" => 3,
                    "spread" => 4,
                    _ => 2,
                });
            }
            "collapse" => {
                construct.collapsed = self.positive_constant(clause)?;
                frame.depth = frame.depth.max(construct.collapsed);
            }
            "ordered" if clause.list.items.is_empty() => construct.flags |= Flags::ORDERED,
            "ordered" => {
                construct.flags |= Flags::DOACROSS;
                frame.depth = frame.depth.max(self.positive_constant(clause)?);
            }
            "schedule" => self.schedule(frame, clause)?,
            "dist_schedule" if clause.list.items.is_empty() => {}
            "dist_schedule" => self.add_parameter(frame, Parameter::TeamChunk, clause)?,
            "depend" | "doacross" if frame.leaf == Leaf::Ordered => self.doacross(frame, clause)?,
            "depend" => self.depend(frame, clause)?,
            "detach" => {
                let item = self.only_item(clause)?;
                let event = self.definable(item)?;
                let event =
                    self.expect(event, "an event handle", |it| it.ty == hir::Type::Integer(8) && it.rank() == 0)?;
                frame.construct.parameters.push((Parameter::Event, event));
            }
            "shared" => self.privatize(frame, clause, Attribute::Shared)?,
            "copyin" | "copyprivate" => self.broadcast(frame, clause)?,
            "allocate" => self.allocator(frame, clause)?,
            "map" => self.map(frame, clause)?,
            "is_device_ptr" | "has_device_addr" => self.share(frame, clause, "it is already on the device")?,
            "aligned" => frame.construct.parameters.extend(self.alignments(clause)?),
            _ => drop(self.clause_items(clause)?),
        }
        Ok(())
    }

    /// What an `aligned` clause promises of variables that are sure to have an address (OpenMP 5.2, 5.11).
    fn alignments(&mut self, clause: &'a Clause) -> Checked<Vec<(Parameter, Expr)>> {
        let bytes = clause.step.as_ref().map(|alignment| self.constant_integer(alignment)).transpose()?;
        if let Some(alignment) = clause.step.as_ref().filter(|_| bytes < Some(1)) {
            bail!(self, alignment.span, "an alignment must be positive");
        }
        let mut promises = Vec::new();
        for item in self.clause_items(clause)? {
            let hir::ExprKind::Variable(variable) = item.kind else {
                bail!(self, item.span, "only a whole variable can stand in `aligned`")
            };
            let object = self.object(variable);
            let is_data = item.rank() > 0 || object.is_indirect();
            let builtin = item.ty.derived().and_then(|ty| self.program.types[ty].builtin);
            let is_address = !is_data && builtin == Some(hir::Builtin::CPointer);
            let is_cray_pointer = item.ty == hir::Type::Integer(8);
            if !is_data && !is_address && !is_cray_pointer {
                bail!(self, item.span, "`aligned` needs an array, a pointer, an allocatable or a `c_ptr`");
            }
            let bytes = bytes.and_then(|bytes| u32::try_from(bytes).ok()).filter(|bytes| bytes.is_power_of_two());
            let is_known = (item.rank() > 0 || is_address) && !object.has(Attributes::OPTIONAL);
            promises.extend(bytes.filter(|_| is_known).map(|bytes| (Parameter::Aligned(bytes), item)));
        }
        Ok(promises)
    }

    /// Without an allocator, the clause asks for what a private copy gets anyway.
    fn allocator(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let allocator = clause.step.as_ref().map(|allocator| self.scalar_integer(allocator)).transpose()?;
        for item in self.clause_items(clause)? {
            let hir::ExprKind::Variable(variable) = item.kind else {
                bail!(self, item.span, "only a whole variable can stand in `allocate`")
            };
            let Some(allocator) = allocator.clone() else { continue };
            if self.object(variable).is_allocatable() || matches!(frame.leaf, Leaf::Task | Leaf::Taskloop) {
                bail!(self, item.span, "an allocator for an allocatable variable, or in a task, is not implemented");
            }
            frame.construct.parameters.push((Parameter::Allocator(variable), allocator));
        }
        Ok(())
    }

    fn schedule(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let kind = keyword(clause);
        frame.construct.schedule = match kind {
            "static" | "auto" => Schedule::Static,
            "dynamic" => Schedule::Dynamic,
            "guided" => Schedule::Guided,
            "runtime" => Schedule::Runtime,
            _ => bail!(self, clause.name.span, "`{kind}` is not a kind of schedule"),
        };
        match clause.list.items.first() {
            Some(chunk) if matches!(kind, "auto" | "runtime") => {
                bail!(self, chunk.span, "`{kind}` takes no chunk size")
            }
            Some(_) => self.add_parameter(frame, Parameter::Chunk, clause),
            None => Ok(()),
        }
    }

    fn depend(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let dependence = match keyword(clause) {
            "in" => Dependence::In,
            "out" | "inout" | "inoutset" => Dependence::Out,
            "mutexinoutset" => Dependence::Exclusive,
            other => bail!(self, clause.name.span, "`{other}` belongs on `ordered`"),
        };
        for item in self.clause_items(clause)? {
            let item = self.expect(item, "a variable", |item| item.base_variable().is_some())?;
            frame.construct.parameters.push((Parameter::Depend(dependence), item));
        }
        Ok(())
    }

    fn map(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let barred: &[&str] = match frame.leaf {
            Leaf::TargetEnterData => &["from", "release", "delete"],
            Leaf::TargetExitData => &["to", "alloc"],
            _ => &["release", "delete"],
        };
        if let Some(word) = clause.words.iter().find(|word| barred.contains(&&*word.name)) {
            bail!(self, word.span, "`{}` cannot map with `{}`", frame.leaf.spelling(), word.name);
        }
        let is_threadprivate = |this: &Self, item: &Expr| {
            item.base_variable().is_some_and(|variable| this.object(variable).has(Attributes::THREADPRIVATE))
        };
        if let Some(item) = self.clause_items(clause)?.iter().find(|item| is_threadprivate(self, item)) {
            bail!(self, item.span, "a threadprivate variable cannot be mapped");
        }
        if frame.leaf == Leaf::Target { self.share(frame, clause, "it is mapped") } else { Ok(()) }
    }
}
