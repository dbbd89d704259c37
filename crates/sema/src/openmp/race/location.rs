//! What an access names, with affine subscripts, and the search for iterations in which two name the same.

use std::collections::BTreeMap;

use hir::{Attributes, Control, Expr, ExprKind, Operator, Step, Storage, Subscript, VariableId};

use super::Walker;

/// No witness is looked for among more counters than this.
const MOST_COUNTERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
    /// The number of a loop's iteration, from 0. A pair of accesses has two of each that it does not share.
    Counter(usize, bool),
    Invariant(usize),
}

/// A constant plus multiples of symbols, none of them zero.
#[derive(Clone, Default, PartialEq)]
pub struct Term {
    constant: i128,
    multiples: BTreeMap<Symbol, i128>,
}

/// A loop. `room` is not negative in an iteration that runs; it is absent if the limit is unknown but fixed.
pub struct Counter {
    room: Option<Term>,
}

#[derive(Clone, PartialEq)]
pub struct Location {
    pub variable: VariableId,
    pub copy: usize,
    /// A component is its number, and a whole dimension is `None`.
    pub path: Vec<Option<Term>>,
}

impl Term {
    fn constant(constant: i128) -> Term {
        Term { constant, ..Term::default() }
    }

    fn symbol(symbol: Symbol) -> Term {
        Term { constant: 0, multiples: [(symbol, 1)].into() }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.multiples.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`, unless that leaves the range of a subscript.
    fn plus(mut self, factor: i128, other: &Term) -> Option<Term> {
        let add =
            |sum: i128, part: i128| Some(sum + factor.checked_mul(part)?).filter(|it| it.unsigned_abs() < 1 << 48);
        self.constant = add(self.constant, other.constant)?;
        for (&symbol, &multiple) in &other.multiples {
            let sum = self.multiples.entry(symbol).or_default();
            *sum = add(*sum, multiple)?;
        }
        self.multiples.retain(|_, multiple| *multiple != 0);
        Some(self)
    }

    /// As the second access of a pair has it: the counters from `first_own` on are its own.
    fn primed(&self, first_own: usize) -> Term {
        let prime = |(&symbol, &multiple)| match symbol {
            Symbol::Counter(number, _) => (Symbol::Counter(number, number >= first_own), multiple),
            _ => (symbol, multiple),
        };
        Term { constant: self.constant, multiples: self.multiples.iter().map(prime).collect() }
    }

    fn has_invariant(&self) -> bool {
        self.multiples.keys().any(|symbol| matches!(symbol, Symbol::Invariant(_)))
    }

    fn value(&self, values: &BTreeMap<Symbol, i128>) -> Option<i128> {
        self.multiples
            .iter()
            .try_fold(self.constant, |sum, (symbol, multiple)| Some(sum + multiple * values.get(symbol)?))
    }
}

impl Location {
    /// Whether it depends on a counter from this one on.
    pub fn varies_from(&self, first: usize) -> bool {
        let mut symbols = self.path.iter().flatten().flat_map(|term| term.multiples.keys());
        symbols.any(|symbol| matches!(*symbol, Symbol::Counter(number, _) if number >= first))
    }

    /// Whether one is the other, or a part of it, whatever the counters are.
    pub fn coincides(&self, other: &Location) -> bool {
        (self.variable, self.copy) == (other.variable, other.copy)
            && self.path.iter().zip(&other.path).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}

/// What two iterations must satisfy to run on different threads or lanes.
#[derive(Clone)]
pub struct Apart {
    /// The counters of the first access, and the first of as many for the second.
    pub counters: std::ops::Range<usize>,
    pub other: usize,
    pub chunk: i128,
    /// Iterations at least this far apart are in order.
    pub safe_length: i128,
}

struct Search<'s> {
    symbols: Vec<Symbol>,
    candidates: Vec<i128>,
    equations: Vec<Term>,
    rooms: Vec<Term>,
    apart: Option<&'s Apart>,
}

impl Search<'_> {
    /// Whether the values chosen so far break nothing.
    fn is_consistent(&self, values: &BTreeMap<Symbol, i128>) -> bool {
        let is_apart = |apart: &Apart| {
            apart.counters.clone().zip(apart.other..).any(|(first, second)| {
                let pair = values.get(&Symbol::Counter(first, false)).zip(values.get(&Symbol::Counter(second, true)));
                pair.is_none_or(|(a, b)| a / apart.chunk != b / apart.chunk && (a - b).abs() < apart.safe_length)
            })
        };
        self.equations.iter().all(|equation| equation.value(values).is_none_or(|value| value == 0))
            && self.rooms.iter().all(|room| room.value(values).is_none_or(|value| value >= 0))
            && self.apart.is_none_or(is_apart)
    }

    fn extend(&self, values: &mut BTreeMap<Symbol, i128>) -> bool {
        let Some(&symbol) = self.symbols.get(values.len()) else { return true };
        self.candidates.iter().any(|&candidate| {
            values.insert(symbol, candidate);
            let is_found = self.is_consistent(values) && self.extend(values);
            values.remove(&symbol);
            is_found
        })
    }
}

impl<'p> Walker<'p> {
    pub(super) fn term(&mut self, expr: &'p Expr) -> Option<Term> {
        match &expr.kind {
            _ if !matches!(expr.ty, hir::Type::Integer(_)) => None,
            ExprKind::Constant(_) => Term::default().plus(1, &Term::constant(expr.as_integer()?)),
            ExprKind::Variable(id) if self.values.contains_key(id) => self.values.get(id).cloned(),
            ExprKind::Parentheses(operand) | ExprKind::Convert(operand) => self.term(operand),
            ExprKind::Negate(operand) => Term::default().plus(-1, &self.term(operand)?),
            ExprKind::Binary(Operator::Add, left, right) => self.term(left)?.plus(1, &self.term(right)?),
            ExprKind::Binary(Operator::Subtract, left, right) => self.term(left)?.plus(-1, &self.term(right)?),
            ExprKind::Binary(operator @ (Operator::Multiply | Operator::Divide), left, right) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                match (operator, left.as_constant(), right.as_constant()) {
                    (Operator::Multiply, Some(factor), _) => Term::default().plus(factor, &right),
                    (Operator::Multiply, _, Some(factor)) => Term::default().plus(factor, &left),
                    (_, Some(dividend), Some(divisor)) => dividend.checked_div(divisor).map(Term::constant),
                    _ => self.invariant(expr),
                }
            }
            _ => self.invariant(expr),
        }
    }

    fn invariant(&mut self, expr: &'p Expr) -> Option<Term> {
        let varies = |part: &Expr| match part.kind {
            ExprKind::Variable(id) => {
                let hir::Variable { object, storage, .. } = &self.program.variables[id];
                self.varying.contains(&id) || *storage == Storage::Construct || object.has(Attributes::THREADPRIVATE)
            }
            ExprKind::Call(_) | ExprKind::Intrinsic(hir::Intrinsic::Library(_), _) => true,
            _ => false,
        };
        if self.depth == 0 || !self.calls.is_empty() || expr.any(varies) {
            return None;
        }
        let known = self.invariants.iter().position(|&known| known == expr);
        self.invariants.extend(known.is_none().then_some(expr));
        Some(Term::symbol(Symbol::Invariant(known.unwrap_or(self.invariants.len() - 1))))
    }

    /// Gives a loop a counter, and its index a value if that is affine. Returns whether the loop may be taken to run.
    pub(super) fn enter_loop(&mut self, control: &'p Control) -> bool {
        let counter = Term::symbol(Symbol::Counter(self.counters.len(), false));
        let step = control.step.as_ref().map_or(Some(1), |step| self.term(step)?.as_constant());
        let known =
            step.zip(self.term(&control.start)).zip(self.term(&control.end)).and_then(|((step, start), end)| {
                let index = start.plus(step, &counter)?;
                Some((Term::default().plus(step.signum(), &end.plus(-1, &index)?)?, index))
            });
        let (room, index) = known.unzip();
        let room = room.filter(|room| !room.has_invariant());
        let runs = index.is_some() && room.as_ref().is_none_or(|room| room.constant >= 0 || room.multiples.len() > 1);
        self.counters.push(Counter { room });
        self.values.remove(&control.variable);
        self.values.extend(index.map(|index| (control.variable, index)));
        runs
    }

    pub(super) fn copy_of(&self, variable: VariableId) -> usize {
        self.copies.iter().rfind(|copy| copy.0 == variable).map_or(0, |copy| copy.1)
    }

    pub(super) fn location(&mut self, designator: &'p Expr) -> Option<Location> {
        match &designator.kind {
            &ExprKind::Variable(variable) => {
                let hir::Variable { object, storage, .. } = &self.program.variables[variable];
                let copy = self.copy_of(variable);
                if let Some((_, actual)) = self.arguments.iter().rfind(|it| it.0 == variable).filter(|_| copy == 0) {
                    return actual.clone();
                }
                let is_unknown = object.has(Attributes::THREADPRIVATE | Attributes::VOLATILE)
                    || matches!(storage, Storage::Construct | Storage::Pointee(_));
                (!is_unknown).then_some(Location { variable, copy, path: Vec::new() })
            }
            ExprKind::Part(base, step) => {
                let mut location = self.location(base)?;
                match step {
                    Step::Component(index) if base.rank() == 0 => {
                        location.path.push(Some(Term::constant(*index as i128)))
                    }
                    Step::Subscripts(subscripts) => {
                        for subscript in subscripts {
                            location.path.push(match subscript {
                                Subscript::Index(index) => Some(self.term(index)?),
                                Subscript::Triplet { lower: None, upper: None, stride: None } => None,
                                _ => return None,
                            });
                        }
                    }
                    _ => return None,
                }
                Some(location)
            }
            _ => None,
        }
    }

    /// Whether there are iterations in which the two are one location. They share the counters before `first_own`.
    pub(super) fn can_meet(&self, pair: [&Location; 2], first_own: usize, apart: Option<&Apart>) -> bool {
        let mut equations = Vec::new();
        for (first, second) in pair[0].path.iter().zip(&pair[1].path) {
            let Some((first, second)) = first.as_ref().zip(second.as_ref()) else { continue };
            match first.clone().plus(-1, &second.primed(first_own)) {
                Some(equation) if !equation.has_invariant() && equation.as_constant().is_none_or(|it| it == 0) => {
                    equations.push(equation);
                }
                _ => return false,
            }
        }
        let parallel = apart.iter().flat_map(|apart| apart.counters.clone().zip(apart.other..));
        let mut waiting: Vec<_> =
            parallel.flat_map(|(a, b)| [Symbol::Counter(a, false), Symbol::Counter(b, true)]).collect();
        waiting.extend(equations.iter().flat_map(|equation| equation.multiples.keys()));
        let (mut symbols, mut rooms) = (Vec::new(), Vec::new());
        while let Some(&symbol) = waiting.first() {
            symbols.push(symbol);
            if let Symbol::Counter(number, is_second) = symbol
                && let Some(room) = &self.counters[number].room
            {
                let room = if is_second { room.primed(first_own) } else { room.clone() };
                waiting.extend(room.multiples.keys());
                rooms.push(room);
            }
            waiting.retain(|it| !symbols.contains(it));
        }
        let edges = apart.iter().flat_map(|apart| [apart.chunk - 1, apart.chunk]);
        let mut candidates: Vec<_> = equations.iter().map(|it| it.constant.abs()).chain(edges).chain(0..3).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let search = Search { symbols, candidates, equations, rooms, apart };
        search.symbols.len() <= MOST_COUNTERS && search.extend(&mut BTreeMap::new())
    }
}
