//! The body of an outer loop, sorted into what is the same in all of its iterations and what is not.

use ir::*;
use rustc_hash::FxHashSet;
use source::Span;

use super::forms::widened;
use crate::analysis::{Access, Writes};
use crate::context::Context;
use crate::inspect::{Definitions, accessed_places, constant_slope, has_loop, uses_one_of, values_defined_by};

pub enum Piece {
    /// A `Let` with the same value in all iterations of the outer loop.
    Uniform(Stmt),
    /// Statements that are repeated as a whole, with any loops in them whose counts vary.
    Leaf(Block),
    /// A loop with the same count in all iterations. Its own body is empty.
    Loop(Loop, Vec<Piece>),
    /// A choice that all iterations make alike, with a loop in it.
    If(Expr, [Vec<Piece>; 2]),
}

impl Piece {
    /// Whether it has no loop.
    pub fn is_flat(&self) -> bool {
        matches!(self, Piece::Uniform(_)) || matches!(self, Piece::Leaf(block) if !has_loop(block))
    }
}

pub struct Nest<'a> {
    pub outer: &'a Loop,
    pub pieces: Vec<Piece>,
    /// For each statement of the outer loop, which of the pieces has it.
    homes: Vec<usize>,
}

/// An array element that an innermost loop loads or stores.
pub struct Reference {
    pub object: ObjectId,
    /// For each subscript, whether it changes with the outer loop, and with the innermost.
    pub changes: Vec<(bool, bool)>,
    /// The first one moves by one element with the outer loop.
    pub steps_by_one: bool,
}

/// An innermost loop that all iterations of the outer loop can share.
pub struct Kernel<'a> {
    pub counted: &'a Loop,
    pub references: Vec<Reference>,
}

struct Sorter<'a> {
    body: &'a Body,
    writes: Writes,
    varying: FxHashSet<ValueId>,
}

impl<'a> Nest<'a> {
    pub fn new(body: &Body, outer: &'a Loop) -> Nest<'a> {
        let writes = Writes::of(&outer.body);
        let mut sorter = Sorter { body, writes, varying: FxHashSet::from_iter([outer.index]) };
        let (pieces, homes) = sorter.sort_with_homes(&outer.body);
        Nest { outer, pieces, homes }
    }

    /// The position of the piece that has an access of the outer loop.
    pub fn piece_of(&self, access: &Access) -> usize {
        self.homes[access.position]
    }

    pub fn span(&self) -> Span {
        self.outer.span
    }

    pub fn kernels(&self, cx: &Context) -> Vec<Kernel<'a>> {
        let mut shared = Vec::new();
        visit(&self.pieces, &mut |piece| {
            if let Piece::Loop(counted, _) = piece {
                shared.push(counted.index)
            }
        });
        let (definitions, mut kernels) = (Definitions::of(&self.outer.body), Vec::new());
        walk_block(&self.outer.body, &mut |stmt| {
            let Stmt::Loop(counted) = stmt else { return };
            if !shared.contains(&counted.index) || has_loop(&counted.body) {
                return;
            }
            let subscript = |it: &Index| definitions.expand(&it.index).map(|subscript| widened(cx, subscript));
            let changes = |it: &Index| {
                let subscript = subscript(it);
                let uses =
                    |index| subscript.as_ref().is_none_or(|subscript| constant_slope(subscript, index) != Some(0));
                (uses(self.outer.index), uses(counted.index))
            };
            let mut references = Vec::new();
            accessed_places(stmt, &mut |place| {
                let changes = place.indices.iter().map(changes).collect();
                references.extend(place.indices.first().map(|first| {
                    let slope = subscript(first).and_then(|it| constant_slope(&it, self.outer.index));
                    Reference { object: place.object, changes, steps_by_one: matches!(slope, Some(1 | -1)) }
                }));
            });
            kernels.push(Kernel { counted, references });
        });
        kernels
    }
}

/// Visits every piece, at any depth, in the order of the text.
pub fn visit<'a>(pieces: &'a [Piece], each: &mut impl FnMut(&'a Piece)) {
    for piece in pieces {
        each(piece);
        match piece {
            Piece::Uniform(_) | Piece::Leaf(_) => {}
            Piece::Loop(_, inner) => visit(inner, each),
            Piece::If(_, branches) => branches.iter().for_each(|branch| visit(branch, each)),
        }
    }
}

/// The shared structure once, with what `leaf` makes of each leaf. Its loops are no longer known to be independent.
pub fn rebuild(pieces: &[Piece], leaf: &mut impl FnMut(&Block) -> Block) -> Block {
    let mut block = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Uniform(stmt) => block.push(stmt.clone()),
            Piece::Leaf(stmts) => block.extend(leaf(stmts)),
            Piece::Loop(counted, inner) => {
                block.push(Stmt::Loop(Box::new(Loop {
                    body: rebuild(inner, leaf),
                    is_independent: false,
                    promise: Promise::None,
                    ..counted.clone()
                })));
            }
            Piece::If(condition, [then, otherwise]) => {
                block.push(Stmt::If(condition.clone(), rebuild(then, leaf), rebuild(otherwise, leaf)))
            }
        }
    }
    block
}

impl Sorter<'_> {
    fn is_uniform(&self, expr: &Expr) -> bool {
        !uses_one_of(expr, &self.varying) && !self.writes.may_affect(self.body, expr)
    }

    fn sort(&mut self, block: &[Stmt]) -> Vec<Piece> {
        self.sort_with_homes(block).0
    }

    fn sort_with_homes(&mut self, block: &[Stmt]) -> (Vec<Piece>, Vec<usize>) {
        let (mut pieces, mut leaf, mut homes) = (Vec::new(), Vec::new(), Vec::new());
        for (position, stmt) in block.iter().enumerate() {
            let shared = match stmt {
                Stmt::Let(_, expr) if self.is_uniform(expr) => {
                    pieces.push(Piece::Uniform(stmt.clone()));
                    continue;
                }
                Stmt::Loop(counted) if self.is_uniform(&counted.count) => {
                    let empty = Loop { body: Vec::new(), count: counted.count.clone(), ..**counted };
                    Piece::Loop(empty, self.sort(&counted.body))
                }
                Stmt::If(condition, then, otherwise)
                    if self.is_uniform(condition) && (has_loop(then) || has_loop(otherwise)) =>
                {
                    Piece::If(condition.clone(), [self.sort(then), self.sort(otherwise)])
                }
                _ => {
                    self.varying.extend(values_defined_by(stmt));
                    leaf.push(stmt.clone());
                    continue;
                }
            };
            homes.resize(position, pieces.len());
            homes.push(pieces.len() + 1);
            pieces.extend([Piece::Leaf(std::mem::take(&mut leaf)), shared]);
        }
        homes.resize(block.len(), pieces.len());
        pieces.push(Piece::Leaf(leaf));
        (pieces, homes)
    }
}
