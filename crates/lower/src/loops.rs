//! DO loops (F2018 11.1.7).

use hir::{Block, Control, LabelId, Loop, StmtKind, Type, VariableId};
use ir::{Conversion, Expr, INDEX, Promise, Stmt, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Lowerer;
use crate::designator::trip_count;
use crate::real::number;
use crate::view::{Operand, register_ty};

/// The blocks of the loops that something jumps into, as old code does to come back from an extended range.
pub fn entered_loops(body: &Block) -> FxHashSet<*const Block> {
    #[derive(Default)]
    struct Walk {
        open: Vec<*const Block>,
        labels: FxHashMap<LabelId, Vec<*const Block>>,
        jumps: Vec<(LabelId, Vec<*const Block>)>,
    }
    fn walk(block: &Block, state: &mut Walk) {
        for stmt in block {
            stmt.for_each_jump(&mut |label| state.jumps.push((label, state.open.clone())));
            match &stmt.kind {
                StmtKind::Label(label) if !state.open.is_empty() => {
                    drop(state.labels.insert(*label, state.open.clone()))
                }
                StmtKind::Do(_, body) => {
                    state.open.push(body);
                    walk(body, state);
                    state.open.pop();
                }
                _ => stmt.for_each_block(&mut |inner| walk(inner, state)),
            }
        }
    }
    let mut state = Walk::default();
    walk(body, &mut state);
    let entered = |(label, from): &(LabelId, Vec<_>)| {
        state.labels.get(label).into_iter().flatten().copied().filter(|block| !from.contains(block)).collect::<Vec<_>>()
    };
    state.jumps.iter().flat_map(entered).collect()
}

impl<'a> Lowerer<'a> {
    pub fn do_loop(&mut self, kind: &'a Loop, block: &'a Block) {
        match kind {
            Loop::Forever => {
                let body = self.nested(|this| this.block(block));
                self.emit(Stmt::Forever(body));
            }
            Loop::While(condition) => {
                let span = self.span;
                let is_done = |this: &mut Self| {
                    this.emit(Stmt::Source(span));
                    !this.scoped_value(|this| this.scalar(condition))
                };
                self.until(is_done, |this| this.block(block));
            }
            Loop::Counted(control) if self.function.entered_loops.contains(&std::ptr::from_ref(block)) => {
                self.stepped_loop(control, true, |this| this.block(block));
            }
            Loop::Counted(control) => self.counted_loop(control, |this| this.block(block)),
            Loop::Concurrent(header) => {
                let ranges: Vec<_> =
                    header.controls.iter().map(|control| self.scoped(|this| this.index_range(control))).collect();
                self.concurrent(header, &ranges, block);
            }
        }
    }

    fn until(&mut self, is_done: impl FnOnce(&mut Self) -> Expr, body: impl FnOnce(&mut Self)) {
        let done = self.new_label();
        let body = self.nested(|this| {
            let is_done = is_done(this);
            this.when(is_done, |this| this.emit(Stmt::Goto(done)));
            body(this);
        });
        self.emit(Stmt::Forever(body));
        self.emit(Stmt::Label(done));
    }

    /// The first value, the step and the count, which is not negative.
    pub fn index_range(&mut self, control: &'a Control) -> [Expr; 3] {
        let (first, last) = (self.held_index(&control.start), self.held_index(&control.end));
        let step = control.step.as_ref().map_or(Expr::ONE, |step| self.held_index(step));
        self.check_loop(control, &step, last.clone());
        let count = if control.start.ty != Type::Integer(8) {
            trip_count(first.clone(), last, step.clone())
        } else if step == Expr::ONE && first.as_int().is_some_and(|first| first >= 1) {
            trip_count(first.clone(), last.max(Expr::ZERO), Expr::ONE)
        } else {
            // The distance may not fit, as in a loop to HUGE that ends by EXIT.
            let [first, last, step] = [&first, &last, &step].map(|value| self.convert(Ty::Int(16), value.clone()));
            let count = trip_count(first, last, step).max(Expr::Int(0, Ty::Int(16)));
            self.convert_by(Conversion::Exact, INDEX, count.min(Expr::Int(i64::MAX.into(), Ty::Int(16))))
        };
        [first, step, self.hold(count.max(Expr::ZERO))]
    }

    /// An index as the value of a variable of its own kind.
    pub fn index_operand(&self, variable: VariableId, index: Expr) -> Operand<'a> {
        Operand::Scalar(self.narrowed(index, self.program.variables[variable].object.ty))
    }

    fn narrowed(&self, index: Expr, ty: Type) -> Expr {
        self.convert_by(
            if ty == Type::Integer(16) { Conversion::Numeric } else { Conversion::Exact },
            register_ty(ty),
            index,
        )
    }

    /// A loop whose variable exists only inside it.
    pub fn index_loop(&mut self, control: &'a Control, body: impl FnOnce(&mut Self)) {
        let range = self.index_range(control);
        self.over_range(control, range, Promise::None, body);
    }

    fn over_range(
        &mut self,
        control: &'a Control,
        [first, step, count]: [Expr; 3],
        promise: Promise,
        body: impl FnOnce(&mut Self),
    ) {
        self.repeat_with(count, promise, |this, iteration| {
            let index = this.hold(iteration * step + first);
            this.with_bindings([(control.variable, this.index_operand(control.variable, index))], body);
        });
    }

    /// The first index varies fastest, which suits the usual order of subscripts.
    fn concurrent(&mut self, header: &'a hir::Concurrent, ranges: &[[Expr; 3]], block: &'a Block) {
        let Some((range, inner)) = ranges.split_last() else {
            let mask =
                header.mask.as_ref().map_or(Expr::bool(true), |mask| self.scoped_value(|this| this.scalar(mask)));
            return self.when(mask, |this| this.block(block));
        };
        let promise = if header.has_reduction { Promise::None } else { Promise::Concurrent };
        self.over_range(&header.controls[inner.len()], range.clone(), promise, |this| {
            this.concurrent(header, inner, block)
        });
    }

    /// A DO loop or an implied DO of an I/O list, whose variable is left at the first value that it did not take.
    pub fn counted_loop(&mut self, control: &'a Control, body: impl FnOnce(&mut Self)) {
        let object = &self.program.variables[control.variable].object;
        if !matches!(object.ty, Type::Integer(1..=8)) || object.has(hir::Attributes::VOLATILE) {
            return self.stepped_loop(control, false, body);
        }
        let [first, step, count] = self.scoped(|this| this.index_range(control));
        let place = self.counter_place(control);
        self.repeat(count.clone(), false, |this, iteration| {
            let index = this.hold(iteration * step.clone() + first.clone());
            let value = this.narrowed(index, object.ty);
            this.store(place.clone(), value.clone());
            let outer = this.function.counters.insert(control.variable, value.clone());
            body(this);
            this.check_loop_variable(control, &place, value);
            this.function.counters.remove(&control.variable);
            this.function.counters.extend(outer.map(|value| (control.variable, value)));
        });
        self.store(place, count * step + first);
    }

    fn counter_place(&mut self, control: &'a Control) -> ir::Place {
        let operand = self.variable(control.variable);
        let view = self.view_of(operand, control.start.ty);
        self.pin(view).place
    }

    /// Keeps all its state in memory, and adds the step each time round.
    fn stepped_loop(&mut self, control: &'a Control, is_entered: bool, body: impl FnOnce(&mut Self)) {
        let ty = register_ty(control.start.ty);
        let (first, last, step) = self.scoped(|this| {
            let (first, last) = (this.held(&control.start), this.held(&control.end));
            (first, last, control.step.as_ref().map_or(number(1, ty), |step| this.held(step)))
        });
        let wide = if let Ty::Int(_) = ty { Ty::Int(16) } else { ty };
        let [from, to, by] = [&first, &last, &step].map(|value| self.convert(wide, value.clone()));
        let remaining = self.cell(self.convert(Ty::Int(16), trip_count(from, to, by)));
        let (place, step) = (self.counter_place(control), self.cell(step));
        self.store(place, first);
        let is_done = |_: &mut Self| remaining.clone().load().less(Expr::Int(1, Ty::Int(16)));
        self.until(is_done, |this| {
            let before = this.options.checks.loops.then(|| {
                let place = this.counter_place(control);
                this.cell(place.load())
            });
            body(this);
            let place = this.counter_place(control);
            if let Some(before) = before.filter(|_| !is_entered) {
                this.check_loop_variable(control, &place, before.load());
            }
            let [value, step] = [place.clone(), step].map(|place| this.convert(wide, place.load()));
            this.store(place, value + step);
            this.advance(&remaining, Expr::Int(-1, Ty::Int(16)));
        });
    }
}
