//! Matrix products that are written as three loops, in any order and with anything around the sum.
//!
//! Blocks of the two factors are packed, and the runtime's kernel adds their product to a block of sums that it holds
//! in registers. Each sum still takes its terms one at a time, in the order of the loop.
//!
//! The sums are formed where they are stored, if the rest of the nest can run before them. Otherwise they are formed
//! in a buffer, ahead of a strip of the outer loop, which then finds them there. That also serves a triangle.

mod blocks;
mod pattern;

use blocks::{Axis, Matrix, Product};
use ir::array::Purpose;
use ir::*;
use pattern::Pattern;

use super::forms::hold_if;
use super::legality::Analyser;
use super::{as_nest, part_of, replace_loops, strips};
use crate::RemarkKind;
use crate::analysis::{Access, Touch, dependence};
use crate::context::{Context, all, store};
use crate::inspect::{constant_slope, is_affine, start_and_steps, substituted, uses_any};

/// The least count of the outer loop, and of each of the others, at which packing pays.
pub const FEWEST_OUTER: i64 = 24;
const FEWEST_INNER: i64 = 20;
/// Loops that can be vectorised as they are keep up with the kernel while a factor has fewer elements than this.
const LARGEST_UNPACKED: i64 = 10_000;
/// The sums in a buffer, and the iterations of the outer loop that a strip has at least and at most.
const BUFFERED: i64 = 1 << 20;
const WIDEST_STRIP: i64 = 512;
const WIDEST_TRIANGULAR_STRIP: i64 = 128;
const LONGEST_BUFFERED_COLUMN: i64 = 1 << 20;

pub fn run(cx: &mut Context) {
    replace_loops(cx, |cx, analyser, stmt| {
        let outer = as_nest(stmt).filter(|_| !cx.options.traps)?;
        let (pattern, method) = choose(cx, analyser, outer)?;
        let mut out = Vec::new();
        let (is_large, packed) = match method {
            Method::InPlace => in_place(cx, &pattern, &mut out),
            Method::Buffered { shift } => buffered(cx, &pattern, shift, &mut out),
        };
        (is_large.as_int() != Some(0)).then_some(())?;
        cx.remark(
            outer.span,
            RemarkKind::Product,
            "these loops form a matrix product, which is done a block at a time",
        );
        out.push(Stmt::If(is_large, packed, vec![stmt.clone()]));
        Some(out)
    });
}

pub fn is_product(cx: &Context, analyser: &mut Analyser, outer: &Loop) -> bool {
    choose(cx, analyser, outer).is_some()
}

/// For a product whose outer loop is that of the sums: the rest of the nest, and then the product with the sums inside.
pub fn with_sums_inside(cx: &mut Context, analyser: &mut Analyser, outer: &Loop) -> Option<(Block, Loop)> {
    let (pattern, _) = choose(cx, analyser, outer).filter(|(pattern, _)| pattern.summed == 0)?;
    let (mut before, mut runs) = (cx.fresh(vec![Stmt::Loop(Box::new(pattern.rest(None)))]), Expr::bool(true));
    let counts = pattern.counts.clone().map(|count| {
        let count = hold_if(cx, &runs, count, &mut before);
        runs = cx.hold(runs.take().and(Expr::ZERO.less(count.clone())), &mut before);
        count
    });
    let wrap = |body, level: usize| {
        vec![Stmt::counted(pattern.indices[level], counts[level].clone(), body, false, outer.span)]
    };
    let nest = [2, 0, 1].into_iter().fold(vec![store(pattern.target.clone(), pattern.step.clone())], wrap);
    let Some(Stmt::Loop(nest)) = cx.fresh(nest).pop() else { unreachable!("it is a loop") };
    Some((before, *nest))
}

enum Method {
    InPlace,
    /// The middle loop's factor is a function of its index plus `shift` times the outer one.
    Buffered {
        shift: i128,
    },
}

fn choose<'a>(cx: &Context, analyser: &mut Analyser, outer: &'a Loop) -> Option<(Pattern<'a>, Method)> {
    Pattern::candidates(cx, outer).into_iter().find_map(|pattern| {
        if can_be_in_place(cx, analyser, &pattern) {
            return Some((pattern, Method::InPlace));
        }
        let shift = [0, 1, -1].into_iter().find(|&shift| pattern.terms_apart(shift).is_some())?;
        can_be_buffered(cx, analyser, &pattern).then_some((pattern, Method::Buffered { shift }))
    })
}

/// The accesses that stand for loads of these places in the `depth` outermost loops.
fn accesses_of(
    cx: &Context,
    analyser: &mut Analyser,
    pattern: &Pattern,
    places: &[Place],
    depth: usize,
) -> Vec<Access> {
    let mut survey = analyser.survey(&cx.body);
    (0..depth).for_each(|level| survey.enter_loop(pattern.indices[level], &pattern.counts[level]));
    let size = |place: &Place| (!matches!(place.ty, Ty::Record(_))).then(|| place.ty.scalar_size().into());
    let element = |place: &'_ Place| place.content != Content::Bytes;
    places.iter().map(|it| survey.access(Touch::of(it), false, element(it).then_some(it), size(it))).collect()
}

fn can_be_in_place(cx: &Context, analyser: &mut Analyser, pattern: &Pattern) -> bool {
    let is_rectangular = pattern.counts.iter().all(|count| !uses_any(count, &pattern.indices));
    let is_matrix = is_affine(&pattern.target.clone().address(), &pattern.indices) && pattern.is_matrix();
    if !is_rectangular || !is_matrix || pattern.terms_apart(0).is_none() {
        return false;
    }
    let others = analyser.accesses(&cx.body, &pattern.rest(None));
    let sums = &accesses_of(cx, analyser, pattern, std::slice::from_ref(&pattern.target), 3)[0];
    let factors = accesses_of(cx, analyser, pattern, &pattern.loads(), 3);
    let is_own = dependence(&cx.body, sums, sums, 3)
        .is_some_and(|found| found.levels.iter().enumerate().all(|(at, it)| at == pattern.summed || it.is_aligned()));
    let comes_first = |other: &Access| {
        dependence(&cx.body, sums, other, 1).is_none_or(|found| found.is_aligned() && other.position < pattern.path[0])
    };
    let mut writes = others.iter().filter(|it| it.is_write).chain([sums]);
    is_own
        && others.iter().all(comes_first)
        && writes.all(|write| factors.iter().all(|factor| dependence(&cx.body, write, factor, 0).is_none()))
}

/// Whether the factors and the first value of each sum can be read before the nest has stored anything.
fn can_be_buffered(cx: &Context, analyser: &mut Analyser, pattern: &Pattern) -> bool {
    let [outer, middle, _] = pattern.indices;
    let is_shaped = pattern.summed == 2
        && matches!(constant_slope(&pattern.counts[1], outer), Some(-1..=1))
        && !uses_any(&pattern.counts[2], &[outer, middle]);
    let Some(start) = pattern.start.as_ref().filter(|_| is_shaped) else { return false };
    let mut starts = Vec::new();
    start.walk(&mut |node| starts.extend(if let Expr::Load(place) = node { Some((**place).clone()) } else { None }));
    let writes = analyser.accesses(&cx.body, pattern.outer);
    let reads = [
        (accesses_of(cx, analyser, pattern, &pattern.loads(), 3), false),
        (accesses_of(cx, analyser, pattern, &starts, 2), true),
    ];
    let may_precede = |write: &Access, read: &Access, is_start: bool| {
        let is_inside = write.position == pattern.path[0];
        dependence(&cx.body, read, write, 1 + usize::from(is_inside)).is_some_and(|found| match found.levels[..] {
            [outer, _] | [outer] if outer.earlier || !outer.same => outer.earlier,
            [_, middle] => middle.earlier || middle.same && !is_start,
            _ => write.position < pattern.path[0],
        })
    };
    let mut writes = writes.iter().filter(|it| it.is_write);
    !writes
        .any(|write| reads.iter().any(|(reads, is_start)| reads.iter().any(|read| may_precede(write, read, *is_start))))
}

fn at_least(count: &Expr, least: i64) -> Expr {
    count.clone().compare(Relation::GreaterEqual, Expr::index(least))
}

/// Whether the factor that the two inner loops walk, with these counts, is too large to be left to them.
fn outgrows_loops(cx: &Context, pattern: &Pattern, counts: [&Expr; 2]) -> Expr {
    let free = pattern.free_levels().map(|level| pattern.indices[level]);
    let walks_column = |place: &Place| place.indices.len() > 1 && uses_any(&place.indices[0].index, &free);
    let is_rival = cx.options.level >= 3 && cx.options.fuses_products && pattern.loads().iter().any(walks_column);
    let [first, second] = counts.map(|count| count.clone().min(Expr::index(LARGEST_UNPACKED)).max(Expr::ZERO));
    if is_rival { at_least(&(first * second), LARGEST_UNPACKED) } else { Expr::bool(true) }
}

/// Returns the test that it pays, and the code.
fn in_place(cx: &mut Context, pattern: &Pattern, out: &mut Block) -> (Expr, Block) {
    let mut is_large = Expr::bool(true);
    let axes = [0, 1, 2].map(|level| {
        let count = hold_if(cx, &is_large, pattern.counts[level].clone(), out);
        let least = if level == 0 && pattern.summed != 0 { FEWEST_OUTER } else { FEWEST_INNER };
        is_large = cx.hold(is_large.take().and(at_least(&count, least)), out);
        Axis { index: pattern.indices[level], first: Expr::ZERO, count }
    });
    let is_large = is_large.and(outgrows_loops(cx, pattern, [&axes[1].count, &axes[2].count]));
    let [mut columns, mut rows] = pattern.free_levels();
    let mut terms = pattern.terms_apart(0).expect("the terms have been sorted");
    if uses_any(&pattern.target.indices[0].index, &[pattern.indices[columns]]) {
        (rows, columns) = (columns, rows);
        terms.iter_mut().for_each(|term| term.reverse());
    }
    let mut packed = cx.fresh(vec![Stmt::Loop(Box::new(pattern.rest(None)))]);
    let (start, mut steps) = start_and_steps(&pattern.target, &[pattern.indices[rows], pattern.indices[columns]]);
    let start = cx.hold(start, &mut packed);
    cx.hold_all(&mut steps, &mut packed);
    let sums = Matrix { object: pattern.target.object, start, steps: [steps[0].clone(), steps[1].clone()] };
    let [rows, columns, depth] = [rows, columns, pattern.summed].map(|level| axes[level].clone());
    Product { ty: pattern.target.ty, rows, columns, depth, terms, may_fuse: pattern.may_fuse }.add_to(
        cx,
        &sums,
        &mut packed,
    );
    (is_large, packed)
}

fn buffered(cx: &mut Context, pattern: &Pattern, shift: i128, out: &mut Block) -> (Expr, Block) {
    let ([outer, middle, inner], ty, shift) = (pattern.indices, pattern.target.ty, Expr::Int(shift, INDEX));
    let slope = constant_slope(&pattern.counts[1], outer).expect("the count is linear");
    let count = cx.hold(pattern.counts[0].clone(), out);
    let is_large = cx.hold(at_least(&count, FEWEST_OUTER), out);
    let first_length = hold_if(cx, &is_large, substituted(&pattern.counts[1], &[outer], &[Expr::ZERO]), out);
    let length = |index: &Expr| first_length.clone() + index.clone() * Expr::Int(slope, INDEX);
    let longest = cx.hold(first_length.clone().max(length(&(count.clone() - Expr::ONE))), out);
    let is_triangular = slope != 0 || shift != Expr::ZERO;
    let is_wide = at_least(&longest, if slope == 0 { FEWEST_INNER } else { 1 });
    let is_large = cx.hold(all([is_large, is_wide, !at_least(&longest, LONGEST_BUFFERED_COLUMN)]), out);
    let depth = hold_if(cx, &is_large, pattern.counts[2].clone(), out);

    let is_large =
        is_large.and(if slope == 0 { outgrows_loops(cx, pattern, [&longest, &depth]) } else { Expr::bool(true) });

    let mut packed = Vec::new();
    let widest = Expr::index(if is_triangular { WIDEST_TRIANGULAR_STRIP } else { WIDEST_STRIP });
    let width = Expr::index(BUFFERED).divide(longest.clone()).max(Expr::index(FEWEST_OUTER)).min(widest);
    let width = cx.hold(width.min(count.clone()), &mut packed);
    let height = cx.hold(longest + if is_triangular { width.clone() } else { Expr::ZERO }, &mut packed);
    let why = (Purpose::Variable, pattern.outer.span);
    let buffer = cx.new_buffer(&[height.clone(), width.clone()], cx.size_of(ty), why, &mut packed);
    packed.push(strips(cx, [count, width], source::Span::default(), |cx, [start, strip]| {
        let mut block = Vec::new();
        // Only an iteration whose middle loop runs has factors to read.
        let (mut first, mut last) = (start.clone(), start.clone() + strip.clone() - Expr::ONE);
        match slope {
            1 => first = first.max(Expr::ONE - first_length.clone()),
            -1 => last = last.min(first_length.clone() - Expr::ONE),
            _ => {}
        }
        let [first, last] = [first, last].map(|end| cx.hold(end, &mut block));
        let [from_first, from_last] = [&first, &last].map(|end| end.clone() * shift.clone());
        let top = cx.hold(from_first.clone().min(from_last.clone()), &mut block);
        let bottom = (from_first + length(&first)).max(from_last + length(&last));
        let rows = Axis { index: middle, count: cx.hold(bottom - top.clone(), &mut block), first: top.clone() };
        let columns = cx.hold(last + Expr::ONE - first.clone(), &mut block);
        let row = Expr::from(middle) + Expr::from(outer) * shift.clone() - top;
        let sum = buffer.place([row, Expr::from(outer) - first.clone()], ty);

        let mut sums = Vec::new();
        if is_triangular {
            let target = Box::new(Place { content: Content::Bytes, ..buffer.place([], Ty::Int(1)) });
            let bytes = buffer.strides[1].clone() * columns.clone();
            sums.push(Stmt::Fill { target, byte: Expr::Int(0, Ty::Int(1)), bytes });
        }
        let start_value = pattern.start.clone().expect("the first value is known");
        let nowhere = source::Span::default();
        let column = Stmt::counted(middle, length(&outer.into()), vec![store(sum.clone(), start_value)], true, nowhere);
        let all_columns = Loop { body: Vec::new(), count: Expr::ZERO, span: nowhere, ..*pattern.outer };
        sums.push(part_of(cx, &all_columns, [first.clone(), columns.clone()], &[column]));
        let matrix = Matrix {
            object: buffer.object,
            start: Expr::Storage(buffer.array),
            steps: [buffer.strides[0].clone(), buffer.strides[1].clone()],
        };
        let terms = pattern.terms_apart(shift.as_int().expect("it is a constant")).expect("the terms have been sorted");
        let depth = Axis { index: inner, first: Expr::ZERO, count: depth.clone() };
        let product = Product {
            ty,
            rows,
            columns: Axis { index: outer, first, count: columns.clone() },
            depth,
            terms,
            may_fuse: pattern.may_fuse,
        };
        product.add_to(cx, &matrix, &mut sums);
        block.push(Stmt::If(Expr::ZERO.less(columns), sums, Vec::new()));
        let rest = Loop { span: nowhere, ..pattern.rest(Some(sum.load())) };
        block.push(part_of(cx, &rest, [start, strip], &rest.body));
        block
    }));
    packed.push(Stmt::Release(buffer.array));
    (is_large.and(at_least(&depth, FEWEST_INNER)), packed)
}
