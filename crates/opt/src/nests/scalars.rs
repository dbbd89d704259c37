//! The scalars that a loop stores to, and which of them each iteration could have to itself.
//!
//! An element with constant subscripts counts as a scalar.

use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Nest, Piece};
use crate::inspect::{Address, accessed_places, is_readable, viewed_object};

/// The scalars that are sure to have been stored; `None` where control does not reach.
type Set = Option<Vec<Place>>;

#[derive(Default)]
pub struct Scalars {
    pub stored: Vec<Place>,
    /// Those that may be read before the iteration has stored them.
    pub read_first: Vec<Place>,
    /// Those that some iterations may store and others leave.
    pub sometimes: Vec<Place>,
    /// What holds at the jumps so far to each label, and the labels that a later jump goes back to.
    arrivals: FxHashMap<LabelId, Set>,
    heads: FxHashSet<LabelId>,
}

pub fn is_scalar(place: &Place) -> bool {
    place.content == Content::Data && !matches!(place.ty, Ty::Record(_)) && Address::of(place).is_some()
}

/// Whether a scalar may be loaded where the program does not.
pub fn exists(body: &Body, scalar: &Place) -> bool {
    matches!(scalar.base, Expr::Slot(_) | Expr::Global(_)) || is_readable(body, scalar)
}

fn add(places: &mut Vec<Place>, place: &Place) {
    if !places.contains(place) {
        places.push(place.clone());
    }
}

fn meet(first: Set, second: Set) -> Set {
    match (first, second) {
        (Some(mut first), Some(second)) => {
            first.retain(|place| second.contains(place));
            Some(first)
        }
        (first, second) => first.or(second),
    }
}

impl Scalars {
    pub fn of_pieces(pieces: &[Piece]) -> Scalars {
        let mut scalars = Scalars::default();
        scalars.pieces(pieces, Some(Vec::new()));
        scalars
    }

    pub fn of_block(block: &[Stmt]) -> Scalars {
        let (mut scalars, mut placed) = (Scalars::default(), FxHashSet::default());
        walk_block(block, &mut |stmt| match stmt {
            Stmt::Label(label) => _ = placed.insert(*label),
            _ => stmt.targets(&mut |label| scalars.heads.extend(placed.get(&label))),
        });
        scalars.leaf(block, &mut Some(Vec::new()));
        scalars
    }

    /// As [`Self::of_block`], but a scalar that all iterations set or none does is not among those set sometimes, if it
    /// is sure to exist.
    pub fn of_loop(body: &Body, counted: &Loop) -> Scalars {
        let mut scalars = Scalars::of_block(&counted.body);
        if !scalars.sometimes.is_empty() && super::is_plain(&counted.body) {
            let by_pieces = Scalars::of_pieces(&Nest::new(body, counted).pieces);
            scalars.sometimes.retain(|place| !exists(body, place) || by_pieces.is_exposed(place));
        }
        scalars
    }

    /// Whether the value that an iteration finds in `place` may matter.
    pub fn is_exposed(&self, place: &Place) -> bool {
        self.read_first.contains(place) || self.sometimes.contains(place)
    }

    /// Either every iteration runs a piece, or none does.
    fn pieces(&mut self, pieces: &[Piece], mut set: Set) {
        for piece in pieces {
            match piece {
                Piece::Uniform(_) => {}
                Piece::Leaf(block) => self.leaf(block, &mut set),
                Piece::Loop(_, inner) => self.pieces(inner, set.clone()),
                Piece::If(_, branches) => branches.iter().for_each(|branch| self.pieces(branch, set.clone())),
            }
        }
    }

    fn leaf(&mut self, block: &[Stmt], set: &mut Set) {
        self.block(block, set);
        walk_block(block, &mut |stmt| match stmt {
            Stmt::Store(place, _) if is_scalar(place) => {
                add(&mut self.stored, place);
                if set.as_ref().is_none_or(|set| !set.contains(place)) {
                    add(&mut self.sometimes, place);
                }
            }
            _ => {}
        });
    }

    fn block(&mut self, block: &[Stmt], set: &mut Set) {
        for stmt in block {
            stmt.parts(&mut |part| {
                if !matches!(part, Part::Block(_)) {
                    part.walk_exprs(&mut |expr| self.read(expr, set));
                }
            });
            stmt.targets(&mut |label| {
                let earlier = self.arrivals.remove(&label).flatten();
                self.arrivals.insert(label, meet(earlier, set.clone()));
            });
            match stmt {
                Stmt::Store(place, _) if is_scalar(place) => set.iter_mut().for_each(|set| add(set, place)),
                Stmt::Label(label) if self.heads.contains(label) => *set = Some(Vec::new()),
                Stmt::Label(label) => *set = meet(set.take(), self.arrivals.remove(label).flatten()),
                Stmt::If(_, then, otherwise) => {
                    let mut other = set.clone();
                    self.block(then, set);
                    self.block(otherwise, &mut other);
                    *set = meet(set.take(), other);
                }
                // A jump into the middle of a loop comes round to its start.
                Stmt::Forever(body) if self.is_entered(body) => self.block(body, &mut Some(Vec::new())),
                _ => stmt.blocks(&mut |inner| self.block(inner, &mut set.clone())),
            }
            if stmt.is_terminator() {
                *set = None;
            }
        }
    }

    fn is_entered(&self, block: &[Stmt]) -> bool {
        let is_awaited = |label: &LabelId| self.arrivals.contains_key(label) || self.heads.contains(label);
        any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Label(label) if is_awaited(label)))
    }

    fn read(&mut self, expr: &Expr, set: &Set) {
        if let Expr::Load(place) | Expr::Address(place) = expr
            && is_scalar(place)
            && set.as_ref().is_some_and(|set| !set.contains(place))
        {
            add(&mut self.read_first, place);
        }
    }
}

/// Puts the second of each pair for the first, throughout `block`.
pub fn replace_places(block: &mut Block, pairs: &[(Place, Place)]) {
    PartMut::Block(block).rewrite_places(&mut |place| {
        if let Some((_, replacement)) = pairs.iter().find(|(scalar, _)| scalar == place) {
            place.clone_from(replacement);
        }
    });
}

/// Gives one name to each scalar that the dummies of inlined procedures have given several.
pub fn unify_names(body: &mut Body) {
    let (mut block, mut names) = (std::mem::take(&mut body.block), FxHashMap::default());
    let key = |place: &Place| {
        let address = Address::of(place).filter(|_| is_scalar(place))?;
        Some((viewed_object(body, place.object), address.base, address.offset, place.ty))
    };
    for stmt in &block {
        accessed_places(stmt, &mut |place| {
            let is_plain = place.indices.iter().all(|it| it.stride.as_int().is_some());
            if let Some(key) = key(place).filter(|key| is_plain && key.0 == place.object) {
                names.entry(key).or_insert_with(|| place.clone());
            }
        });
    }
    let rename = |place: &mut Place| {
        if let Some(name) = key(place).filter(|key| key.0 != place.object).and_then(|key| names.get(&key)) {
            place.clone_from(name);
        }
    };
    PartMut::Block(&mut block).rewrite_places(&mut { rename });
    body.block = block;
}
