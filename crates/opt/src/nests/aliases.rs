//! Tests at run time whether the pointers in a nest lead to arrays that are apart, and has a form of the nest for when
//! they do. In that form what each leads to is an object of its own, so the other passes can prove what they need.

use ir::*;

use super::forms::{Forms, hold_if};
use super::{as_nest, is_plain, replace_loops};
use crate::RemarkKind;
use crate::context::{Context, all};
use crate::inspect::{
    accessed_places, constant_slope, has_call, is_affine, is_speculable, size, substituted, uses_any,
};

const LARGEST: usize = 1000;
const MOST_ARRAYS: usize = 10;
const MOST_PLACES: usize = 60;

/// The places of one object that have one base and the same strides.
struct Array {
    model: Place,
    is_written: bool,
    /// The first byte that the nest may touch, and the one after the last.
    range: Option<[Expr; 2]>,
}

struct Ranges<'a> {
    forms: Forms<'a>,
    arrays: Vec<Array>,
    /// The index of each loop around the statement in hand, with the most that it reaches.
    loops: Vec<(ValueId, Expr)>,
    /// Every loop so far runs at least once.
    runs: Expr,
    /// The loads that the nest is sure to have made, if `runs` holds.
    made: Vec<Expr>,
    out: Block,
}

pub fn version_aliases(cx: &mut Context) {
    replace_loops(cx, |cx, _, stmt| {
        let Stmt::Loop(counted) = stmt else { return None };
        // LLVM makes its own tests for a vector loop.
        let is_wanted = as_nest(stmt).is_some() || cx.module.team.is_some() && is_plain(&counted.body);
        (is_wanted && size(&counted.body) <= LARGEST).then_some(())?;
        let arrays = doubtful_arrays(&cx.body, stmt)?;
        let (forms, runs) = (Forms::new(counted), Expr::bool(true));
        let mut ranges = Ranges { forms, arrays, loops: Vec::new(), runs, made: Vec::new(), out: Vec::new() };
        ranges.counted_loop(cx, counted, counted.count.clone(), true)?;
        Some(ranges.version(cx, stmt))
    });
}

impl Array {
    fn holds(&self, place: &Place) -> bool {
        let strides = |place: &Place| place.indices.iter().map(|it| it.stride.clone()).collect::<Vec<_>>();
        (self.model.object, &self.model.base) == (place.object, &place.base) && strides(&self.model) == strides(place)
    }

    fn may_clash(&self, other: &Array, body: &Body) -> bool {
        (self.is_written || other.is_written) && body.objects_may_overlap(self.model.object, other.model.object)
    }
}

/// Those that may overlap another, where one of the two is written. `None` if there are none, or too many.
fn doubtful_arrays(body: &Body, nest: &Stmt) -> Option<Vec<Array>> {
    let (mut places, mut stored) = (Vec::new(), Vec::new());
    accessed_places(nest, &mut |place| places.push(place));
    nest.walk(&mut |stmt| stored.extend(if let Stmt::Store(place, _) = stmt { Some(&**place) } else { None }));
    let mut arrays: Vec<Array> = Vec::new();
    for &place in &places {
        if !arrays.iter().any(|array| array.holds(place)) {
            arrays.push(Array { model: place.clone(), is_written: false, range: None });
        }
    }
    arrays.iter_mut().for_each(|array| array.is_written = stored.iter().any(|place| array.holds(place)));
    // Two views of one variable are nearly sure to overlap.
    let is_other = |one: &Place, other: &Place| {
        let (first, second) = (body.root(one.object), body.root(other.object));
        first != second || body.objects[first].origin == Origin::Pointee && one.base != other.base
    };
    let clashes = |array: &Array| {
        let mut own = places.iter().filter(|place| array.holds(place));
        own.any(|place| {
            let others = if array.is_written { &places } else { &stored };
            others.iter().any(|other| is_other(place, other) && body.may_overlap(place, other))
        })
    };
    let is_doubtful: Vec<_> = arrays.iter().map(clashes).collect();
    let arrays: Vec<_> = arrays.into_iter().zip(is_doubtful).filter(|it| it.1).map(|it| it.0).collect();
    let count = places.iter().filter(|place| arrays.iter().any(|array| array.holds(place))).count();
    let is_unknown = places.iter().any(|place| body.root_origin(place.object) == Origin::Unknown);
    let is_opaque = is_unknown || has_call(std::slice::from_ref(nest));
    (!is_opaque && (2..=MOST_ARRAYS).contains(&arrays.len()) && count <= MOST_PLACES).then_some(arrays)
}

impl Ranges<'_> {
    /// `is_sure` tells that no condition guards it.
    fn counted_loop(&mut self, cx: &mut Context, counted: &Loop, count: Expr, is_sure: bool) -> Option<()> {
        let count = self.extreme(&count, true)?;
        let count = self.evaluate(cx, count, is_sure)?;
        self.runs = cx.hold(self.runs.take().and(Expr::ZERO.less(count.clone())), &mut self.out);
        let last = cx.hold(count - Expr::ONE, &mut self.out);
        self.loops.push((counted.index, last));
        self.block(cx, &counted.body, is_sure)?;
        self.loops.pop().map(drop)
    }

    fn block(&mut self, cx: &mut Context, block: &[Stmt], is_sure: bool) -> Option<()> {
        for stmt in block {
            let mut places: Vec<&Place> = Vec::new();
            stmt.parts(&mut |part| {
                places.extend(if let Part::Place(place) = part { Some(place) } else { None });
                if !matches!(part, Part::Block(_)) {
                    part.walk_exprs(&mut |expr| {
                        places.extend(if let Expr::Load(it) = expr { Some(&**it) } else { None })
                    });
                }
            });
            places.into_iter().try_for_each(|place| self.place(cx, place, is_sure))?;
            match stmt {
                Stmt::Loop(inner) => self.counted_loop(cx, inner, self.forms.count(cx, inner)?, is_sure)?,
                Stmt::If(_, then, otherwise) => {
                    [then, otherwise].iter().try_for_each(|it| self.block(cx, it, false))?
                }
                _ => {}
            }
        }
        Some(())
    }

    fn place(&mut self, cx: &mut Context, place: &Place, is_sure: bool) -> Option<()> {
        let Some(position) = self.arrays.iter().position(|array| array.holds(place)) else { return Some(()) };
        let address = self.forms.closed(cx, &place.clone().address())?;
        let indices: Vec<_> = self.loops.iter().map(|it| it.0).collect();
        let (Expr::Address(place), true) = (&address, is_affine(&address, &indices)) else { return None };
        (place.content == Content::Data).then_some(())?;
        let start = cx.body.convert(Conversion::Bits, INDEX, place.base.clone());
        let (mut low, mut high) = (start.clone(), start + cx.size_of(place.ty));
        let offset = Index { index: place.offset.clone(), stride: Expr::ONE };
        for Index { index, stride } in place.indices.iter().chain([&offset]) {
            let [least, most] = [self.extreme(index, false)?, self.extreme(index, true)?].map(|it| it * stride.clone());
            (low, high) = (low + least.clone().min(most.clone()), high + least.max(most));
        }
        let (low, high) = (self.evaluate(cx, low, is_sure)?, self.evaluate(cx, high, is_sure)?);
        let range = &mut self.arrays[position].range;
        let [least, most] = range.take().unwrap_or([low.clone(), high.clone()]);
        *range = Some([least.min(low), most.max(high)].map(|end| cx.hold(end, &mut self.out)));
        Some(())
    }

    /// The least or the greatest value that a closed form takes in the loops.
    fn extreme(&self, expr: &Expr, is_greatest: bool) -> Option<Expr> {
        self.loops.iter().try_fold(expr.clone(), |expr, (index, last)| {
            let rises = constant_slope(&expr, *index)? > 0;
            let end = if rises == is_greatest { last.clone() } else { Expr::ZERO };
            Some(if uses_any(&expr, &[*index]) { substituted(&expr, &[*index], &[end]) } else { expr })
        })
    }

    fn evaluate(&mut self, cx: &mut Context, expr: Expr, is_sure: bool) -> Option<Expr> {
        let mut is_safe = true;
        expr.walk(&mut |node| {
            let may_fail = matches!(node, Expr::Load(_) | Expr::Binary(Binary::Divide | Binary::Remainder, _));
            if may_fail && !is_speculable(&cx.body, node) && !self.made.contains(node) {
                is_safe &= is_sure;
                self.made.push(node.clone());
            }
        });
        is_safe.then(|| hold_if(cx, &self.runs, expr, &mut self.out))
    }

    fn version(mut self, cx: &mut Context, nest: &Stmt) -> Block {
        let mut tests = vec![self.runs];
        for (position, array) in self.arrays.iter().enumerate() {
            for other in self.arrays[..position].iter().filter(|other| array.may_clash(other, &cx.body)) {
                let [[low, high], [other_low, other_high]] =
                    [array, other].map(|it| it.range.clone().expect("each array has a place in the nest"));
                tests.push(
                    high.compare(Relation::LessEqual, other_low).or(other_high.compare(Relation::LessEqual, low)),
                );
            }
        }
        let mut apart = vec![nest.clone()];
        // The others keep their objects, and with them all that is known of them.
        self.arrays.retain(|array| cx.body.root_origin(array.model.object) == Origin::Pointee);
        for array in &self.arrays {
            let name = cx.name_of(array.model.object).map_or(String::new(), |name| name.replace('`', ""));
            let object = cx.body.objects.push(Object { name, origin: Origin::Local, is_target: false });
            PartMut::Block(&mut apart).rewrite_places(&mut |place| {
                if array.holds(place) {
                    place.object = object;
                }
            });
        }
        nest.walk(&mut |stmt| {
            if let Stmt::Loop(counted) = stmt {
                cx.remark(
                    counted.span,
                    RemarkKind::Apart,
                    "this loop has a form for arrays that turn out not to overlap",
                );
            }
        });
        let apart = [vec![Stmt::Transfer(Expr::NULL)], cx.fresh(apart), vec![Stmt::Transfer(Expr::NULL)]].concat();
        self.out.push(Stmt::If(all(tests), apart, vec![nest.clone()]));
        self.out
    }
}
