//! What the iterations of a loop hand to one another, and so whether they may be interleaved or run at once.

use ir::*;
use source::Span;

use super::accumulators::Accumulator;
use super::scalars::{Scalars, is_scalar};
use super::shape::{Nest, Piece};
use super::work_arrays::{WorkArray, allowing_work_arrays};
use crate::RemarkKind;
use crate::analysis::{Access, Dependence, Element, Reached, Survey, Symbols, Touch, dependence, touches};
use crate::context::Context;
use crate::inspect::{Address, has_loop, uses_one_of, values_defined_by};

/// The most pairs of accesses in a loop that are compared.
const MOST_PAIRS: usize = 40_000;
/// The most steps by which one iteration may have to stay behind the one before.
const LONGEST_LAG: i128 = 4;

/// The definitions of the values that are known before the loop in hand.
pub struct Analyser(Symbols);

/// The storage that need not tie one iteration to another.
#[derive(Default)]
pub struct Own {
    /// Each iteration sets these before it uses them.
    pub private: Vec<Place>,
    pub accumulators: Vec<Accumulator>,
    /// Nothing in these lasts from one iteration to the next.
    pub objects: Vec<ObjectId>,
}

/// Leave to interleave the iterations of a loop.
pub struct Plan {
    /// The scalars that each iteration needs a copy of.
    pub private: Vec<Place>,
    /// The same for arrays.
    pub work_arrays: Vec<WorkArray>,
    /// In its inner loops, each iteration has to stay this many steps behind the one before.
    pub lag: i128,
}

impl Plan {
    /// Whether any number of iterations may go through the inner loops in step.
    pub fn is_unlimited(&self) -> bool {
        self.lag == 0 && self.work_arrays.is_empty()
    }
}

/// What one iteration may hand to another.
pub enum Obstacle {
    Size,
    Object {
        object: ObjectId,
        distance: Option<i128>,
    },
    /// Two names that may be for the same storage.
    Overlap([ObjectId; 2]),
    Call,
    Exit,
}

impl Obstacle {
    fn new(write: &Access, other: &Access, found: &Dependence) -> Obstacle {
        match (write.touch.object(), other.touch.object()) {
            (Some(one), Some(two)) if one != two && !found.is_same_array => Obstacle::Overlap([one, two]),
            (Some(object), _) => Obstacle::Object { object, distance: found.levels[0].distance.map(i128::abs) },
            (None, _) => Obstacle::Call,
        }
    }

    pub fn report(&self, cx: &mut Context, span: Span, change: &str) {
        let is_spare_form = || cx.remarks.iter().any(|it| (it.span, it.kind) == (span, RemarkKind::Apart));
        match *self {
            _ if !cx.options.explains => return,
            // What the compiler has made of a loop is no concern of the user's.
            Obstacle::Object { object, .. } if cx.name_of(object).is_none() => return,
            Obstacle::Overlap(_) if is_spare_form() => return,
            _ => {}
        }
        cx.remark(span, RemarkKind::Hindered, format!("this loop is not {change}: {}", self.reason(cx)));
    }

    pub fn reason(&self, cx: &Context) -> String {
        let name = |object| cx.name_of(object).unwrap_or("a value that it gathers".into());
        match *self {
            Obstacle::Size => "it is too large to analyse".into(),
            Obstacle::Call => "it has I/O, a volatile variable or a call that may have side effects".into(),
            Obstacle::Exit => "a jump may leave it".into(),
            Obstacle::Overlap([one, other]) if name(one) != name(other) => {
                format!("{} and {} may share storage", name(one), name(other))
            }
            Obstacle::Object { object, distance: Some(distance) } => {
                format!("iterations {distance} apart use the same element of {}", name(object))
            }
            Obstacle::Object { object, .. } | Obstacle::Overlap([object, _]) => {
                format!("its iterations may depend on each other through {}", name(object))
            }
        }
    }
}

impl Own {
    /// With the accumulators that `is_free` accepts.
    pub fn new(body: &Body, counted: &Loop, scalars: &Scalars, is_free: impl Fn(&Accumulator) -> bool) -> Own {
        let (private, others): (Vec<_>, Vec<_>) =
            unshared(body, counted, scalars.stored.clone()).into_iter().partition(|it| !scalars.is_exposed(it));
        let accumulators = others.iter().filter_map(|place| Accumulator::find(&counted.body, place));
        let mut own = Own { private, accumulators: accumulators.filter(is_free).collect(), objects: Vec::new() };
        // An access is known by its object, so the elements of one array are all taken or all left.
        let left: Vec<_> =
            scalars.stored.iter().filter(|it| own.places().all(|own| own != *it)).map(Touch::of).collect();
        own.private.retain(|place| !left.contains(&Touch::of(place)));
        own.accumulators.retain(|it| !left.contains(&Touch::of(&it.place)));
        walk_block(&counted.body, &mut |stmt| {
            if let Stmt::Define(_, definition) = stmt {
                own.objects.push(definition.object);
            }
        });
        own
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        self.private.iter().chain(self.accumulators.iter().map(|it| &it.place))
    }

    pub fn holds(&self, body: &Body, access: &Access) -> bool {
        self.places().any(|place| Touch::of(place) == access.touch)
            || access
                .touch
                .object()
                .is_some_and(|object| [object, body.root(object)].iter().any(|it| self.objects.contains(it)))
    }
}

impl Analyser {
    pub fn new(cx: &Context) -> Analyser {
        Analyser(Symbols::new(cx.options.wraps))
    }

    /// Takes note of a statement that the walk goes past or into.
    pub fn pass(&mut self, cx: &Context, stmt: &Stmt) {
        self.0.pass(&cx.body, stmt);
    }

    /// A survey that can be compared with the last one.
    pub fn survey<'a>(&'a mut self, body: &'a Body) -> Survey<'a> {
        Survey::new(body, &mut self.0)
    }

    /// Those in the body of a loop, in the order of the text.
    pub fn accesses(&mut self, body: &Body, counted: &Loop) -> Vec<Access> {
        self.0.forget_memory();
        let mut survey = self.survey(body);
        survey.counted_loop(counted);
        survey.accesses.drain(..).filter(|access| !access.counts.is_empty()).collect()
    }

    /// Interleaving runs each piece of a nest for several iterations, in their order, before the next piece. So a
    /// dependence may lead to a later piece or stay in a leaf. Within a shared loop it must not lead backwards.
    pub fn plan(&mut self, cx: &Context, nest: &Nest) -> Result<Plan, Obstacle> {
        let is_free = |it: &Accumulator| it.is_exact(cx.options);
        let mut own = Own::new(&cx.body, nest.outer, &Scalars::of_pieces(&nest.pieces), is_free);
        let test = |analyser: &mut Analyser, own: &Own| analyser.lag(&cx.body, nest, own);
        let (lag, work_arrays) = allowing_work_arrays(cx, self, nest.outer, &mut own, test)?;
        Ok(Plan { private: own.private, work_arrays, lag })
    }

    fn lag(&mut self, body: &Body, nest: &Nest, own: &Own) -> Result<i128, Obstacle> {
        let mut lag = 0;
        let is_harmless = |write: &Access, other: &Access, found: &Dependence| {
            let (outer, (first, second)) = (found.levels[0], (nest.piece_of(write), nest.piece_of(other)));
            match (&nest.pieces[first], &found.levels[1..]) {
                _ if first != second => !if first < second { outer.earlier } else { outer.later },
                (Piece::Leaf(_), _) => true,
                (Piece::Loop(_, inner), [within]) if inner.iter().all(Piece::is_flat) => {
                    let is_reversed = outer.later && within.earlier || outer.earlier && within.later;
                    let steps = if is_reversed { within.distance.map(i128::abs) } else { Some(0) };
                    steps.inspect(|&steps| lag = lag.max(steps)).is_some_and(|steps| steps <= LONGEST_LAG)
                }
                _ => false,
            }
        };
        self.each_carried(body, nest.outer, own, 2, is_harmless)?;
        Ok(lag)
    }

    /// Whether an innermost loop meets the terms of [`Loop::is_independent`], with no accumulator.
    pub fn independence(&mut self, body: &Body, counted: &Loop) -> Result<(), Obstacle> {
        let mut own = Own::new(body, counted, &Scalars::of_block(&counted.body), |_| false);
        own.private.retain(|place| matches!(place.base, Expr::Slot(_)));
        self.parallelism(body, counted, &own)
    }

    /// Whether an innermost loop waits on a sum or a recurrence, which keeps it from being vectorised.
    pub fn waits(&mut self, cx: &Context, counted: &Loop) -> bool {
        let is_free = |it: &Accumulator| it.may_be_reordered(cx.options);
        let own = Own::new(&cx.body, counted, &Scalars::of_block(&counted.body), is_free);
        !counted.is_independent
            && counted.promise != Promise::Simd
            && self.parallelism(&cx.body, counted, &own).is_err()
    }

    /// Whether no iteration stores what another uses, beyond `own`.
    pub fn parallelism(&mut self, body: &Body, counted: &Loop, own: &Own) -> Result<(), Obstacle> {
        let is_concurrent = counted.promise == Promise::Concurrent && !has_label(&counted.body);
        self.each_carried(body, counted, own, 1, |write, other, found| {
            // Programs break the promise with sums and recurrences, and expect them to work.
            let moves = |element: &Element| element.subscripts.iter().any(|subscript| subscript.depth() > 0);
            let elements = write.element.iter().chain(write.slab.iter().map(|slab| &slab.1));
            let is_credible = found.levels[0].distance.is_none() && elements.into_iter().any(moves);
            // A read that no write of its own iteration can come before is of something that no other one stores.
            is_concurrent && is_credible && (other.is_write || other.surely_precedes(write))
        })
    }

    /// Marks the innermost loops of `block` that are independent, which spares LLVM tests that it may give up on.
    pub fn mark_independent(&mut self, cx: &Context, block: &mut Block) {
        for stmt in block {
            if let Stmt::Loop(counted) = stmt
                && !counted.is_independent
                && !has_loop(&counted.body)
                && super::is_plain(&counted.body)
            {
                counted.is_independent = self.independence(&cx.body, counted).is_ok();
            }
            self.pass(cx, stmt);
            stmt.blocks_mut(&mut |inner| self.mark_independent(cx, inner));
        }
    }

    /// Asks of each dependence between different iterations, over at most `levels` loops, whether it is harmless. It
    /// is given a write first.
    fn each_carried(
        &mut self,
        body: &Body,
        counted: &Loop,
        own: &Own,
        levels: usize,
        mut is_harmless: impl FnMut(&Access, &Access, &Dependence) -> bool,
    ) -> Result<(), Obstacle> {
        let mut accesses = self.accesses(body, counted);
        accesses.retain(|access| !own.holds(body, access));
        let writes = accesses.iter().filter(|access| access.is_write);
        if writes.clone().count() * accesses.len() > MOST_PAIRS {
            return Err(Obstacle::Size);
        }
        for (write, other) in writes.flat_map(|write| accesses.iter().map(move |other| (write, other))) {
            let is_together = write.position == other.position;
            let common = if is_together { levels.min(write.counts.len()).min(other.counts.len()) } else { 1 };
            match dependence(body, write, other, common) {
                Some(found) if !found.levels[0].is_aligned() && !is_harmless(write, other, &found) => {
                    return Err(Obstacle::new(write, other, &found));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Those of `scalars` that stay at one address, and that nothing else in the loop may overlap.
pub fn unshared(body: &Body, counted: &Loop, mut scalars: Vec<Place>) -> Vec<Place> {
    if scalars.is_empty() {
        return scalars;
    }
    let own: rustc_hash::FxHashSet<_> = counted.body.iter().flat_map(values_defined_by).collect();
    let is_fixed = |scalar: &Place| !uses_one_of(&scalar.clone().address(), &own);
    scalars.retain(|scalar| is_fixed(scalar) && !matches!(scalar.base, Expr::Storage(_)));
    let mut exclude = |touch: Touch, place: Option<&Place>| {
        let is_known = |scalar: &Place, place: &Place| {
            scalar == place || is_scalar(place) && scalar.base == place.base && Address::are_apart(scalar, place)
        };
        scalars.retain(|it| place.is_some_and(|place| is_known(it, place)) || !touch.meets(Touch::of(it), body));
    };
    walk_block(&counted.body, &mut |stmt| {
        let is_call = matches!(stmt, Stmt::Call(_));
        touches(stmt, &mut |touch, is_write, reached| match reached {
            // What a call stores to is not among the scalars, so it must not be mistaken for one beside it.
            Reached::Value(place) if !(is_call && is_write) || place.indices.is_empty() => exclude(touch, Some(place)),
            _ => exclude(touch, None),
        });
        stmt.parts(&mut |part| {
            let lent = if let (Part::Expr(expr), true) = (&part, is_call) { Some(*expr) } else { None };
            if !matches!(part, Part::Block(_)) {
                part.walk_exprs(&mut |expr| match expr {
                    Expr::Load(place) => exclude(Touch::of(place), Some(place)),
                    Expr::Address(place) if !lent.is_some_and(|lent| std::ptr::eq(lent, expr)) => {
                        exclude(Touch::Deep(place.object), None)
                    }
                    _ => {}
                });
            }
        });
    });
    scalars
}
