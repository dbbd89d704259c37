//! Distribution: a loop that has to run in order becomes one that need not, followed by what is left.
//!
//! A sum of exponentials, say, becomes a vector loop that stores a strip of terms, and a loop that adds them up.

mod naming;

use ir::array::Purpose;
use ir::*;
use rustc_hash::FxHashSet;

use super::legality::{Analyser, Own};
use super::scalars::{Scalars, exists};
use super::{is_plain, part_of, replace_loops, strips};
use crate::RemarkKind;
use crate::analysis::{Access, Writes, dependence};
use crate::context::{Context, store};
use crate::inspect::{
    HEAVY, any_expr, calls_or_stops, cost, has_call, has_loop, has_unordered_step, leaves, mentions, size, uses_one_of,
    values_defined_by,
};

const LARGEST: usize = 5000;
const MOST_ROUNDS: u32 = 3;
/// A strip this short lets the processor run the second part of one beside the first part of the next.
const STRIP: i64 = 16;
/// The least arithmetic that is worth a loop of its own, and what each value that it hands on adds to that.
const LEAST_WORK: u32 = 16;
const HANDING_ON: u32 = 2;

pub struct Split {
    /// Its iterations are independent.
    pub ahead: Block,
    behind: Block,
    /// The values that the first part stores for the second.
    passed: Vec<ValueId>,
}

pub fn run(cx: &mut Context) {
    replace_loops(cx, |cx, analyser, stmt| {
        let Stmt::Loop(counted) = stmt else { return None };
        let is_long = counted.count.as_int().is_none_or(|count| count >= STRIP.into());
        let is_ordered = !counted.is_independent && counted.promise != Promise::Simd;
        (is_long && is_ordered && !has_loop(&counted.body) && is_heavy(&cx.body, &counted.body)).then_some(())?;
        let split = Split::new(cx, analyser, counted, &[])
            .filter(|split| !has_call(&split.ahead) && is_heavy(&cx.body, &split.ahead) && split.is_worthwhile(cx))?;
        cx.remark(
            counted.span,
            RemarkKind::Distributed,
            "what need not wait for other iterations has a loop of its own",
        );
        Some(split.emit(cx, counted, STRIP, |cx, mut ahead| {
            ahead.is_independent = analyser.independence(&cx.body, &ahead).is_ok();
            vec![Stmt::Loop(Box::new(ahead))]
        }))
    });
}

pub fn is_heavy(body: &Body, block: &Block) -> bool {
    let is_real = any_expr(block, |it| matches!(it, Expr::Load(place) if matches!(place.ty, Ty::Real(..=8))));
    has_long_operation(block) || is_real && (2 * LEAST_WORK..HEAVY).contains(&cost(body, Part::Block(block)))
}

/// Whether `block` has a slow operation that has a vector form.
pub fn has_long_operation(block: &Block) -> bool {
    use Math::*;
    const LONG: [Math; 8] = [Sqrt, Exp, Log, Log10, Pow, Hypot, Erf, Erfc];
    const ANGULAR: [Math; 13] = [Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh];
    any_expr(block, |expr| matches!(expr, Expr::Math(it, _) if LONG.contains(it) || ANGULAR.contains(it)))
}

impl Split {
    /// `None` if no part of the loop has to run in order, or the parts cannot be told apart.
    /// Nothing lasts from one iteration to the next in `scratch`.
    pub fn new(cx: &mut Context, analyser: &mut Analyser, counted: &Loop, scratch: &[ObjectId]) -> Option<Split> {
        let is_closed = !calls_or_stops(&counted.body) && !leaves(&counted.body);
        (is_closed && size(&counted.body) <= LARGEST && counted.count.is_atom()).then_some(())?;
        let mut own = Own::new(&cx.body, counted, &Scalars::of_block(&counted.body), |_| false);
        own.private.retain(|place| exists(&cx.body, place));
        own.objects.extend(scratch);
        let (mut tied, mut whole, mut rounds) = (Vec::new(), counted.clone(), 0..MOST_ROUNDS);
        // Each round shows more of the scalars that belong to the second part.
        let (is_behind, accesses) = loop {
            let accesses = analyser.accesses(&cx.body, &whole);
            let is_behind = behind(&cx.body, &whole.body, &accesses, &own);
            let known = tied.len();
            // Until its branches have been taken apart, a statement holds back more than it has to.
            let is_tied = |access: &Access| known > 0 || !own.holds(&cx.body, access);
            for access in accesses.iter().filter(|it| it.is_write && is_behind[it.position] && is_tied(it)) {
                tied.extend((!tied.contains(&access.touch)).then_some(access.touch));
            }
            if tied.len() == known || rounds.next().is_none() {
                break (is_behind, accesses);
            }
            whole.body = naming::with_named_values(cx, &counted.body, &tied, &mut own.private);
        };
        let owned = |part: bool| {
            accesses
                .iter()
                .filter(|it| own.holds(&cx.body, it))
                .filter(|it| is_behind[it.position] == part)
                .collect::<Vec<_>>()
        };
        let (early, late) = (owned(false), owned(true));
        let is_torn = late.iter().any(|one| early.iter().any(|other| one.touch.meets(other.touch, &cx.body)));
        // Jumps and buffers all belong to the first part.
        let first = is_behind.iter().position(|&it| it)?;
        let stays = |(at, stmt): (usize, &Stmt)| match stmt {
            _ if is_plain(std::slice::from_ref(stmt)) && !is_behind[at] => true,
            _ if is_behind[at] => is_plain(std::slice::from_ref(stmt)) && !uses_buffer(stmt, &whole.body),
            _ => at < first || !stmt.any(&mut |it| it.is_terminator() || matches!(it, Stmt::Label(_))),
        };
        (!is_torn && whole.body.iter().enumerate().all(stays)).then_some(())?;
        // A SUM would be grouped in another way.
        Split::from_parts(cx, &whole, &is_behind).filter(|split| !has_unordered_step(&cx.body, &split.behind))
    }

    fn from_parts(cx: &Context, whole: &Loop, is_behind: &[bool]) -> Option<Split> {
        let (writes, mut split) = (Writes::of(&whole.body), Split { ahead: vec![], behind: vec![], passed: vec![] });
        let mut held = FxHashSet::default();
        let mut repeated = Vec::new();
        for (stmt, &is_behind) in whole.body.iter().zip(is_behind) {
            if is_behind {
                split.behind.push(stmt.clone());
                continue;
            }
            match stmt {
                Stmt::Let(_, expr)
                    if cost(&cx.body, Part::Expr(expr)) <= 1
                        && !uses_one_of(expr, &held)
                        && !writes.may_affect(&cx.body, expr) =>
                {
                    repeated.push(stmt.clone())
                }
                _ => held.extend(values_defined_by(stmt)),
            }
            split.ahead.push(stmt.clone());
        }
        split.passed.extend(held.into_iter().filter(|&it| split.behind.iter().any(|stmt| mentions(stmt, &it.into()))));
        split.passed.sort_unstable();
        split.behind.splice(..0, repeated);
        split.passed.iter().all(|&value| !matches!(cx.body.values[value], Ty::Ptr | Ty::Record(_))).then_some(split)
    }

    pub fn is_worthwhile(&self, cx: &Context) -> bool {
        let ahead = cost(&cx.body, Part::Block(&self.ahead));
        ahead >= LEAST_WORK + HANDING_ON * self.passed.len() as u32 && ahead > cost(&cx.body, Part::Block(&self.behind))
    }

    /// The two loops, a strip at a time, then the whole loop for the few iterations that would not fill vectors.
    /// `run_ahead` gives the code that runs the first.
    pub fn emit(
        self,
        cx: &mut Context,
        counted: &Loop,
        strip: i64,
        run_ahead: impl FnOnce(&mut Context, Loop) -> Block,
    ) -> Block {
        let (Split { mut ahead, mut behind, passed }, mut out, mut releases) = (self, Vec::new(), Vec::new());
        let most = counted.count.clone().max(Expr::ZERO).divide(Expr::index(STRIP)) * Expr::index(STRIP);
        let most = cx.hold(most, &mut out);
        let line = strips(cx, [most.clone(), Expr::index(strip)], source::Span::default(), |cx, [start, length]| {
            let range = [start, if strip == STRIP { Expr::index(STRIP) } else { length }];
            let position = Expr::from(counted.index) - range[0].clone();
            for value in passed {
                let (ty, why) = (cx.body.values[value], (Purpose::Variable, counted.span));
                let buffer = cx.new_buffer(&[Expr::index(strip)], cx.size_of(ty), why, &mut out);
                ahead.push(store(buffer.place([position.clone()], ty), value.into()));
                behind.insert(0, Stmt::Let(value, buffer.place([position.clone()], ty).load()));
                releases.push(Stmt::Release(buffer.array));
            }
            let plain =
                Loop { body: Vec::new(), count: Expr::ZERO, is_independent: false, promise: Promise::None, ..*counted };
            let Stmt::Loop(first) = part_of(cx, &plain, range.clone(), &ahead) else { unreachable!("it is a loop") };
            [run_ahead(cx, *first), vec![part_of(cx, &plain, range, &behind)]].concat()
        });
        let rest = part_of(cx, counted, [most.clone(), counted.count.clone() - most], &counted.body);
        [out, vec![line], releases, vec![rest]].concat()
    }
}

fn uses_buffer(stmt: &Stmt, block: &[Stmt]) -> bool {
    any_stmt(block, &mut |it| matches!(it, Stmt::Define(array, _) if mentions(stmt, &Expr::Storage(*array))))
}

/// For each statement, whether it waits for an earlier iteration, or for a statement that does.
fn behind(body: &Body, block: &[Stmt], accesses: &[Access], own: &Own) -> Vec<bool> {
    let mut is_behind = vec![false; block.len()];
    let mut follows = vec![Vec::new(); block.len()];
    for (write, other) in
        accesses.iter().filter(|it| it.is_write).flat_map(|it| accesses.iter().map(move |to| (it, to)))
    {
        let Some(found) = dependence(body, write, other, 1) else { continue };
        let is_private = own.holds(body, write);
        is_behind[other.position] |= found.levels[0].later && !is_private;
        is_behind[write.position] |= found.levels[0].earlier && !is_private;
        if found.levels[0].same {
            follows[write.position.max(other.position)].push(write.position.min(other.position));
        }
    }
    let mut late = FxHashSet::default();
    for (position, stmt) in block.iter().enumerate() {
        let mut waits = follows[position].iter().any(|&earlier| is_behind[earlier]);
        stmt.walk_exprs(&mut |expr| waits |= matches!(expr, Expr::Value(value) if late.contains(value)));
        is_behind[position] |= waits;
        if is_behind[position] {
            late.extend(values_defined_by(stmt));
        }
    }
    is_behind
}
