//! Finds three loops whose innermost adds products to one sum.

use ir::*;
use rustc_hash::FxHashMap;

use crate::context::{Context, store};
use crate::inspect::{accessed_places, constant_slope, has_call, has_loop, is_affine, mentions, substituted, uses_any};
use crate::nests::forms::{Forms, widened, without_floor};
use crate::nests::is_plain;

/// The most products in one step of a sum, and the most operations in an expression that is followed.
const MOST_TERMS: usize = 4;
const LARGEST_VALUE: usize = 300;

/// Every expression is in terms of the three indices and of what is known before the nest.
pub struct Pattern<'a> {
    pub outer: &'a Loop,
    /// The position of the middle loop in the outer one, and of the innermost in that.
    pub path: [usize; 2],
    pub indices: [ValueId; 3],
    pub counts: [Expr; 3],
    /// Which of the loops runs over the terms of a sum.
    pub summed: usize,
    pub target: Place,
    /// What the target holds as the innermost loop begins.
    pub start: Option<Expr>,
    /// What each iteration of that loop stores there.
    pub step: Expr,
    /// The pairs of factors, in the order in which their products are added.
    terms: Vec<[Expr; 2]>,
    /// No parentheses stand between a product and the sum.
    pub may_fuse: bool,
}

/// Straight-line code, run on symbols.
#[derive(Clone, Default)]
struct Trace {
    values: FxHashMap<ValueId, Expr>,
    /// What has been stored and is still there, if that is known.
    cells: Vec<(Place, Option<Expr>)>,
    /// What has been stored in this iteration, at addresses that may not be those of the cells.
    changed: Vec<Place>,
}

impl Trace {
    fn evaluate(&self, cx: &Context, expr: &Expr) -> Option<Expr> {
        let (mut expr, mut is_known, mut size) = (expr.clone(), true, 0);
        expr.rewrite(&mut |node| match node {
            Expr::Value(value) if let Some(known) = self.values.get(value) => *node = known.clone(),
            Expr::Load(_) => {
                *node = widened(cx, node.take());
                let Expr::Load(place) = &*node else { return };
                match self.cells.iter().find(|cell| cell.0 == **place) {
                    Some((_, Some(value))) => *node = value.clone(),
                    Some((_, None)) => is_known = false,
                    None => is_known &= !self.changed.iter().any(|other| cx.body.may_overlap(other, place)),
                }
            }
            _ => {}
        });
        expr.walk(&mut |_| size += 1);
        (is_known && size <= LARGEST_VALUE).then(|| widened(cx, expr))
    }

    fn place(&self, cx: &Context, place: &Place) -> Option<Place> {
        let Expr::Address(place) = self.evaluate(cx, &place.clone().address())? else { return None };
        Some(*place)
    }

    fn run(&mut self, cx: &Context, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Let(value, expr) => self.values.extend(self.evaluate(cx, expr).map(|expr| (*value, expr))),
                Stmt::Store(place, value) => {
                    let cell = self.place(cx, place).map(|place| (place, self.evaluate(cx, value)));
                    self.forget(cx, stmt);
                    self.cells.extend(cell);
                }
                _ => self.forget(cx, stmt),
            }
        }
    }

    fn forget(&mut self, cx: &Context, stmt: &Stmt) {
        stmt.walk(&mut |stmt| {
            if let Stmt::Store(place, _) = stmt {
                self.cells.retain(|cell| !cx.body.may_overlap(&cell.0, place));
                self.changed.push((**place).clone());
            }
        });
    }

    /// At the start of some iteration of a loop. What memory then holds is left to the dependence tests.
    fn inside(&self, cx: &Context, stmt: &Stmt) -> Trace {
        let mut inside = self.clone();
        inside.forget(cx, stmt);
        Trace { changed: Vec::new(), ..inside }
    }
}

fn loops_in(block: &[Stmt]) -> impl Iterator<Item = (usize, &Loop)> {
    block.iter().enumerate().filter_map(|(at, stmt)| if let Stmt::Loop(it) = stmt { Some((at, &**it)) } else { None })
}

impl<'a> Pattern<'a> {
    pub fn candidates(cx: &Context, outer: &'a Loop) -> Vec<Pattern<'a>> {
        let paths = loops_in(&outer.body).flat_map(|(first, middle)| {
            let innermost = loops_in(&middle.body).filter(|(_, inner)| !has_loop(&inner.body));
            innermost.map(move |(second, inner)| ([first, second], [outer, middle, inner]))
        });
        let mut is_open = is_plain(&outer.body) && !has_call(&outer.body);
        outer.body.iter().for_each(|stmt| accessed_places(stmt, &mut |it| is_open &= it.content != Content::Volatile));
        paths.filter(|_| is_open).filter_map(|(path, loops)| Pattern::new(cx, loops, path)).collect()
    }

    fn new(cx: &Context, loops @ [outer, middle, inner]: [&'a Loop; 3], path: [usize; 2]) -> Option<Pattern<'a>> {
        let is_straight = inner.body.iter().all(|it| matches!(it, Stmt::Source(_) | Stmt::Let(..) | Stmt::Store(..)));
        let Some(Stmt::Store(written, _)) = inner.body.iter().rfind(|it| matches!(it, Stmt::Store(..))) else {
            return None;
        };
        (is_straight && matches!(written.ty, Ty::Real(4 | 8)) && written.content == Content::Data).then_some(())?;
        let (mut trace, forms) = (Trace::default(), Forms::new(outer));
        trace.run(cx, &outer.body[..path[0]]);
        trace = trace.inside(cx, &outer.body[path[0]]);
        trace.run(cx, &middle.body[..path[1]]);
        let mut step = trace.inside(cx, &middle.body[path[1]]);
        step.run(cx, &inner.body);

        let Expr::Address(target) = forms.closed(cx, &written.clone().address())? else { return None };
        let (old, mut terms) = (target.clone().load(), Vec::new());
        let (sums, others): (Vec<_>, Vec<_>) = step.cells.iter().partition(|cell| cell.0 == *target);
        let new = sums.first()?.1.clone()?;
        add_terms(&new, &old, &mut terms)?;
        // Any other store stays, and so must not need the sum.
        let is_apart = |place: &Place| {
            let value = others.iter().find(|cell| cell.0 == *place).and_then(|cell| cell.1.as_ref());
            value.is_some_and(|value| !reads(cx, value, &target)) && !cx.body.may_overlap(place, &target)
        };
        step.changed.iter().all(|place| place == &**written || is_apart(place)).then_some(())?;
        terms.iter().flat_map(|term| &term.factors).all(|factor| forms.is_free(factor)).then_some(())?;

        let may_fuse = terms.iter().all(|term| !term.is_enclosed);
        let terms: Vec<_> = terms.into_iter().map(|term| term.factors).collect();
        let indices = loops.map(|counted| counted.index);
        let counts = [without_floor(outer.count.clone()), forms.count(cx, middle)?, forms.count(cx, inner)?];
        let summed = (0..3).rfind(|&level| !uses_any(&old, &[indices[level]]))?;
        let start = trace.evaluate(cx, &old).filter(|start| forms.is_free(start));
        (1..=MOST_TERMS).contains(&terms.len()).then_some(())?;
        Some(Pattern { outer, path, indices, counts, summed, target: *target, start, step: new, terms, may_fuse })
    }

    /// The two loops that pick a sum, the outer first.
    pub fn free_levels(&self) -> [usize; 2] {
        [[1, 2], [0, 2], [0, 1]][self.summed]
    }

    pub fn is_matrix(&self) -> bool {
        let address = self.target.clone().address();
        !self.target.indices.is_empty() && self.free_levels().iter().all(|&at| uses_any(&address, &[self.indices[at]]))
    }

    /// What the factors read.
    pub fn loads(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for factor in self.terms.iter().flatten() {
            factor.walk(&mut |node| places.extend(if let Expr::Load(it) = node { Some((**it).clone()) } else { None }));
        }
        places
    }

    /// Each term as the factor of the inner free loop, then that of the outer. The first may follow the outer index
    /// too, but only by `shift` steps of its own: it is given for an outer index of 0.
    pub fn terms_apart(&self, shift: i128) -> Option<Vec<[Expr; 2]>> {
        let [outer, inner] = self.free_levels().map(|level| self.indices[level]);
        let sorted = |[first, second]: [&Expr; 2]| {
            let is_apart = uses_any(first, &[inner]) && uses_any(second, &[outer]) && !uses_any(second, &[inner]);
            (is_apart && slides(first, [outer, inner], shift))
                .then(|| [substituted(first, &[outer], &[Expr::ZERO]), second.clone()])
        };
        self.terms.iter().map(|[one, other]| sorted([one, other]).or_else(|| sorted([other, one]))).collect()
    }

    /// The nest without the steps of the sum. After the innermost loop, the target gets `sum`, if that is given.
    pub fn rest(&self, sum: Option<Expr>) -> Loop {
        let mut rest = self.outer.clone();
        let Stmt::Loop(middle) = &mut rest.body[self.path[0]] else { unreachable!("the path leads to loops") };
        let Stmt::Loop(inner) = &mut middle.body[self.path[1]] else { unreachable!("the path leads to loops") };
        inner.body.retain(|stmt| !matches!(stmt, Stmt::Store(place, _) if place.class() == self.target.class()));
        for position in (0..inner.body.len()).rev() {
            let is_used = |value: &ValueId| inner.body[position..].iter().any(|stmt| mentions(stmt, &(*value).into()));
            if matches!(&inner.body[position], Stmt::Let(value, _) if !is_used(value)) {
                inner.body.remove(position);
            }
        }
        middle.body.splice(self.path[1] + 1..self.path[1] + 1, sum.map(|sum| store(self.target.clone(), sum)));
        rest
    }
}

fn reads(cx: &Context, expr: &Expr, place: &Place) -> bool {
    expr.any(&mut |node| matches!(node, Expr::Load(other) if cx.body.may_overlap(other, place)))
}

/// Whether `expr` is a function of `inner + shift·outer`.
fn slides(expr: &Expr, indices @ [outer, inner]: [ValueId; 2], shift: i128) -> bool {
    if is_affine(expr, &indices)
        && let [Some(by_outer), Some(by_inner)] = [outer, inner].map(|index| constant_slope(expr, index))
    {
        return by_outer == shift * by_inner;
    }
    let mut holds = true;
    expr.operands(&mut |operand| holds &= slides(operand, indices, shift));
    holds
}

struct Term {
    factors: [Expr; 2],
    is_enclosed: bool,
}

/// Lists the products that `value` adds to `old`, one after another.
fn add_terms(value: &Expr, old: &Expr, terms: &mut Vec<Term>) -> Option<()> {
    let is_sum = |expr: &Expr| expr.any(&mut |node| node == old);
    let (earlier, term, is_negated) = match value {
        _ if value == old => return Some(()),
        Expr::Unary(Unary::Parentheses, operand) => return add_terms(operand, old, terms),
        Expr::Binary(Binary::Subtract, operands) => (&operands[0], &operands[1], true),
        Expr::Binary(Binary::Add | Binary::AddInAnyOrder, operands) => {
            let first = usize::from(!is_sum(&operands[0]));
            (&operands[first], &operands[1 - first], false)
        }
        _ => return None,
    };
    add_terms(earlier, old, terms)?;
    terms.push(factors(term, is_negated).filter(|_| !is_sum(term))?);
    Some(())
}

fn factors(term: &Expr, is_negated: bool) -> Option<Term> {
    match term {
        Expr::Unary(Unary::Parentheses, operand) => Some(Term { is_enclosed: true, ..factors(operand, is_negated)? }),
        Expr::Unary(Unary::Negate, operand) => factors(operand, !is_negated),
        Expr::Binary(Binary::Multiply, operands) => {
            let [first, second] = (**operands).clone();
            let first = if is_negated { first.unary(Unary::Negate) } else { first };
            Some(Term { factors: [first, second], is_enclosed: false })
        }
        _ => None,
    }
}
