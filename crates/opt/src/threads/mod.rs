//! Automatic parallelisation: gives the outermost loop that can be shared, in each nest, to the threads of a [`Team`].
//!
//! A test at run time keeps a small loop on one thread, in the code that it would have had anyway. The results are the
//! serial program's, bit for bit: a real sum is never regrouped, and a range starts only where a vector or a group of
//! unrolled iterations would.

mod outline;
mod plan;
mod share;
mod work;

use cranelift_entity::SecondaryMap;
use ir::*;
use plan::Plan;
use rustc_hash::FxHashMap;
use work::Work;

use crate::RemarkKind;
use crate::context::{Context, store};
use crate::inspect::{count_slots, has_load, has_loop, is_speculable};
use crate::nests::distribute::Split;
use crate::nests::legality::Analyser;
use crate::nests::{products, would_interchange, would_jam};

/// The work, in about the units of an addition, that repays waking the other threads.
const THRESHOLD: i64 = 300_000;
/// How many iterations run on threads before the part that has to keep its order catches up.
const STRIP: i64 = 1 << 16;
/// The loops inside one of constant count below this are more evenly shared.
const FEWEST_OUTER: i128 = 4;

struct Threader {
    team: Team,
    threshold: i64,
    analyser: Analyser,
    /// The arithmetic so far that a kernel can repeat for itself, and so know as much of its values as is known here.
    arithmetic: FxHashMap<ValueId, Expr>,
    /// How often the function names each slot.
    mentions: SecondaryMap<SlotId, i32>,
    /// The slots that nothing names outside the loop in hand.
    confined: Vec<SlotId>,
    /// What kernels reach through their contexts.
    shared: Vec<ObjectId>,
}

pub fn run(cx: &mut Context) {
    let Some(team) = cx.module.team else { return };
    let (analyser, mentions) = (Analyser::new(cx), count_slots(&cx.body.block));
    let threshold = cx.options.least_shared_work.map_or(THRESHOLD, |work| i64::from(work).min(work::MOST));
    let mut threader = Threader {
        team,
        threshold,
        analyser,
        arithmetic: FxHashMap::default(),
        mentions,
        confined: Vec::new(),
        shared: Vec::new(),
    };
    cx.with_block(|cx, block| threader.block(cx, block));
    for &object in &threader.shared {
        let root = cx.body.root(object);
        if let origin @ (Origin::Local | Origin::Dummy) = &mut cx.body.objects[root].origin {
            *origin = Origin::Captured;
        }
    }
}

impl Threader {
    fn block(&mut self, cx: &mut Context, block: &mut Block) {
        for mut stmt in if is_unlikely(block) { Vec::new() } else { std::mem::take(block) } {
            match &mut stmt {
                Stmt::Loop(counted) if counted.span.is_known() => {
                    counted.count = cx.hold(counted.count.take(), block);
                    if let Some(mut replacement) = self.attempt(cx, counted) {
                        block.append(&mut replacement);
                        continue;
                    }
                }
                Stmt::Call(call) if cx.calls(call, &[abi::entry::MATMUL.symbol]) => self.share_matmul(cx, call),
                _ => {}
            }
            self.pass(cx, &stmt);
            stmt.blocks_mut(&mut |inner| self.block(cx, inner));
            block.push(stmt);
        }
    }

    fn pass(&mut self, cx: &Context, stmt: &Stmt) {
        self.analyser.pass(cx, stmt);
        if let Stmt::Let(value, expr @ (Expr::Binary(..) | Expr::Convert(..))) = stmt
            && matches!(cx.body.values[*value], Ty::Int(_))
            && !has_load(expr)
            && is_speculable(&cx.body, expr)
        {
            self.arithmetic.insert(*value, expr.clone());
        }
    }

    fn share_matmul(&self, cx: &mut Context, call: &mut Call) {
        call.callee = Expr::Function(cx.runtime_function(abi::entry::MATMUL_ON_THREADS));
        let functions = [self.team.size, self.team.share[Schedule::Static as usize]];
        call.arguments.extend(functions.map(|function| Argument::new(Expr::Function(function))));
    }

    fn attempt(&mut self, cx: &mut Context, counted: &Loop) -> Option<Block> {
        let is_short = counted.count.as_int().is_some_and(|count| count < FEWEST_OUTER);
        let mut out = Vec::new();
        let work = Work::of(cx, counted, &mut out);
        let total = work.total(&counted.count);
        if total.as_int().is_some_and(|total| total < self.threshold.into()) {
            return Some(vec![Stmt::Loop(Box::new(counted.clone()))]);
        }
        (!is_short || !has_loop(&counted.body)).then_some(())?;
        let counts = count_slots(&counted.body);
        self.confined =
            counts.iter().filter(|&(slot, &count)| count > 0 && count == self.mentions[slot]).map(|it| it.0).collect();
        let schedule = cx.options.schedule.unwrap_or(work.schedule);
        let threads = cx.body.values.push(INDEX);
        let (parallel, grain) = match Plan::new(cx, self, counted) {
            Ok(plan) => (self.share(cx, counted, &plan, schedule, threads.into()), plan.grain),
            Err(obstacle) => match self.after_rearranging(cx, counted, schedule, threads.into()) {
                Some(parallel) => parallel,
                None => {
                    obstacle.report(cx, counted.span, "run on threads");
                    return self.inner_loops(cx, counted, &work, out);
                }
            },
        };
        let is_large = total.compare(Relation::GreaterEqual, Expr::index(self.threshold));
        let is_long = counted.count.clone().compare(Relation::GreaterEqual, Expr::index(2 * grain));
        let is_worthwhile = Some(is_large.and(is_long)).filter(|it| it.as_int() != Some(0))?;
        let (cell, size) = (cx.body.new_scalar(INDEX), cx.body.values.push(INDEX));
        let ask = Call {
            callee: Expr::Function(self.team.size),
            arguments: vec![],
            result: Some(size),
            reach: Reach::Runtime,
        };
        let asking = vec![Stmt::Call(Box::new(ask)), store(cell.clone(), size.into())];
        out.push(Stmt::If(is_worthwhile, asking, vec![store(cell.clone(), Expr::ONE)]));
        out.push(Stmt::Let(threads, cell.load()));
        out.push(Stmt::If(Expr::ONE.less(threads.into()), parallel, vec![Stmt::Loop(Box::new(counted.clone()))]));
        let message = format!("this loop runs on threads when it is large, with a {} schedule", schedule.name());
        cx.remark(counted.span, RemarkKind::Parallel, message);
        Some(out)
    }

    /// The code for threads and its grain, for a loop that has to be reordered or distributed first.
    fn after_rearranging(
        &mut self,
        cx: &mut Context,
        counted: &Loop,
        schedule: Schedule,
        threads: Expr,
    ) -> Option<(Block, i64)> {
        if let Some((before, exchanged)) = products::with_sums_inside(cx, &mut self.analyser, counted) {
            let plan = Plan::new(cx, self, &exchanged).ok()?;
            return Some(([before, self.share(cx, &exchanged, &plan, schedule, threads)].concat(), 1));
        }
        let scratch = plan::storage(cx, self, counted).0.objects;
        let split = Split::new(cx, &mut self.analyser, counted, &scratch).filter(|split| split.is_worthwhile(cx))?;
        let mut grain = None;
        let parallel = split.emit(cx, counted, STRIP, |cx, ahead| {
            let Ok(plan) = Plan::new(cx, self, &ahead) else { return Vec::new() };
            grain = Some(plan.grain);
            self.share(cx, &ahead, &plan, schedule, threads)
        });
        Some((parallel, grain?))
    }

    /// Threads inside a nest would keep it from being reordered, so it has them only where each iteration is large.
    fn inner_loops(&mut self, cx: &mut Context, counted: &Loop, work: &Work, mut out: Block) -> Option<Block> {
        let nest = Stmt::Loop(Box::new(counted.clone()));
        (would_interchange(cx, &mut self.analyser, &nest) || would_jam(cx, &mut self.analyser, &nest)).then_some(())?;
        let is_large = work.each.clone().compare(Relation::GreaterEqual, Expr::index(4 * self.threshold));
        let mut copy = cx.fresh(vec![nest.clone()]);
        if is_large.as_int() != Some(0) {
            copy[0].blocks_mut(&mut |inner| self.block(cx, inner));
        }
        out.push(Stmt::If(is_large, copy, vec![nest]));
        Some(out)
    }
}
