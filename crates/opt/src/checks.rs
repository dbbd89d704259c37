//! Takes run-time checks out of loops.
//!
//! A *guard* before a nest finds the range of each subscript. If no check can fail, a copy of the nest without them
//! runs, which the other passes and the vectoriser treat as any other. If one might, the original runs, so a fault is
//! reported at the same iteration, after the same output, as with no optimisation.

use abi::entry::{BAD_SUBSCRIPT, FATAL};
use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::RemarkKind;
use crate::analysis::Writes;
use crate::context::{Context, store};
use crate::inspect::{calls_impure, has_loop, is_speculable, size, values_defined_by};

/// The largest nest that is copied.
const LARGEST: usize = 4000;
/// The ends of a range are computed even if the loop is left early, so they must be far from overflowing.
const LONGEST: i64 = 1 << 31;

pub fn run(cx: &mut Context) {
    if cx.options.has_checks && !cx.options.for_size {
        let mut has_changed = false;
        cx.with_block(|cx, block| visit(cx, block, &mut has_changed));
        if has_changed {
            crate::simplify::run(cx);
        }
    }
}

fn visit(cx: &mut Context, block: &mut Block, has_changed: &mut bool) {
    if is_unlikely(block) {
        return;
    }
    for mut stmt in std::mem::take(block) {
        let Some((guard, mut fast)) = without_checks(cx, &stmt) else {
            stmt.blocks_mut(&mut |inner| visit(cx, inner, has_changed));
            block.push(stmt);
            continue;
        };
        // The counts of inner loops may vary with the outer, as in a triangle.
        fast.iter_mut().for_each(|stmt| stmt.blocks_mut(&mut |inner| visit(cx, inner, has_changed)));
        let is_safe = cx.body.new_scalar(Ty::Bool);
        block.push(store(is_safe.clone(), Expr::bool(false)));
        block.extend(guard.code);
        block.extend([store(is_safe.clone(), Expr::bool(true)), Stmt::Label(guard.failure)]);
        block.push(Stmt::If(is_safe.load(), fast, vec![Stmt::Unlikely, stmt]));
        *has_changed = true;
    }
}

/// Leaves by `failure` unless the checks that were taken out hold.
struct Guard {
    code: Block,
    failure: LabelId,
}

fn without_checks(cx: &mut Context, stmt: &Stmt) -> Option<(Guard, Block)> {
    let Stmt::Loop(counted) = stmt else { return None };
    let has_call = calls_impure(&counted.body);
    // Each call of a procedure would make a guard of its own worth little, and a copy of all that is around it costly.
    if has_call && has_loop(&counted.body) || !stmt.any(&mut |it| is_check(cx, it)) || size(&counted.body) > LARGEST {
        return None;
    }
    let mut fast = cx.fresh(vec![stmt.clone()]);
    let writes = Writes::of(&fast);
    let (own, failure) = (values_defined_by(&fast[0]), cx.body.labels.push(()));
    let mut hoister = Hoister { cx, writes, own, known: FxHashMap::default(), failure, removed: 0 };
    let code = hoister.block(&mut fast, true);
    (hoister.removed > 0).then(|| {
        cx.remark(counted.span, RemarkKind::Versioned, "this loop has a form with fewer run-time checks");
        (Guard { code, failure }, fast)
    })
}

fn is_check(cx: &Context, stmt: &Stmt) -> bool {
    let Stmt::If(_, then, otherwise) = stmt else { return false };
    let reports = [BAD_SUBSCRIPT.symbol, FATAL.symbol];
    otherwise.is_empty()
        && matches!(&then[..], [.., Stmt::Call(call), Stmt::Unreachable] if cx.calls(call, &reports))
        && !has_label(then)
}

/// What the guard can say of a value of the nest.
#[derive(Clone)]
enum Known {
    Invariant(Expr),
    /// The least and the greatest, as indices.
    Range(Expr, Expr),
    /// A condition that varies, by its definition.
    Condition(Expr),
}

struct Hoister<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    writes: Writes,
    /// The values that the nest defines.
    own: FxHashSet<ValueId>,
    known: FxHashMap<ValueId, Known>,
    failure: LabelId,
    removed: usize,
}

impl Hoister<'_, '_> {
    /// Removes checks from `block`, and returns the guard's code for it. If the block `is_certain` to run whenever that
    /// code does, the guard may load what the block loads.
    fn block(&mut self, block: &mut Block, mut is_certain: bool) -> Block {
        let (mut guard, mut defined) = (Block::new(), Vec::new());
        block.retain_mut(|stmt| {
            let is_check = is_check(self.cx, stmt);
            match stmt {
                Stmt::Let(value, expr) => {
                    let known = self.define(*value, expr, is_certain, &mut guard);
                    defined.push(*value);
                    self.known.extend(known.map(|known| (*value, known)));
                }
                Stmt::If(condition, ..) if is_check => {
                    if let Some(may_fail) = self.may_be(condition, true, &mut guard) {
                        guard.push(self.fail_if(may_fail));
                        self.removed += 1;
                        return false;
                    }
                }
                Stmt::If(condition, then, otherwise) if !is_unlikely(then) => {
                    let choice = self.invariant(condition, is_certain);
                    let is_certain = is_certain && choice.is_some();
                    let [then, otherwise] = [then, otherwise].map(|branch| self.block(branch, is_certain));
                    match choice {
                        Some(choice) => guard.push(Stmt::If(choice, then, otherwise)),
                        None => guard.extend(then.into_iter().chain(otherwise)),
                    }
                }
                Stmt::Loop(counted) => self.counted_loop(counted, is_certain, &mut guard),
                _ => {}
            }
            let may_leave = |it: &Stmt| match it {
                Stmt::Call(call) => !self.cx.calls(call, &[BAD_SUBSCRIPT.symbol, FATAL.symbol]),
                other => matches!(other, Stmt::Goto(_) | Stmt::Switch(..) | Stmt::Return(_) | Stmt::Label(_)),
            };
            is_certain &= !stmt.any(&mut { may_leave });
            true
        });
        // What the guard computes in a branch is not there after it.
        defined.iter().for_each(|value| _ = self.known.remove(value));
        guard
    }

    fn counted_loop(&mut self, counted: &mut Loop, is_certain: bool, guard: &mut Block) {
        let Some(count) = self.invariant(&counted.count, is_certain) else { return };
        let count = self.cx.hold(count, guard);
        let mut inner = vec![self.fail_if(Expr::index(LONGEST).less(count.clone()))];
        let last = self.cx.hold(count.clone() - Expr::ONE, &mut inner);
        self.known.insert(counted.index, Known::Range(Expr::ZERO, last));
        inner.extend(self.block(&mut counted.body, is_certain));
        guard.push(Stmt::If(Expr::ZERO.less(count), inner, Block::new()));
    }

    fn fail_if(&self, condition: Expr) -> Stmt {
        Stmt::If(condition, vec![Stmt::Goto(self.failure)], Block::new())
    }

    fn define(&mut self, value: ValueId, expr: &Expr, is_certain: bool, guard: &mut Block) -> Option<Known> {
        let ty = self.cx.body.values[value];
        matches!(ty, Ty::Int(_) | Ty::Bool | Ty::Ptr).then_some(())?;
        if let Some(invariant) = self.invariant(expr, is_certain) {
            return Some(Known::Invariant(self.cx.hold(invariant, guard)));
        }
        if ty == Ty::Bool {
            return Some(Known::Condition(expr.clone()));
        }
        self.range(expr, guard).map(|(least, greatest)| Known::Range(least, greatest))
    }

    /// `expr` in the guard's terms, if it is the same throughout the nest and can be evaluated before it.
    fn invariant(&self, expr: &Expr, is_certain: bool) -> Option<Expr> {
        let body = &self.cx.body;
        let varies = expr.any(&mut |node| match node {
            Expr::Value(value) => {
                self.own.contains(value) && !matches!(self.known.get(value), Some(Known::Invariant(_)))
            }
            Expr::Load(place) => self.writes.may_change(body, place),
            other => matches!(other, Expr::Storage(_)),
        });
        let divides = expr.any(&mut |node| matches!(node, Expr::Binary(Binary::Divide | Binary::Remainder, _)));
        (!varies && (is_certain && !divides || is_speculable(body, expr))).then(|| {
            let mut copy = expr.clone();
            copy.rewrite(&mut |node| {
                if let Expr::Value(value) = node
                    && let Some(Known::Invariant(atom)) = self.known.get(value)
                {
                    *node = atom.clone();
                }
            });
            copy
        })
    }

    /// Bounds on an integer, as atoms.
    fn range(&mut self, expr: &Expr, guard: &mut Block) -> Option<(Expr, Expr)> {
        let Ty::Int(kind @ ..=8) = self.cx.body.type_of(expr) else { return None };
        if let Some(value) = self.invariant(expr, false) {
            let value = self.cx.hold(self.cx.body.convert(Conversion::Numeric, INDEX, value), guard);
            return Some((value.clone(), value));
        }
        let is_exact = kind == 8 || !self.cx.options.wraps;
        let (least, greatest) = match expr {
            Expr::Value(value) if let Known::Range(least, greatest) = self.known.get(value)? => {
                (least.clone(), greatest.clone())
            }
            Expr::Unary(Unary::Parentheses, operand) | Expr::Convert(Conversion::Exact, _, operand) => {
                self.range(operand, guard)?
            }
            Expr::Convert(Conversion::Numeric, _, operand) if matches!(self.cx.body.type_of(operand), Ty::Int(from) if from <= kind) => {
                self.range(operand, guard)?
            }
            Expr::Binary(operator, operands) if is_exact => {
                combined(*operator, self.range(&operands[0], guard)?, self.range(&operands[1], guard)?)?
            }
            _ => return None,
        };
        Some((self.cx.hold(least, guard), self.cx.hold(greatest, guard)))
    }

    /// A condition for the guard that holds if `condition` is ever `wanted`. `None` if there is no telling.
    fn may_be(&mut self, condition: &Expr, wanted: bool, guard: &mut Block) -> Option<Expr> {
        if let Some(value) = self.invariant(condition, false) {
            return Some(if wanted { value } else { !value });
        }
        match condition {
            Expr::Value(value) if let Known::Condition(definition) = self.known.get(value)?.clone() => {
                self.may_be(&definition, wanted, guard)
            }
            Expr::Unary(Unary::Not, operand) => self.may_be(operand, !wanted, guard),
            Expr::Binary(operator @ (Binary::And | Binary::Or), operands) => {
                let (left, right) =
                    (self.may_be(&operands[0], wanted, guard)?, self.may_be(&operands[1], wanted, guard)?);
                Some(if (*operator == Binary::And) == wanted { left.and(right) } else { left.or(right) })
            }
            Expr::Compare(relation, operands) => {
                let (left, right) = (self.range(&operands[0], guard)?, self.range(&operands[1], guard)?);
                may_compare(*relation, wanted, left, right)
            }
            _ => None,
        }
    }
}

/// The range of the result of an operation, given those of its operands.
fn combined(operator: Binary, (a, b): (Expr, Expr), (c, d): (Expr, Expr)) -> Option<(Expr, Expr)> {
    let is_positive = |end: &Expr| end.as_int().is_some_and(|value| value > 0);
    Some(match operator {
        Binary::Add => (a + c, b + d),
        Binary::Subtract => (a - d, b - c),
        Binary::Min | Binary::Max => (a.binary(operator, c), b.binary(operator, d)),
        Binary::Multiply | Binary::Divide if c == d && is_positive(&c) => {
            (a.binary(operator, c), b.binary(operator, d))
        }
        Binary::Multiply if a == b || c == d => {
            let (first, last) = (a * c, b * d);
            (first.clone().min(last.clone()), first.max(last))
        }
        Binary::Wrap => (Expr::ZERO, d - Expr::ONE),
        _ => return None,
    })
}

/// Whether a comparison of values in these ranges may come out as `wanted`.
fn may_compare(relation: Relation, wanted: bool, (a, b): (Expr, Expr), (c, d): (Expr, Expr)) -> Option<Expr> {
    Some(match (relation, wanted) {
        (Relation::Less, true) | (Relation::GreaterEqual, false) => a.less(d),
        (Relation::Less, false) | (Relation::GreaterEqual, true) => !b.less(c),
        (Relation::Greater, true) | (Relation::LessEqual, false) => c.less(b),
        (Relation::Greater, false) | (Relation::LessEqual, true) => !d.less(a),
        (Relation::UnsignedLess, false) => a.less(Expr::ZERO).or(!b.less(c)),
        _ => return None,
    })
}
