//! How much a loop does, as an expression that can be evaluated before it, and how evenly its iterations share that.

use ir::*;

use crate::context::Context;
use crate::inspect::{HEAVY, cost, has_loop, is_speculable, leaves, substituted, uses_any};
use crate::nests::forms::{Forms, hold_if};

/// The count of a loop that cannot be told beforehand, and the work of a call whose body cannot be seen.
const GUESSED_COUNT: i64 = 16;
const GUESSED_CALL: i64 = 100;
/// What a step of a sum or a recurrence waits, in additions that a vector loop would have done meanwhile.
const WAIT: i64 = 2;
/// Each factor is cut off here, so that no product overflows.
pub const MOST: i64 = 1 << 24;

pub struct Work {
    /// For an average iteration. It is an atom.
    pub each: Expr,
    pub schedule: Schedule,
}

struct Estimator<'a> {
    forms: Forms<'a>,
    /// The indices of the loops around the statement in hand, and their middle values.
    indices: Vec<ValueId>,
    middles: Vec<Expr>,
    schedule: Schedule,
    out: &'a mut Block,
}

fn product(count: &Expr, each: Expr) -> Expr {
    (count.clone().max(Expr::ZERO).min(Expr::index(MOST)) * each).min(Expr::index(MOST))
}

impl Work {
    /// The count of the loop is an atom.
    pub fn of(cx: &mut Context, counted: &Loop, out: &mut Block) -> Work {
        let (indices, middles) = Default::default();
        let mut estimator = Estimator { forms: Forms::new(counted), indices, middles, schedule: Schedule::Static, out };
        let has_jumps = any_stmt(&counted.body, &mut Stmt::is_terminator);
        let each = estimator.iteration(cx, counted, &counted.count, (!has_jumps).then_some(Expr::bool(true)));
        Work { each, schedule: estimator.schedule }
    }

    pub fn total(&self, count: &Expr) -> Expr {
        product(count, self.each.clone())
    }
}

impl Estimator<'_> {
    /// `runs` is a condition under which the loop is sure to be reached.
    fn iteration(&mut self, cx: &mut Context, counted: &Loop, count: &Expr, runs: Option<Expr>) -> Expr {
        let runs = runs.map(|runs| cx.hold(runs.and(Expr::ZERO.less(count.clone())), self.out));
        self.indices.push(counted.index);
        self.middles.push(cx.hold(count.clone().divide(Expr::index(2)), self.out));
        let work = self.block(cx, &counted.body, runs.as_ref());
        self.indices.pop();
        self.middles.pop();
        cx.hold(work, self.out)
    }

    fn block(&mut self, cx: &mut Context, block: &[Stmt], runs: Option<&Expr>) -> Expr {
        let (mut fixed, mut work) = (0, Expr::ZERO);
        for stmt in block {
            stmt.parts(&mut |part| {
                if let Part::Expr(expr) = part {
                    fixed += i64::from(cost(&cx.body, Part::Expr(expr)));
                    expr.walk(&mut |node| fixed += i64::from(matches!(node, Expr::Load(it) if !it.indices.is_empty())));
                }
            });
            match stmt {
                Stmt::Store(place, _) => fixed += if place.indices.is_empty() { WAIT } else { 1 },
                Stmt::Call(call) => fixed += self.call(cx, call),
                Stmt::Loop(inner) => {
                    if leaves(&inner.body) {
                        self.schedule = Schedule::Dynamic;
                    }
                    let count = self.count(cx, inner, runs);
                    let runs = count.as_ref().and(runs.cloned());
                    let count = count.unwrap_or(Expr::index(GUESSED_COUNT));
                    work = work + product(&count, self.iteration(cx, inner, &count, runs));
                }
                Stmt::Forever(body) => {
                    self.schedule = Schedule::Dynamic;
                    work = work + product(&Expr::index(GUESSED_COUNT), self.block(cx, body, None));
                }
                Stmt::If(_, then, otherwise) => {
                    let [then, otherwise] = [then, otherwise].map(|it| if is_unlikely(it) { &[] } else { &it[..] });
                    work = work + self.block(cx, then, None).max(self.block(cx, otherwise, None));
                }
                _ => {}
            }
        }
        work + Expr::index(fixed)
    }

    fn count(&mut self, cx: &mut Context, inner: &Loop, runs: Option<&Expr>) -> Option<Expr> {
        let count = self.forms.count(cx, inner);
        let is_tabled = |count: &Expr| count.any(&mut |it| matches!(it, Expr::Load(_)) && uses_any(it, &self.indices));
        match &count {
            Some(count) if !uses_any(count, &self.indices[..1]) => {}
            Some(count) if !is_tabled(count) => self.schedule = Schedule::Dynamic,
            _ => self.vary(),
        }
        let count = substituted(&count?, &self.indices, &self.middles);
        (runs.is_some() || is_speculable(&cx.body, &count))
            .then(|| hold_if(cx, runs.unwrap_or(&Expr::bool(true)), count, self.out))
    }

    /// The iterations may differ, but with no trend.
    fn vary(&mut self) {
        if self.schedule == Schedule::Static {
            self.schedule = Schedule::Guided;
        }
    }

    fn call(&mut self, cx: &Context, call: &Call) -> i64 {
        let callee = cx.callee(call);
        if callee.is_none_or(|callee| has_loop(&callee.block)) {
            self.vary();
        }
        callee.map_or(GUESSED_CALL, |callee| cost(callee, Part::Block(&callee.block)).min(10 * HEAVY).into())
    }
}
