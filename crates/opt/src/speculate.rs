//! Makes a second copy of a row of array statements, for the usual case: nothing has to be reallocated, and the arrays
//! that they share have one shape. In that copy nothing stands between the loops and their counts are equal, so they
//! can be fused.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::*;
use rustc_hash::FxHashSet;

use crate::RemarkKind;
use crate::analysis::Writes;
use crate::context::{Context, all, store};
use crate::inspect::{
    accessed_places, count_uses, has_calls_or_jumps, is_speculable, size, used_values, uses_one_of, values_defined_by,
};

/// The most code that is copied for one row.
const LARGEST: usize = 3000;

struct Speculator {
    /// The values that look like the extent of a whole array.
    extents: EntitySet<ValueId>,
    /// How often each value is used in the function.
    uses: SecondaryMap<ValueId, i32>,
    has_changed: bool,
}

/// Loops that hold nothing but each other, the outermost first, and the arrays that they walk from corner to corner.
struct Nest {
    counts: Vec<Expr>,
    arrays: Vec<ObjectId>,
}

pub fn run(cx: &mut Context) {
    let mut speculator = Speculator { extents: EntitySet::new(), uses: count_uses(&cx.body.block), has_changed: false };
    walk_block(&cx.body.block, &mut |stmt| {
        if let Stmt::Let(value, expr) = stmt
            && speculator.is_extent(expr)
        {
            speculator.extents.insert(*value);
        }
    });
    if !cx.options.for_size {
        cx.with_block(|cx, block| speculator.block(cx, block));
    }
    if speculator.has_changed {
        crate::simplify::run(cx);
    }
}

fn is_rare_branch(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::If(_, then, otherwise) if is_unlikely(then) && otherwise.is_empty())
}

/// Whether it may stand between the loops of a row.
fn is_glue(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..) | Stmt::Define(..) | Stmt::Release(_))
        || is_rare_branch(stmt)
}

impl Nest {
    fn of(stmt: &Stmt) -> Option<Nest> {
        let (mut indices, mut counts, mut current) = (Vec::new(), Vec::new(), Some(stmt));
        while let Some(Stmt::Loop(counted)) = current
            && counted.is_independent
        {
            indices.insert(0, Expr::from(counted.index));
            counts.push(counted.count.clone());
            current =
                counted.body.last().filter(|_| counted.body.iter().rev().skip(1).all(|it| matches!(it, Stmt::Let(..))));
        }
        if counts.is_empty() || has_calls_or_jumps(stmt) {
            return None;
        }
        let mut arrays = Vec::new();
        accessed_places(stmt, &mut |place| {
            if place.indices.iter().map(|it| &it.index).filter(|index| indices.contains(index)).eq(&indices) {
                arrays.push(place.object);
            }
        });
        Some(Nest { counts, arrays })
    }
}

impl Speculator {
    fn is_extent(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Value(value) => self.extents.contains(*value),
            Expr::Load(place) => place.content == Content::Extent,
            Expr::Convert(_, _, operand) => self.is_extent(operand),
            Expr::Binary(Binary::Max, operands) => operands[1] == Expr::ZERO && self.is_extent(&operands[0]),
            _ => false,
        }
    }

    /// Whether `next` probably has the shape of `row`.
    fn continues(&self, row: &Nest, next: &Nest) -> bool {
        let may_agree = |(one, other): (&Expr, &Expr)| {
            one == other
                || self.is_extent(one) && self.is_extent(other)
                || [one, other].iter().any(|it| self.is_extent(it))
                    && [one, other].iter().any(|it| it.as_int().is_some())
        };
        row.counts.len() == next.counts.len()
            && row.counts.iter().zip(&next.counts).all(may_agree)
            && next.arrays.iter().any(|array| row.arrays.contains(array))
    }

    fn block(&mut self, cx: &mut Context, block: &mut Block) {
        block.iter_mut().for_each(|stmt| stmt.blocks_mut(&mut |inner| self.block(cx, inner)));
        let (mut start, mut floor) = (0, 0);
        while start < block.len() {
            let loops = self.row_at(block, start);
            start = loops.last().map_or(start, |&last| last) + 1;
            if loops.len() > 1
                && let Some(range) = balanced(block, loops[0]..start, floor)
                && let Some(versions) = self.version(
                    cx,
                    &block[range.clone()],
                    &loops.iter().map(|it| it - range.start).collect::<Vec<_>>(),
                )
            {
                start = range.start + versions.len();
                floor = start;
                block.splice(range, versions);
                self.has_changed = true;
            }
        }
    }

    /// The positions of the loops in the row that begins at `start`. A loop that shares no array with those before it
    /// belongs too, if a later one joins them.
    fn row_at(&self, block: &[Stmt], start: usize) -> Vec<usize> {
        let Some(mut row) = Nest::of(&block[start]) else { return Vec::new() };
        let (mut loops, mut waiting) = (vec![start], Vec::<(usize, Nest)>::new());
        for (position, stmt) in block.iter().enumerate().skip(start + 1).filter(|(_, stmt)| !is_glue(stmt)) {
            let Some(next) = Nest::of(stmt).filter(|next| next.counts.len() == row.counts.len() && waiting.len() < 4)
            else {
                break;
            };
            waiting.push((position, next));
            while let Some(joined) = waiting.iter().position(|(_, nest)| self.continues(&row, nest)) {
                let (position, nest) = waiting.remove(joined);
                loops.push(position);
                row.arrays.extend(nest.arrays);
            }
        }
        loops.sort_unstable();
        loops
    }

    /// What replaces `original`, whose loops are at `loops`. `None` if there is nothing to assume, or no way to test it.
    fn version(&mut self, cx: &mut Context, original: &[Stmt], loops: &[usize]) -> Option<Block> {
        if size(original) > LARGEST {
            return None;
        }
        let mut renamer = Renamer::default();
        let fast = renamer.copy_block(&mut cx.body, original);
        let first = Nest::of(&fast[loops[0]])?.counts;
        let mut assumptions = Vec::new();
        for &position in &loops[1..] {
            let pairs = first.iter().cloned().zip(Nest::of(&fast[position])?.counts);
            assumptions.extend(pairs.filter(|(one, other)| one != other).map(|(one, other)| one.equals(other)));
        }
        let (rare, mut fast): (Block, Block) = fast.into_iter().partition(is_rare_branch);
        assumptions.extend(
            rare.into_iter()
                .filter_map(|stmt| if let Stmt::If(condition, ..) = stmt { Some(!condition) } else { None }),
        );
        let holds = Some(all(assumptions)).filter(|holds| holds.as_int().is_none())?;
        let mut out = take_inputs(&cx.body, &mut fast, &holds)?;

        let mut slow = vec![Stmt::Unlikely];
        let mut slow_renamer = Renamer::default();
        slow.extend(slow_renamer.copy_block(&mut cx.body, original));
        let (inner_uses, mut recalls) = (count_uses(original), Vec::new());
        for stmt in original {
            if let Stmt::Let(value, _) = *stmt
                && self.uses[value] > inner_uses[value]
            {
                let cell = cx.body.new_scalar(Some(cx.body.values[value]).filter(|ty| !matches!(ty, Ty::Record(_)))?);
                fast.push(store(cell.clone(), renamer.copy_expr(&value.into())));
                slow.push(store(cell.clone(), slow_renamer.copy_expr(&value.into())));
                recalls.push(Stmt::Let(value, cell.load()));
            }
        }
        if let Stmt::Loop(counted) = &original[loops[0]] {
            cx.remark(
                counted.span,
                RemarkKind::Versioned,
                "the statements from here have a form for arrays that already have one shape",
            );
        }
        out.push(Stmt::If(holds, fast, slow));
        out.append(&mut recalls);
        let new_uses = count_uses(&out);
        new_uses.iter().for_each(|(value, count)| self.uses[value] += count);
        inner_uses.iter().for_each(|(value, count)| self.uses[value] -= count);
        Some(out)
    }
}

/// `range`, widened over glue to hold the whole life of each buffer that begins or ends in it, where that is possible.
/// It does not reach below `floor`. `None` if a buffer that begins in it would outlive it.
fn balanced(block: &[Stmt], mut range: Range<usize>, floor: usize) -> Option<Range<usize>> {
    let is_passable = |stmt: &Stmt| is_glue(stmt) || Nest::of(stmt).is_some();
    let before = (floor..range.start).rev().take_while(|&at| is_passable(&block[at])).last().unwrap_or(range.start);
    let after =
        (range.end..block.len()).take_while(|&at| is_passable(&block[at])).last().map_or(range.end, |at| at + 1);
    let mut position = before;
    while position < range.end {
        if let Stmt::Define(array, _) = block[position] {
            match (position..after).find(|&at| matches!(block[at], Stmt::Release(it) if it == array)) {
                Some(release) if release >= range.start && position < range.start => {
                    range = position..range.end.max(release + 1);
                    position = before;
                    continue;
                }
                Some(release) if position >= range.start => range.end = range.end.max(release + 1),
                None if position >= range.start => return None,
                _ => {}
            }
        }
        position += 1;
    }
    Some(range)
}

/// Takes out of `block` the statements that `condition` needs, if they give the same values before all the others.
fn take_inputs(body: &Body, block: &mut Block, condition: &Expr) -> Option<Block> {
    let mut wanted = FxHashSet::default();
    let want = |expr: &Expr, wanted: &mut FxHashSet<_>| used_values(Part::Expr(expr), &mut |it| _ = wanted.insert(it));
    want(condition, &mut wanted);
    let (mut inputs, writes) = (Vec::new(), Writes::of(block));
    let own: FxHashSet<_> = block.iter().flat_map(values_defined_by).collect();
    for position in (0..block.len()).rev() {
        if let Stmt::Let(value, expr) = &block[position]
            && wanted.contains(value)
        {
            let is_field = matches!(expr, Expr::Load(place) if place.class().holds == Holds::Descriptor && !uses_one_of(expr, &own));
            let is_changed = expr.any(&mut |node| match node {
                Expr::Load(place) => writes.may_change(body, place),
                other => matches!(other, Expr::Storage(_)),
            });
            (!is_changed && (is_field || is_speculable(body, expr))).then_some(())?;
            want(expr, &mut wanted);
            inputs.push(block.remove(position));
        }
    }
    inputs.reverse();
    Some(inputs)
}
