//! Statements.

use abi::entry;
use hir::{Block, Case, ImageControl, StmtKind, Type};
use ir::{Content, Expr, INDEX, Place, Relation, Stmt};

use crate::Lowerer;
use crate::emit::{all, any};
use crate::real::number;

/// A longer chain of ELSE IFs is laid out flat, so that its length does not set the depth of the IR.
const MAX_NESTED_ARMS: usize = 16;

/// gfortran's values of STAT= for locks.
const STAT_LOCKED: i128 = 1;
const STAT_UNLOCKED: i128 = 0;

impl<'a> Lowerer<'a> {
    pub fn block(&mut self, block: &'a Block) {
        self.enclosing(block, |this| {
            for stmt in block {
                this.span = stmt.span;
                if !matches!(stmt.kind, StmtKind::Label(_)) {
                    this.emit(Stmt::Source(stmt.span));
                }
                this.scoped(|this| this.statement(&stmt.kind));
            }
        });
    }

    pub fn statement(&mut self, kind: &'a StmtKind) {
        match kind {
            StmtKind::Assign(assignment) => self.assignment(assignment),
            StmtKind::Call(call) => self.call_statement(call),
            StmtKind::Intrinsic(intrinsic, arguments) => self.intrinsic_subroutine(intrinsic, arguments),
            StmtKind::If(arms, otherwise) => self.if_construct(arms, otherwise),
            StmtKind::Do(kind, block) => self.do_loop(kind, block),
            StmtKind::SelectCase(selector, cases, default) => self.select_case(selector, cases, default),
            StmtKind::Associate(names, block) => self.associate_construct(names, block),
            StmtKind::SelectType(selector, arms) => self.select_type(selector, arms),
            StmtKind::SelectRank(selector, arms) => self.select_rank(selector, arms),
            StmtKind::Block(locals, block) => self.block_construct(locals, block),
            StmtKind::Label(label) => {
                let label = self.label(*label);
                self.emit(Stmt::Label(label));
            }
            StmtKind::Goto(label) => self.jump(*label),
            StmtKind::ComputedGoto(number, labels) => {
                let number = self.scalar(number);
                self.jump_by_number(number, (1..).zip(labels.iter().copied()));
            }
            StmtKind::AssignedGoto(variable, labels) => {
                let number = self.held(variable);
                self.jump_by_number(number.clone(), labels.iter().map(|&(number, label)| (number.into(), label)));
                self.fatal("Assigned label is not a target label: the variable holds {}", &[number]);
            }
            StmtKind::ArithmeticIf(value, [negative, zero, positive]) => {
                let value = self.held(value);
                let origin = number(0, self.type_of(&value));
                self.when(value.clone().less(origin.clone()), |this| this.jump(*negative));
                self.when(value.equals(origin), |this| this.jump(*zero));
                self.jump(*positive);
            }
            StmtKind::Return(alternate) => self.return_statement(alternate.as_deref()),
            StmtKind::Stop(stop) => self.stop(stop),
            StmtKind::Pause(code) => {
                let (is_number, arguments) = self.stop_code(code.as_deref());
                self.runtime(if is_number { entry::PAUSE_CODE } else { entry::PAUSE_TEXT }, arguments);
            }
            StmtKind::Allocate(allocate) => self.allocate(allocate),
            StmtKind::Deallocate(objects, status) => self.deallocate_statement(objects, status),
            StmtKind::OpenMp(construct) => self.openmp_construct(construct),
            StmtKind::Io(io) => self.io_statement(io),
            StmtKind::ImageControl(control, status) => self.image_control(control, status),
        }
    }

    fn condition(&mut self, condition: &'a hir::Expr) -> Expr {
        if condition.span.is_known() {
            self.span = condition.span;
        }
        self.scoped_value(|this| this.scalar(condition))
    }

    /// Lowers a block even if it is never entered at its start, since a jump may lead into it.
    fn branch(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (then, otherwise) = (self.nested(then), self.nested(otherwise));
        self.emit(Stmt::If(condition, then, otherwise));
    }

    fn if_construct(&mut self, arms: &'a [(hir::Expr, Block)], otherwise: &'a Block) {
        if arms.len() > MAX_NESTED_ARMS {
            let arms = arms.iter().map(|(condition, block)| (condition, block));
            return self.first_of(arms, |this, condition| this.condition(condition), otherwise);
        }
        let Some(((condition, block), rest)) = arms.split_first() else { return self.block(otherwise) };
        let condition = self.condition(condition);
        self.branch(condition, |this| this.block(block), |this| this.if_construct(rest, otherwise));
    }

    /// Runs the block of the first arm whose test holds, or else `otherwise`.
    fn first_of<T>(
        &mut self,
        arms: impl Iterator<Item = (T, &'a Block)>,
        mut test: impl FnMut(&mut Self, T) -> Expr,
        otherwise: &'a Block,
    ) {
        let end = self.new_label();
        for (arm, block) in arms {
            let condition = test(self, arm);
            let run = |this: &mut Self| {
                this.block(block);
                this.emit(Stmt::Goto(end));
            };
            self.branch(condition, run, |_| {});
        }
        self.block(otherwise);
        self.emit(Stmt::Label(end));
    }

    fn select_case(&mut self, selector: &'a hir::Expr, cases: &'a [Case], default: &'a Block) {
        let value = self.scoped(|this| {
            let value =
                if selector.ty.is_character() { this.string_case(selector, cases) } else { this.scalar(selector) };
            let value = if let Type::Logical(_) = selector.ty { this.convert(crate::emit::INT, value) } else { value };
            this.hold(value)
        });
        let greatest = fold::model::huge_integer(self.type_of(&value).scalar_size() as u8);
        let number = |bound: &hir::Expr| match bound.as_constant() {
            Some(hir::Value::Integer(number) | hir::Value::Logical(number)) => *number,
            _ => unreachable!("a case value is constant"),
        };
        let labels: Vec<_> = cases.iter().map(|_| self.new_label()).collect();
        let mut ranges = Vec::new();
        for (index, (case, &label)) in (0..).zip(cases.iter().zip(&labels)) {
            if selector.ty.is_character() {
                ranges.push((index, index, label));
                continue;
            }
            for (low, high) in &case.ranges {
                ranges.push((
                    low.as_ref().map_or(-greatest - 1, number),
                    high.as_ref().map_or(greatest, number),
                    label,
                ));
            }
        }
        ranges.retain(|(low, high, _)| low <= high);
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.emit(Stmt::Switch(value, ranges, otherwise));
        for (label, block) in labels.into_iter().zip(cases.iter().map(|case| &case.block)).chain([(otherwise, default)])
        {
            self.emit(Stmt::Label(label));
            self.block(block);
            self.emit(Stmt::Goto(end));
        }
        self.emit(Stmt::Label(end));
    }

    /// The index of the case that a string falls in, or -1.
    fn string_case(&mut self, selector: &'a hir::Expr, cases: &'a [Case]) -> Expr {
        let string = self.read_view(selector);
        let (chosen, found) = (self.cell(Expr::index(-1)), self.new_label());
        for (index, case) in (0..).zip(cases) {
            let matches = any(case.ranges.iter().map(|(low, high)| {
                let tests = if low == high {
                    vec![(Relation::Equal, low)]
                } else {
                    vec![(Relation::GreaterEqual, low), (Relation::LessEqual, high)]
                };
                all(tests.into_iter().filter_map(|(relation, bound)| {
                    let bound = self.view(bound.as_ref()?);
                    Some(self.compare_strings(relation, &string, &bound))
                }))
            }));
            self.when(matches, |this| {
                this.store(chosen.clone(), Expr::index(index));
                this.emit(Stmt::Goto(found));
            });
        }
        self.emit(Stmt::Label(found));
        chosen.load()
    }

    /// Whether the code is a number, and the arguments that pass it.
    fn stop_code(&mut self, code: Option<&'a hir::Expr>) -> (bool, Vec<Expr>) {
        match code {
            Some(code) if code.ty.is_character() => {
                let text = self.view(code);
                (false, vec![text.address(), text.length()])
            }
            Some(code) => (true, vec![self.held(code)]),
            None => (false, vec![Expr::NULL, Expr::ZERO]),
        }
    }

    fn stop(&mut self, stop: &'a hir::Stop) {
        let (is_number, mut arguments) = self.stop_code(stop.code.as_ref());
        arguments.push(Expr::bool(stop.is_error));
        arguments.push(stop.quiet.as_ref().map_or(Expr::bool(false), |quiet| self.scalar(quiet)));
        self.runtime(if is_number { entry::STOP_CODE } else { entry::STOP_TEXT }, arguments);
    }

    /// The counter in an event, lock or notify variable.
    pub fn image_counter(&mut self, variable: &'a hir::Expr) -> Place {
        Place { ty: INDEX, content: Content::Volatile, ..self.view(variable).place }
    }

    /// There is one image, so nothing can change while this one waits.
    fn image_control(&mut self, control: &'a ImageControl, status: &'a hir::Status) {
        self.with_status(status, |this, outcome| match control {
            ImageControl::Synchronize => this.emit(Stmt::Transfer(Expr::NULL)),
            ImageControl::Post(event) => {
                let counter = this.image_counter(event);
                this.advance(&counter, Expr::ONE);
            }
            ImageControl::Wait(event, until) => {
                let counter = this.image_counter(event);
                let wanted = until.as_ref().map_or(Expr::ONE, |until| this.held_index(until)).max(Expr::ONE);
                this.fatal_if(
                    counter.clone().load().less(wanted.clone()),
                    "The only image waits for an event that is never posted",
                    &[],
                );
                this.advance(&counter, Expr::ZERO - wanted);
            }
            ImageControl::Lock(lock, acquired) => {
                let counter = this.image_counter(lock);
                let is_free = this.hold(counter.clone().load().equals(Expr::ZERO));
                this.store(counter, Expr::ONE);
                match acquired {
                    Some(acquired) => {
                        let acquired = this.view(acquired);
                        this.store(acquired.place, is_free);
                    }
                    None => this.when(!is_free, |this| this.fail(outcome, STAT_LOCKED, "Already locked")),
                }
            }
            ImageControl::Unlock(lock) => {
                let counter = this.image_counter(lock);
                this.when(counter.clone().load().equals(Expr::ZERO), |this| {
                    this.fail(outcome, STAT_UNLOCKED, "Variable is not locked")
                });
                this.store(counter, Expr::ZERO);
            }
        });
    }
}
