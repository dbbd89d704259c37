//! Sums of multiples of atoms.

use std::ops::{Add, Mul, Sub};

use smallvec::SmallVec;

/// Something that is not analysed further. Equal atoms have equal values in equal iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// The index of the loop at this level, counted from 0 at the outside.
    Index(u32),
    /// It is fixed by the `depth` outermost loops; with none, it is invariant.
    Symbol { number: u32, depth: u32 },
}

impl Atom {
    /// It may have any value at each use.
    pub const UNKNOWN: Atom = Atom::Symbol { number: u32::MAX, depth: u32::MAX };

    pub fn depth(self) -> u32 {
        match self {
            Atom::Index(level) => level + 1,
            Atom::Symbol { depth, .. } => depth,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear {
    pub constant: i128,
    /// In ascending order, with no zero coefficient.
    pub terms: SmallVec<[(Atom, i128); 1]>,
}

impl Linear {
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, atom: Atom) -> i128 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn depth(&self) -> u32 {
        self.terms.iter().map(|term| term.0.depth()).max().unwrap_or(0)
    }

    /// Whether it varies with the loops only through multiples of their indices.
    pub fn is_affine(&self) -> bool {
        self.terms.iter().all(|term| !matches!(term.0, Atom::Symbol { depth: 1.., .. }))
    }

    /// What is left when every index is 0.
    pub fn without_indices(&self) -> Linear {
        let terms = self.terms.iter().copied().filter(|term| !matches!(term.0, Atom::Index(_))).collect();
        Linear { constant: self.constant, terms }
    }

    pub fn substitute(&self, replacement: impl Fn(Atom) -> Linear) -> Linear {
        self.terms.iter().fold(self.constant.into(), |sum, &(atom, factor)| sum + replacement(atom) * factor)
    }

    /// Whether products of two such forms' numbers, and sums of a few of those, cannot overflow.
    pub fn is_small(&self) -> bool {
        self.terms.iter().map(|term| term.1).chain([self.constant]).all(|number| number.unsigned_abs() < 1 << 56)
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Linear {
        Linear { constant, terms: SmallVec::new() }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { constant: 0, terms: [(atom, 1)].into() }
    }
}

impl Add for Linear {
    type Output = Linear;

    fn add(mut self, other: Linear) -> Linear {
        self.constant += other.constant;
        for (atom, coefficient) in other.terms {
            match self.terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(at) => self.terms[at].1 += coefficient,
                Err(at) => self.terms.insert(at, (atom, coefficient)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Mul<i128> for Linear {
    type Output = Linear;

    fn mul(mut self, factor: i128) -> Linear {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Sub for Linear {
    type Output = Linear;

    fn sub(self, other: Linear) -> Linear {
        self.add(other.mul(-1))
    }
}
