//! Loop constructs. A nest is one counter from 0, which is dealt out in half-open ranges.

use hir::openmp::{Cancelled, Construct, Flags, Kind, Parameter, Schedule};
use ir::{Expr, INDEX, Promise, Stmt};

use super::private::Originals;
use crate::Lowerer;
use crate::emit::all;

/// The first value, the step and the count of each associated loop.
#[derive(Clone)]
pub struct Nest {
    pub ranges: Vec<[Expr; 3]>,
    pub collapsed: usize,
}

pub type Range = [Expr; 2];

impl Nest {
    fn count_of(ranges: &[[Expr; 3]]) -> Expr {
        Expr::product(ranges.iter().map(|[.., count]| count))
    }

    /// How many iterations are dealt out.
    pub fn count(&self) -> Expr {
        Nest::count_of(&self.ranges[..self.collapsed])
    }

    /// A doacross nest has two dimensions: the loops that are dealt out, and the others.
    pub fn dimensions(&self) -> [Expr; 2] {
        [self.count(), Nest::count_of(&self.ranges[self.collapsed..])]
    }
}

pub fn ceiling(count: Expr, size: Expr) -> Expr {
    (count + size.clone() - Expr::ONE).divide(size)
}

impl<'a> Lowerer<'a> {
    pub(super) fn nest(&mut self, construct: &'a Construct) -> Nest {
        if construct.kind == Kind::Sections {
            return Nest {
                ranges: vec![[Expr::ZERO, Expr::ONE, Expr::size(construct.block.len() as u64)]],
                collapsed: 1,
            };
        }
        let ranges = construct.loops.iter().map(|control| self.scoped(|this| this.index_range(control))).collect();
        Nest { ranges, collapsed: construct.collapsed }
    }

    pub(super) fn loop_construct(&mut self, construct: &'a Construct) {
        let nest = self.nest(construct);
        let [chunk, team_chunk] = [Parameter::Chunk, Parameter::TeamChunk].map(|it| self.number(construct, it));
        let linear = self.linear_variables(construct);
        let is_worksharing = matches!(construct.kind, Kind::Do | Kind::Sections);
        self.with_private_copies(construct, |this, originals| {
            let is_both = |it: &hir::openmp::Sharing| it.attribute.is_copied_in() && it.attribute.is_copied_out();
            if is_worksharing && construct.sharing.iter().any(is_both) {
                this.team_barrier();
            }
            let run = |this: &mut Self, range| this.run_range(construct, &nest, &linear, originals, range);
            let in_team = |this: &mut Self, range| match is_worksharing {
                true => this.share_among_threads(construct, &nest, range, chunk, run),
                false => run(this, range),
            };
            let whole = [Expr::ZERO, this.hold(nest.count())];
            if construct.kind == Kind::Distribute || construct.flags.contains(Flags::DISTRIBUTED) {
                let team = this.team_position();
                this.deal(whole, team, team_chunk, in_team);
            } else {
                in_team(this, whole);
            }
        });
        if is_worksharing {
            self.closing_barrier(construct);
        }
    }

    /// Each linear variable but an index, with its first value and its step.
    pub(super) fn linear_variables(&mut self, construct: &'a Construct) -> Vec<(hir::VariableId, Expr, Expr)> {
        let mut linear = Vec::new();
        for (parameter, step) in &construct.parameters {
            if let Parameter::Step(id) = *parameter
                && construct.loops.iter().all(|control| control.variable != id)
            {
                let operand = self.variable(id);
                let first = self.scalar_of(operand);
                linear.push((id, self.hold(self.convert(INDEX, first)), self.held_index(step)));
            }
        }
        linear
    }

    /// The part of `range` that is number `position` of `parts` nearly equal ones.
    pub(super) fn even_part(&mut self, [start, end]: Range, [position, parts]: [Expr; 2]) -> Range {
        let count = self.hold(end - start.clone());
        let size = self.hold(count.clone().divide(parts.clone()));
        let spare = self.hold(count - size.clone() * parts);
        [position.clone(), position + Expr::ONE]
            .map(|at| self.hold(start.clone() + at.clone() * size.clone() + at.min(spare.clone())))
    }

    /// A static schedule, for the one at `position` among `parts`.
    fn deal(&mut self, range: Range, place: [Expr; 2], chunk: Option<Expr>, run: impl FnOnce(&mut Self, Range)) {
        let Some(chunk) = chunk else {
            let part = self.even_part(range, place);
            return run(self, part);
        };
        let ([start, end], [position, parts], chunk) = (range, place, self.hold(chunk.max(Expr::ONE)));
        let chunks = ceiling(end.clone() - start.clone(), chunk.clone());
        self.repeat(ceiling(chunks - position.clone(), parts.clone()), false, |this, round| {
            let first = this.hold(start + (round * parts + position) * chunk.clone());
            let last = this.hold((first.clone() + chunk).min(end));
            run(this, [first, last]);
        });
    }

    pub(super) fn share_among_threads(
        &mut self,
        construct: &Construct,
        nest: &Nest,
        range: Range,
        chunk: Option<Expr>,
        run: impl FnOnce(&mut Self, Range),
    ) {
        let (flags, is_sections) = (construct.flags, construct.kind == Kind::Sections);
        let kind = if is_sections { Cancelled::Sections } else { Cancelled::Do };
        let chunk = match (flags.contains(Flags::SERIAL), is_sections) {
            (true, _) => Some(range[1].clone().max(Expr::ONE)),
            (false, true) => Some(Expr::ONE),
            (false, false) => chunk,
        };
        let schedule = if flags.contains(Flags::SERIAL) { Schedule::Static } else { construct.schedule };
        if schedule == Schedule::Static && !flags.intersects(Flags::ORDERED | Flags::DOACROSS) {
            let place = [self.thread_number(), self.thread_count()];
            return self.cancellable(construct, kind, |this| this.deal(range, place, chunk, run));
        }
        let doacross = flags.contains(Flags::DOACROSS).then(|| nest.clone());
        let (dispatch, has_range) = self.start_loop(schedule, flags, range, chunk, doacross.as_ref());
        let (has_range, done) = (self.cell(has_range), self.new_label());
        let outer = std::mem::replace(&mut self.function.openmp.doacross, doacross);
        self.cancellable(construct, kind, |this| {
            let body = this.nested(|this| {
                this.when(!has_range.clone().load(), |this| this.emit(Stmt::Goto(done)));
                let range = this.dispatched_range(&dispatch);
                run(this, range);
                let more = this.next_range(&dispatch);
                this.store(has_range, more);
            });
            this.emit(Stmt::Forever(body));
        });
        self.function.openmp.doacross = outer;
        if flags.contains(Flags::CANCELLABLE) {
            self.abandon_loop(&dispatch, done);
        }
        self.emit(Stmt::Label(done));
        self.end_loop(&dispatch);
    }

    /// Runs some iterations and, if the last is among them, copies the last values out.
    pub(super) fn run_range(
        &mut self,
        construct: &'a Construct,
        nest: &Nest,
        linear: &[(hir::VariableId, Expr, Expr)],
        originals: &Originals<'a>,
        [start, end]: Range,
    ) {
        let iteration = |this: &mut Self, number: Expr, positions: Vec<Expr>| {
            for (id, first, step) in linear {
                this.set_variable(*id, first.clone() + number.clone() * step.clone());
            }
            this.run_iteration(construct, nest, positions);
            if construct.flags.contains(Flags::ORDERED) {
                this.end_ordered_iteration();
            }
        };
        let promise = self.simd_promise(construct);
        self.assume_alignments(construct);
        if nest.collapsed == 1 {
            self.repeat_with(end.clone() - start.clone(), promise, |this, offset| {
                let number = this.hold(start.clone() + offset);
                iteration(this, number.clone(), vec![number]);
            });
        } else {
            self.by_rows(nest, [start.clone(), end.clone()], promise, iteration);
        }
        if originals.is_empty() {
            return;
        }
        let is_last = end.clone().equals(nest.count());
        let is_last = if construct.kind == Kind::Simd { is_last } else { is_last.and(start.less(end)) };
        self.when(is_last, |this| {
            for (control, [first, step, count]) in construct.loops.iter().zip(nest.ranges.clone()) {
                this.set_variable(control.variable, first + count * step);
            }
            let has_run = Expr::ZERO.less(nest.count());
            let (indices, others): (Vec<_>, Vec<_>) =
                originals.iter().cloned().partition(|(id, _)| construct.loops.iter().any(|it| it.variable == *id));
            this.copy_out(&indices);
            this.when(has_run, |this| this.copy_out(&others));
        });
    }

    /// Runs a range of a collapsed nest so that the innermost loop is a plain one, with no division in it.
    fn by_rows(
        &mut self,
        nest: &Nest,
        [start, end]: Range,
        promise: Promise,
        iteration: impl FnOnce(&mut Self, Expr, Vec<Expr>),
    ) {
        let (outer, width) = (&nest.ranges[..nest.collapsed - 1], nest.ranges[nest.collapsed - 1][2].clone());
        self.when(start.clone().less(end.clone()), |this| {
            let first_row = this.hold(start.clone().divide(width.clone()));
            this.repeat(ceiling(end.clone(), width.clone()) - first_row.clone(), false, |this, row| {
                let row = this.hold(first_row + row);
                let row_start = this.hold(row.clone() * width.clone());
                let shape: Vec<_> = outer.iter().rev().map(|[.., count]| count.clone()).collect();
                let mut positions = this.unravel(row, &shape);
                positions.reverse();
                let from = this.hold((start - row_start.clone()).max(Expr::ZERO));
                this.repeat_with((end - row_start.clone()).min(width) - from.clone(), promise, |this, offset| {
                    let column = this.hold(from + offset);
                    positions.push(column.clone());
                    iteration(this, row_start + column, positions);
                });
            });
        });
    }

    pub(super) fn set_variable(&mut self, id: hir::VariableId, value: Expr) {
        let operand = self.variable(id);
        let place = self.view_of(operand, self.program.variables[id].object.ty).place;
        self.store(place, value);
    }

    /// `positions` are those in the outer loops. The loops inside them run whole.
    fn run_iteration(&mut self, construct: &'a Construct, nest: &Nest, mut positions: Vec<Expr>) {
        if let Some([.., count]) = nest.ranges.get(positions.len()) {
            return self.repeat(count.clone(), false, |this, position| {
                positions.push(position);
                this.run_iteration(construct, nest, positions);
            });
        }
        if construct.kind == Kind::Sections {
            for (number, section) in (0..).zip(&construct.block) {
                let block = &section.as_openmp().expect("it is a section").block;
                self.when(positions[0].clone().equals(Expr::index(number)), |this| this.block(block));
            }
            return;
        }
        for ((control, [first, step, _]), position) in construct.loops.iter().zip(nest.ranges.clone()).zip(positions) {
            let index = self.hold(position * step + first);
            let index = self.index_operand(control.variable, index);
            let value = self.scalar_of(index);
            self.set_variable(control.variable, value.clone());
            self.function.counters.insert(control.variable, value);
        }
        let outer = self.function.openmp.regrouped.len();
        let reductions = construct.reductions.iter().filter(|_| construct.flags.contains(Flags::SIMD));
        self.function.openmp.regrouped.extend(reductions.filter_map(|reduction| reduction.item.base_variable()));
        self.block(&construct.block);
        self.function.openmp.regrouped.truncate(outer);
        construct.loops.iter().for_each(|control| drop(self.function.counters.remove(&control.variable)));
    }

    pub(super) fn doacross(&mut self, construct: &'a Construct) {
        let nest = self.function.openmp.doacross.clone().expect("the directive is in a doacross loop");
        let is_source = construct.parameter(Parameter::Source).is_some();
        for vector in construct.parameters.chunks(nest.ranges.len()) {
            let (mut numbers, mut tests) = ([Expr::ZERO, Expr::ZERO], Vec::new());
            for (level, ((_, index), [first, step, count])) in vector.iter().zip(nest.ranges.clone()).enumerate() {
                let distance = self.held_index(index) - first;
                let position = self.hold(distance.clone().divide(step.clone()));
                tests.push((position.clone() * step).equals(distance));
                tests.push(position.clone().compare(ir::Relation::UnsignedLess, count.clone()));
                let number = &mut numbers[usize::from(level >= nest.collapsed)];
                *number = number.clone() * count + position;
            }
            self.when(all(tests), |this| this.doacross_signal(numbers, is_source));
        }
    }
}
