//! Scalars that a loop only gathers something in: a sum, a greatest value, a flag.

use ir::*;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::context::zero;
use crate::inspect::{Definitions, has_load};
use crate::reductions::accumulated;

#[derive(Clone, Debug, PartialEq)]
pub enum Gathering {
    /// `s = s op x`. A subtraction counts as an addition.
    Operator(Binary),
    /// `if (x rel s) s = x`
    Extreme(Relation),
    /// `s = constant`
    Flag(Expr),
}

#[derive(Clone)]
pub struct Accumulator {
    pub place: Place,
    pub gathering: Gathering,
}

impl Accumulator {
    /// `place` is a scalar that nothing else in `block` overlaps.
    pub fn find(block: &[Stmt], place: &Place) -> Option<Accumulator> {
        let definitions = Definitions::of(block);
        let mut walk = Walk { place, definitions, running: FxHashSet::default(), gathering: None };
        walk.block(block)?;
        Some(Accumulator { place: place.clone(), gathering: walk.gathering? })
    }

    /// Whether every order of the steps gives the same value.
    pub fn is_exact(&self, options: &Options) -> bool {
        use Binary::*;
        let rounds = matches!(self.gathering, Gathering::Operator(Add | Multiply | AddInAnyOrder | MultiplyInAnyOrder));
        !rounds || matches!(self.place.ty, Ty::Int(_)) || options.regroups
    }

    /// Whether the steps may go in any order: the value is the same, or the language leaves the order open.
    pub fn may_be_reordered(&self, options: &Options) -> bool {
        self.is_exact(options)
            || matches!(self.gathering, Gathering::Operator(Binary::AddInAnyOrder | Binary::MultiplyInAnyOrder))
    }

    /// What a part starts from, given the value of the whole so far. `None` for a product of reals.
    pub fn start(&self, so_far: Expr) -> Option<Expr> {
        use Binary::*;
        Some(match (&self.gathering, self.place.ty) {
            (Gathering::Operator(Add | AddInAnyOrder | Xor), ty) => zero(ty),
            (Gathering::Operator(Multiply | MultiplyInAnyOrder), ty @ Ty::Int(_)) => Expr::Int(1, ty),
            (Gathering::Operator(Multiply | MultiplyInAnyOrder), _) => return None,
            _ => so_far,
        })
    }

    pub fn combine(&self, whole: Expr, part: Expr) -> Expr {
        match &self.gathering {
            Gathering::Operator(operator) => accumulated(whole, *operator, part),
            Gathering::Extreme(relation) => part.clone().compare(*relation, whole.clone()).select(part, whole),
            Gathering::Flag(constant) => part.equals(constant.clone()).select(constant.clone(), whole),
        }
    }
}

struct Walk<'a> {
    place: &'a Place,
    definitions: Definitions<'a>,
    /// The values that are computed from the accumulator.
    running: FxHashSet<ValueId>,
    gathering: Option<Gathering>,
}

impl Walk<'_> {
    fn is_running(&self, expr: &Expr) -> bool {
        expr.any(&mut |node| match node {
            Expr::Load(place) | Expr::Address(place) => **place == *self.place,
            Expr::Value(value) => self.running.contains(value),
            _ => false,
        })
    }

    fn note(&mut self, gathering: Gathering) -> Option<()> {
        (*self.gathering.get_or_insert_with(|| gathering.clone()) == gathering).then_some(())
    }

    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        let mut current = None;
        for stmt in block {
            match stmt {
                Stmt::Let(value, expr) if self.is_running(expr) => _ = self.running.insert(*value),
                Stmt::Store(place, value @ Expr::Int(..)) if **place == *self.place => {
                    self.note(Gathering::Flag(value.clone()))?
                }
                Stmt::Store(place, value) if **place == *self.place => self.step(value)?,
                Stmt::If(condition, then, otherwise) if self.is_running(condition) => {
                    otherwise.is_empty().then_some(())?;
                    self.extreme(condition, then, current.as_ref())?;
                }
                _ => {
                    let mut holds = true;
                    stmt.parts(&mut |part| match part {
                        Part::Block(inner) => holds &= self.block(inner).is_some(),
                        Part::Expr(expr) => holds &= !self.is_running(expr),
                        Part::Place(place) => place.operands(&mut |operand| holds &= !self.is_running(operand)),
                        Part::Defines(_) => {}
                    });
                    holds.then_some(())?;
                }
            }
            match stmt {
                Stmt::Let(value, Expr::Load(place)) if **place == *self.place => current = Some((*value).into()),
                _ if stmt.any(&mut |it| {
                    matches!(it, Stmt::Label(_)) || matches!(it, Stmt::Store(place, _) if **place == *self.place)
                }) =>
                {
                    current = None
                }
                _ => {}
            }
        }
        Some(())
    }

    /// Follows the one way from the accumulator's old value to its new.
    fn step(&mut self, value: &Expr) -> Option<()> {
        use Binary::*;
        match value {
            Expr::Load(place) => (**place == *self.place).then_some(()),
            Expr::Value(id) => self.step(self.definitions.of_value(*id)?),
            Expr::Unary(Unary::Parentheses, operand) => self.step(operand),
            Expr::Binary(operator, operands) => {
                let (operator, old) = match (*operator, operands.each_ref().map(|it| self.is_running(it))) {
                    (Subtract, [true, false]) => (Add, 0),
                    (Subtract, _) => return None,
                    (operator, [true, false]) => (operator, 0),
                    (operator, [false, true]) => (operator, 1),
                    _ => return None,
                };
                let is_arithmetic = matches!(operator, Add | Multiply | AddInAnyOrder | MultiplyInAnyOrder);
                (is_arithmetic || matches!(operator, Max | Min | MaxNumber | MinNumber | And | Or | Xor))
                    .then_some(())?;
                self.note(Gathering::Operator(operator))?;
                self.step(&operands[old])
            }
            _ => None,
        }
    }

    /// `current` is a value that holds what the accumulator does.
    fn extreme(&mut self, condition: &Expr, then: &[Stmt], current: Option<&Expr>) -> Option<()> {
        use Relation::*;
        let (Stmt::Store(place, value), before) = then.split_last()? else { return None };
        let is_idle = before.iter().all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Source(_)));
        let comparison = match condition {
            Expr::Value(id) => self.definitions.of_value(*id).filter(|it| !has_load(it))?,
            _ => condition,
        };
        let Expr::Compare(relation, operands) = comparison else { return None };
        (is_idle && **place == *self.place && !self.is_running(value)).then_some(())?;
        let is_old = |side: &Expr| Some(side) == current || matches!(side, Expr::Load(it) if **it == *self.place);
        let relation = match relation {
            Less | Greater if operands[0] == *value && is_old(&operands[1]) => *relation,
            Less if operands[1] == *value && is_old(&operands[0]) => Greater,
            Greater if operands[1] == *value && is_old(&operands[0]) => Less,
            _ => return None,
        };
        self.note(Gathering::Extreme(relation))
    }
}
