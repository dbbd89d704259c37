//! The scalars that a loop stores to, and which of them each iteration could have to itself.

use ir::*;

use super::shape::Piece;

/// Follows the scalars that are sure to have been stored, through one iteration.
#[derive(Default)]
pub struct Scalars {
    pub stored: Vec<Place>,
    /// Those that may be read, or left as they are, before the iteration has stored them.
    pub exposed: Vec<Place>,
}

fn is_scalar(place: &Place) -> bool {
    place.indices.is_empty()
        && place.content == Content::Data
        && place.base.is_atom()
        && place.offset.as_int().is_some()
        && !matches!(place.ty, Ty::Record(_))
}

fn add(places: &mut Vec<Place>, place: &Place) {
    if !places.contains(place) {
        places.push(place.clone());
    }
}

impl Scalars {
    pub fn of_pieces(pieces: &[Piece]) -> Scalars {
        let mut scalars = Scalars::default();
        scalars.pieces(pieces, Vec::new());
        scalars
    }

    pub fn of_block(block: &[Stmt]) -> Scalars {
        let mut scalars = Scalars::default();
        scalars.block(block, &mut Vec::new(), false);
        scalars
    }

    /// No value passes in one of these from an iteration to another, and the last iteration leaves the last value.
    pub fn private(mut self) -> Vec<Place> {
        self.stored.retain(|place| !self.exposed.contains(place));
        self.stored
    }

    fn pieces(&mut self, pieces: &[Piece], mut set: Vec<Place>) {
        for piece in pieces {
            match piece {
                Piece::Uniform(_) => {}
                Piece::Leaf(block) => self.block(block, &mut set, false),
                Piece::Loop(_, inner) => self.pieces(inner, set.clone()),
                Piece::If(_, branches) => branches.iter().for_each(|branch| self.pieces(branch, set.clone())),
            }
        }
    }

    /// `may_be_skipped` tells that some iterations run the block and others do not.
    fn block(&mut self, block: &[Stmt], set: &mut Vec<Place>, may_be_skipped: bool) {
        for stmt in block {
            stmt.parts(&mut |part| match part {
                Part::Block(inner) => self.block(inner, &mut set.clone(), true),
                other => other.walk_exprs(&mut |expr| match expr {
                    Expr::Load(place) | Expr::Address(place) if is_scalar(place) && !set.contains(place) => {
                        add(&mut self.exposed, place)
                    }
                    _ => {}
                }),
            });
            if let Stmt::Store(place, _) = stmt
                && is_scalar(place)
            {
                if may_be_skipped && !set.contains(place) {
                    add(&mut self.exposed, place);
                }
                add(&mut self.stored, place);
                add(set, place);
            }
        }
    }
}
