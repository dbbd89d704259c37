//! Questions about rules and expressions that several passes ask, answered from their text alone.

use ir::array::{Assignment, Rule};
use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a loop or a call counts for in [`cost`].
pub const HEAVY: u32 = 1000;

/// Roughly the arithmetic instructions in `part`. Addresses count for nothing.
pub fn cost(body: &Body, part: Part) -> u32 {
    let mut total = 0;
    match part {
        Part::Expr(Expr::Load(_) | Expr::Address(_)) | Part::Place(_) | Part::Defines(_) => {}
        Part::Expr(expr) => {
            total = match expr {
                Expr::Math(..) => 20,
                Expr::Binary(Binary::Divide | Binary::Remainder, _) => 8,
                Expr::Binary(_, operands) => u32::from(body.type_of(&operands[1]) != INDEX),
                _ => 0,
            };
            expr.operands(&mut |operand| total += cost(body, Part::Expr(operand)));
        }
        Part::Block(block) => {
            for stmt in block {
                let is_heavy = matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_) | Stmt::Call(_) | Stmt::Reduce(_));
                total += if is_heavy { HEAVY } else { 0 };
                stmt.parts(&mut |part| total += cost(body, part));
            }
        }
    }
    total
}

pub fn rule_cost(body: &Body, rule: &Rule) -> u32 {
    cost(body, Part::Block(&rule.body)) + rule.results.iter().map(|it| cost(body, Part::Expr(it))).sum::<u32>()
}

pub fn target_place(assignment: &Assignment) -> &Place {
    let Expr::Address(place) = &assignment.target.rule.results[0] else { unreachable!("a target is a place") };
    place
}

pub fn calls_impure(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Call(call) if call.reach == Reach::Anything))
}

pub fn has_load(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Load(_)))
}

pub fn uses_any(expr: &Expr, values: &[ValueId]) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Value(value) if values.contains(value)))
}

/// The number of elements in a shape that is constant.
pub fn constant_size(shape: &[Expr]) -> Option<i128> {
    shape.iter().try_fold(1i128, |size, extent| size.checked_mul(extent.as_int()?))
}

/// `expr` with each of `values` replaced, and constants folded.
pub fn substituted(expr: &Expr, values: &[ValueId], replacements: &[Expr]) -> Expr {
    let mut copy = expr.clone();
    copy.rewrite(&mut |node| match node {
        Expr::Value(value) => {
            if let Some(position) = values.iter().position(|candidate| candidate == value) {
                *node = replacements[position].clone();
            }
        }
        Expr::Binary(operator, operands) => *node = operands[0].take().binary(*operator, operands[1].take()),
        _ => {}
    });
    copy
}

/// Whether `expr` is a sum of multiples of `indices`, and of something that does not use them.
pub fn is_affine(expr: &Expr, indices: &[ValueId]) -> bool {
    let is_scaled = |term: &Expr, factor: &Expr| is_affine(term, indices) && !uses_any(factor, indices);
    match expr {
        Expr::Value(_) => true,
        Expr::Binary(Binary::Add | Binary::Subtract, terms) => terms.iter().all(|term| is_affine(term, indices)),
        Expr::Binary(Binary::Multiply, pair) => is_scaled(&pair[0], &pair[1]) || is_scaled(&pair[1], &pair[0]),
        Expr::Unary(Unary::Negate, operand) => is_affine(operand, indices),
        Expr::Address(place) => {
            !uses_any(&place.base, indices)
                && is_affine(&place.offset, indices)
                && place.indices.iter().all(|it| is_scaled(&it.index, &it.stride))
        }
        _ => !uses_any(expr, indices),
    }
}

/// For an address that is affine in `indices`: where it starts, and the bytes that a step of each index adds.
pub fn start_and_steps(place: &Place, indices: &[ValueId]) -> (Expr, Vec<Expr>) {
    let origin = vec![Expr::ZERO; indices.len()];
    let step = |index| {
        let change = |expr: &Expr| slope(expr, index);
        place.indices.iter().fold(change(&place.offset), |sum, it| sum + change(&it.index) * it.stride.clone())
    };
    (substituted(&place.clone().address(), indices, &origin), indices.iter().copied().map(step).collect())
}

/// How much an affine expression grows with `index`.
fn slope(expr: &Expr, index: ValueId) -> Expr {
    match expr {
        _ if !uses_any(expr, &[index]) => Expr::ZERO,
        Expr::Binary(Binary::Multiply, pair) if uses_any(&pair[0], &[index]) => {
            slope(&pair[0], index) * pair[1].clone()
        }
        Expr::Binary(Binary::Multiply, pair) => pair[0].clone() * slope(&pair[1], index),
        Expr::Binary(operator, terms) => slope(&terms[0], index).binary(*operator, slope(&terms[1], index)),
        Expr::Unary(operator, operand) => slope(operand, index).unary(*operator),
        _ => Expr::ONE,
    }
}

/// How much `expr` grows with `index`, if that is a constant.
pub fn constant_slope(expr: &Expr, index: ValueId) -> Option<i128> {
    match expr {
        _ if !uses_any(expr, &[index]) => Some(0),
        Expr::Address(_) => None,
        _ => is_affine(expr, &[index]).then(|| slope(expr, index).as_int())?,
    }
}

/// The values that some code names by [`Stmt::Let`], for writing expressions without them.
#[derive(Default)]
pub struct Definitions<'a>(FxHashMap<ValueId, &'a Expr>);

impl<'a> Definitions<'a> {
    pub fn add(&mut self, block: &'a [Stmt]) {
        walk_block(block, &mut |stmt| {
            if let Stmt::Let(value, expr) = stmt {
                self.0.insert(*value, expr);
            }
        });
    }

    pub fn of(block: &'a [Stmt]) -> Definitions<'a> {
        let mut definitions = Definitions::default();
        definitions.add(block);
        definitions
    }

    pub fn of_value(&self, value: ValueId) -> Option<&'a Expr> {
        self.0.get(&value).copied()
    }

    /// `expr` without these values. `None` if that would be unreasonably long.
    pub fn expand(&self, expr: &Expr) -> Option<Expr> {
        let (mut copy, mut budget) = (expr.clone(), 64);
        self.expand_in_place(&mut copy, &mut budget);
        (budget >= 0).then_some(copy)
    }

    fn expand_in_place(&self, expr: &mut Expr, budget: &mut i32) {
        expr.rewrite(&mut |node| {
            if let Expr::Value(value) = node
                && let Some(&definition) = self.0.get(value)
                && *budget >= 0
            {
                *budget -= 1;
                *node = definition.clone();
                self.expand_in_place(node, budget);
            }
        });
    }
}

/// The place that a rule reads, if the rule is just a section or a transposition of an array in memory.
pub fn viewed_place(rule: &Rule) -> Option<Place> {
    if !rule.body.iter().all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Source(_))) {
        return None;
    }
    let Expr::Load(place) = Definitions::of(&rule.body).expand(&rule.results[0])? else { return None };
    (place.content == Content::Data && is_affine(&place.clone().address(), &rule.indices)).then_some(*place)
}

/// Visits each value that `part` defines, at any depth.
pub fn defined_values(part: Part, visit: &mut impl FnMut(ValueId)) {
    match part {
        Part::Defines(value) => visit(*value),
        Part::Block(block) => block.iter().for_each(|stmt| stmt.parts(&mut |part| defined_values(part, visit))),
        Part::Expr(_) | Part::Place(_) => {}
    }
}

/// Whether evaluating `expr` is harmless even where the program does not ask for it.
pub fn is_speculable(body: &Body, expr: &Expr) -> bool {
    !expr.any(&mut |node| match node {
        Expr::Load(place) => !is_readable(body, place),
        Expr::Binary(Binary::Divide | Binary::Remainder, operands) => operands[1].as_int().is_none_or(|it| it < 1),
        Expr::Binary(_, operands) => matches!(body.type_of(&operands[1]), Ty::Real(_) | Ty::Complex(_)),
        Expr::Math(..) => true,
        _ => false,
    })
}

/// Whether `place` exists throughout the function.
pub fn is_readable(body: &Body, place: &Place) -> bool {
    let Some(offset) = place.offset.as_int() else { return false };
    let exists = match place.base {
        Expr::Slot(_) | Expr::Global(_) => true,
        Expr::Value(base) => body
            .parameters
            .iter()
            .any(|it| it.value == base && (it.role == Role::Chain || offset < it.promises.readable.into())),
        _ => false,
    };
    exists && place.indices.is_empty() && place.content != Content::Volatile
}

/// Whether `stmt` calls a procedure, or control may enter or leave it other than at its ends.
pub fn has_calls_or_jumps(stmt: &Stmt) -> bool {
    stmt.any(&mut |stmt| matches!(stmt, Stmt::Call(_) | Stmt::Label(_)) || stmt.is_terminator())
}

/// Whether control may leave `block` other than at its end.
pub fn leaves(block: &[Stmt]) -> bool {
    let mut labels = FxHashSet::default();
    walk_block(block, &mut |stmt| labels.extend(if let Stmt::Label(label) = stmt { Some(*label) } else { None }));
    any_stmt(block, &mut |stmt| {
        let mut leaves = matches!(stmt, Stmt::Return(_));
        stmt.targets(&mut |label| leaves |= !labels.contains(&label));
        leaves
    })
}

pub fn has_call(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Call(_)))
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_)))
}

/// Visits each place that `stmt` reads or writes, at any depth.
pub fn accessed_places<'a>(stmt: &'a Stmt, visit: &mut impl FnMut(&'a Place)) {
    stmt.walk_exprs(&mut |expr| {
        if let Expr::Load(place) = expr {
            visit(place)
        }
    });
    stmt.walk(&mut |stmt| {
        if let Stmt::Store(place, _) = stmt {
            visit(place)
        }
    });
}

/// Visits each place that `block` reads, writes or takes the address of, at any depth.
pub fn named_places<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Place)) {
    walk_block(block, &mut |stmt| {
        stmt.parts(&mut |part| match part {
            Part::Place(place) => visit(place),
            Part::Expr(_) | Part::Block(_) | Part::Defines(_) => {}
        });
    });
    for stmt in block {
        stmt.walk_exprs(&mut |expr| {
            if let Expr::Load(place) | Expr::Address(place) = expr {
                visit(place)
            }
        });
    }
}

/// Whether `test` holds for an expression in `block`, at any depth.
pub fn any_expr(block: &[Stmt], mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    block.iter().for_each(|stmt| stmt.walk_exprs(&mut |expr| found = found || test(expr)));
    found
}

/// Whether `block` has a step of a real sum or product whose order is left open.
pub fn has_unordered_step(body: &Body, block: &[Stmt]) -> bool {
    any_expr(block, |expr| {
        matches!(expr, Expr::Binary(Binary::AddInAnyOrder | Binary::MultiplyInAnyOrder, _))
            && !matches!(body.type_of(expr), Ty::Int(_))
    })
}

/// The values that `stmt` defines, at any depth.
pub fn values_defined_by(stmt: &Stmt) -> FxHashSet<ValueId> {
    let mut values = FxHashSet::default();
    stmt.parts(&mut |part| defined_values(part, &mut |value| _ = values.insert(value)));
    values
}

pub fn uses_one_of(expr: &Expr, values: &FxHashSet<ValueId>) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Value(value) if values.contains(value)))
}

/// Whether `stmt` mentions `atom` in an expression, at any depth.
pub fn mentions(stmt: &Stmt, atom: &Expr) -> bool {
    any_expr(std::slice::from_ref(stmt), |expr| expr == atom)
}

/// The statements and operations in `block`: a measure of its code.
pub fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    for stmt in block {
        stmt.walk(&mut |stmt| size += usize::from(!matches!(stmt, Stmt::Source(_))));
        stmt.walk_exprs(&mut |expr| size += usize::from(!expr.is_atom()));
    }
    size
}

pub fn remove_releases(block: &mut Block, is_gone: &impl Fn(ArrayId) -> bool) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut(&mut |inner| remove_releases(inner, is_gone));
        !matches!(stmt, Stmt::Release(array) if is_gone(*array))
    });
}

/// The origin of an object that is all of `whole`, but has subscripts of its own.
pub fn view_of(whole: ObjectId) -> Origin {
    Origin::Part { whole, offset: 0, size: u64::MAX }
}

/// The object that `object` is a view of, or else itself.
pub fn viewed_object(body: &Body, object: ObjectId) -> ObjectId {
    body.parent(object)
        .filter(|&whole| body.objects[object].origin == view_of(whole))
        .map_or(object, |whole| viewed_object(body, whole))
}
