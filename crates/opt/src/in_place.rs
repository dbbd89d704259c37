//! Builds a result in the array that it is assigned to, where the assignment would only have copied it.
//!
//! This serves function results, array constructors, MATMUL and PACK alike: each is a buffer that some code fills, and
//! that one assignment then copies. The code must not reach the target. Whether the target is contiguous may be left
//! to a test at run time, which chooses between its storage and the buffer's.

use ir::array::{Assignment, DefinitionKind, Node, Purpose, Store};
use ir::*;
use rustc_hash::FxHashSet;

use crate::RemarkKind;
use crate::analysis::{Touch, all_touches};
use crate::context::{Context, all, values};
use crate::inspect::{
    Definitions, constant_size, has_load, is_affine, leaves, mentions, start_and_steps, target_place,
    values_defined_by, viewed_place,
};

/// A buffer of at most this many bytes ends up in registers, which is better still.
const SMALL: i128 = 256;

pub fn run(cx: &mut Context) {
    cx.with_block(visit);
}

fn visit(cx: &mut Context, block: &mut Block) {
    block.iter_mut().for_each(|stmt| stmt.blocks_mut(&mut |inner| visit(cx, inner)));
    for position in (0..block.len()).rev() {
        if let Some(plan) = plan(cx, block, position) {
            build_in_place(cx, block, plan);
        }
    }
}

struct Plan {
    array: ArrayId,
    /// The positions of the buffer's definition and of the assignment.
    definition: usize,
    copy: usize,
    /// The positions between them of what the target needs.
    needed: Vec<usize>,
    /// The target's place, in terms of the indices of its rule alone.
    target: Place,
    /// In bytes.
    strides: Vec<Expr>,
}

fn as_assignment(stmt: &Stmt) -> Option<&Assignment> {
    let Stmt::Assign(node) = stmt else { return None };
    if let Node::Assign(assignment @ Assignment { store: Store::Plain, .. }) = &**node {
        Some(assignment)
    } else {
        None
    }
}

fn plan(cx: &Context, block: &[Stmt], copy: usize) -> Option<Plan> {
    let assignment = as_assignment(block.get(copy)?)?;
    let (value, source) = (&assignment.value.rule, viewed_place(&assignment.value.rule)?);
    let Expr::Storage(array) = source.base else { return None };
    let definition = block[..copy].iter().rposition(|stmt| matches!(stmt, Stmt::Define(it, _) if *it == array))?;
    let Stmt::Define(_, buffer) = &block[definition] else { return None };
    let DefinitionKind::Buffer { shape, element_size, .. } = &buffer.kind else { return None };
    let subscripts: Vec<_> = source.indices.iter().map(|it| it.index.clone()).collect();
    let is_whole_copy = !shape.is_empty()
        && *shape == value.shape
        && subscripts == values(&value.indices)
        && source.offset == Expr::ZERO
        && *element_size == cx.size_of(source.ty)
        && !matches!(buffer.purpose, Purpose::Variable | Purpose::CopyIn)
        && constant_size(&[shape, std::slice::from_ref(element_size)].concat()).is_none_or(|bytes| bytes > SMALL);

    let rule = &assignment.target.rule;
    let Expr::Address(target) = Definitions::of(&rule.body).expand(&rule.results[0])? else { return None };
    let is_regular = rule.body.iter().all(|stmt| matches!(stmt, Stmt::Let(..)))
        && target.content == Content::Data
        && is_affine(&target.clone().address(), &rule.indices)
        && !has_load(&target.clone().address())
        && assignment.value.setup.is_empty()
        && assignment.target.cleanup.is_empty();
    let is_used_later = block[copy + 1..].iter().any(|stmt| mentions(stmt, &source.base));
    if !is_whole_copy || !is_regular || is_used_later || reaches_target(cx, &block[definition..copy], assignment) {
        return None;
    }
    let needed = needed_by_target(cx, block, definition, copy)?;
    let strides = source.indices.into_iter().map(|it| it.stride).collect();
    Some(Plan { array, definition, copy, needed, target: *target, strides })
}

/// Whether the code that fills the buffer may see the target change, or may not run to its end.
fn reaches_target(cx: &Context, filling: &[Stmt], assignment: &Assignment) -> bool {
    let (body, object) = (&cx.body, target_place(assignment).object);
    let holder = body.parent(object).filter(|_| assignment.reallocation.is_some());
    let mut found = leaves(filling);
    // A descriptor may be read for its sizes, which are held before it changes.
    for stmt in filling {
        let is_field = matches!(stmt, Stmt::Let(_, Expr::Load(place)) if place.class().holds == Holds::Descriptor);
        let guarded = Touch::Deep(holder.filter(|_| !is_field).unwrap_or(object));
        all_touches(stmt, &mut |touch, _| found |= touch.meets(guarded, body));
    }
    found
}

/// The statements between `definition` and `copy` that the target needs, if all of them can go before the others.
fn needed_by_target(cx: &Context, block: &[Stmt], definition: usize, copy: usize) -> Option<Vec<usize>> {
    let assignment = as_assignment(&block[copy])?;
    let mut wanted = FxHashSet::default();
    let mut reads = Vec::new();
    let mut want = |stmt: &Stmt, wanted: &mut FxHashSet<ValueId>| {
        stmt.walk_exprs(&mut |expr| match expr {
            Expr::Value(value) => _ = wanted.insert(*value),
            Expr::Load(place) if !matches!(place.base, Expr::Storage(_)) => reads.push(Touch::of(place)),
            _ => {}
        });
    };
    want(&block[copy], &mut wanted);
    let holder = assignment.reallocation.as_ref().and(cx.body.parent(target_place(assignment).object));
    let mut needed = Vec::new();
    for position in (definition + 1..copy).rev() {
        let stmt = &block[position];
        let reads_holder = matches!(stmt, Stmt::Let(_, Expr::Load(place)) if holder.is_some_and(|it| cx.body.objects_may_overlap(it, place.object)));
        if reads_holder || !values_defined_by(stmt).is_disjoint(&wanted) {
            matches!(stmt, Stmt::Let(_, expr) if !expr.any(&mut |node| matches!(node, Expr::Storage(_))))
                .then_some(())?;
            want(stmt, &mut wanted);
            needed.push(position);
        }
    }
    let mut is_disturbed = false;
    for stmt in &block[definition..copy] {
        all_touches(stmt, &mut |touch, is_write| {
            is_disturbed |= is_write && reads.iter().any(|read| read.meets(touch, &cx.body))
        });
    }
    needed.reverse();
    (!is_disturbed).then_some(needed)
}

fn build_in_place(cx: &mut Context, block: &mut Block, plan: Plan) {
    let mut filling: Block = block.drain(plan.definition..=plan.copy).collect();
    let Some(Stmt::Assign(node)) = filling.pop() else { unreachable!("the plan ends with an assignment") };
    let Node::Assign(mut assignment) = *node else { unreachable!("the plan ends with an assignment") };
    let mut out: Block = plan.needed.iter().rev().map(|position| filling.remove(position - plan.definition)).collect();
    out.reverse();
    let mut after = Vec::new();
    if let Some(mut reallocation) = assignment.reallocation.take() {
        out.append(&mut reallocation.test);
        let is_needed = cx.hold(reallocation.is_needed, &mut out);
        out.push(Stmt::If(is_needed.clone(), reallocation.allocate, Vec::new()));
        after.push(Stmt::If(is_needed, reallocation.release, Vec::new()));
        assignment.target.rule.shape.clone_from(&assignment.value.rule.shape);
    }
    out.append(&mut assignment.target.setup);

    let (start, steps) = start_and_steps(&plan.target, &assignment.target.rule.indices);
    let is_whole_allocation = !after.is_empty();
    let matches = steps.into_iter().zip(plan.strides).filter(|(step, stride)| step != stride && !is_whole_allocation);
    let fits = cx.hold(all(matches.map(|(step, stride)| step.equals(stride))), &mut out);
    let Stmt::Define(_, mut buffer) = filling.remove(0) else { unreachable!("the plan begins with a definition") };
    if fits == Expr::bool(false) {
        out.extend([Stmt::Define(plan.array, buffer)].into_iter().chain(filling));
        out.push(Stmt::Assign(Box::new(Node::Assign(assignment))));
        return drop(block.splice(plan.definition..plan.definition, out.into_iter().chain(after)));
    }
    let message = format!("the value is built in {}, with no copy", cx.describe(plan.target.object));
    cx.remark(assignment.span, RemarkKind::InPlace, message);
    let is_target = cx.body.objects[plan.target.object].is_target;
    cx.body.objects[buffer.object] =
        Object { name: String::new(), origin: crate::inspect::view_of(plan.target.object), is_target };
    let storage = Expr::Storage(plan.array);
    let address = if fits == Expr::bool(true) {
        block.retain(|stmt| !matches!(stmt, Stmt::Release(array) if *array == plan.array));
        assignment.value.cleanup.retain(|stmt| !matches!(stmt, Stmt::Release(array) if *array == plan.array));
        after.append(&mut assignment.value.cleanup);
        cx.hold(start, &mut out)
    } else {
        if let DefinitionKind::Buffer { shape, .. } = &mut buffer.kind {
            shape[0] = fits.clone().select(Expr::ZERO, shape[0].take());
        }
        buffer.purpose = Purpose::StridedTarget(plan.target.object);
        out.push(Stmt::Define(plan.array, buffer));
        after.append(&mut assignment.value.cleanup);
        // Where the copy is made after all, its source is apart from its target.
        let apart = cx.body.new_object(Origin::Local);
        assignment.value.rule.parts_mut(&mut |part| part.rewrite_places(&mut |place| place.object = apart));
        let copy = vec![Stmt::Transfer(storage.clone()), Stmt::Assign(Box::new(Node::Assign(assignment)))];
        after.insert(0, Stmt::If(fits.clone(), Vec::new(), copy));
        cx.hold(fits.select(start, storage.clone()), &mut out)
    };
    PartMut::Block(&mut filling).rewrite_exprs(&mut |expr| {
        if *expr == storage {
            *expr = address.clone()
        }
    });
    block.splice(plan.definition..plan.definition, out.into_iter().chain(filling).chain(after));
}
