//! In which iterations two accesses can meet.
//!
//! Each dimension gives one equation between the two sets of loop indices. An equation is tested for an exact
//! distance, for divisibility (the GCD test), and for range under each direction of each loop (Banerjee's test, with
//! symbolic and triangular bounds). The answer may allow more than can happen, never less.

use ir::{Body, ObjectId, Origin};
use smallvec::{SmallVec, smallvec};

use super::access::Element;
use super::{Access, Atom, Linear};

/// Where the iteration of the second access may lie, in one loop, seen from that of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directions {
    pub earlier: bool,
    pub same: bool,
    pub later: bool,
    /// The second index less the first, if that is fixed.
    pub distance: Option<i128>,
}

impl Directions {
    pub const ANY: Directions = Directions { earlier: true, same: true, later: true, distance: None };
    pub const SAME: Directions = Directions::at(0);

    const fn at(distance: i128) -> Directions {
        Directions { earlier: distance < 0, same: distance == 0, later: distance > 0, distance: Some(distance) }
    }

    pub fn is_aligned(self) -> bool {
        !self.earlier && !self.later
    }

    /// What both allow, if anything.
    fn meet(self, other: Directions) -> Option<Directions> {
        let (earlier, same, later) =
            (self.earlier && other.earlier, self.same && other.same, self.later && other.later);
        let agree = self.distance.zip(other.distance).is_none_or(|(first, second)| first == second);
        let distance = self.distance.or(other.distance);
        (agree && (earlier || same || later)).then_some(Directions { earlier, same, later, distance })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// For each shared loop, the outermost first.
    pub levels: SmallVec<[Directions; 4]>,
    /// The accesses are known to be to one array, so that their subscripts could be compared.
    pub is_same_array: bool,
}

impl Dependence {
    pub fn is_aligned(&self) -> bool {
        self.levels.iter().all(|level| level.is_aligned())
    }

    /// Whether it can hold within one iteration of the `count` outermost loops.
    pub fn survives(&self, count: usize) -> bool {
        self.levels.len() >= count && self.levels[..count].iter().all(|level| level.same)
    }
}

/// `None` if the accesses never touch the same byte. They share their `common` outermost loops.
pub fn dependence(body: &Body, first: &Access, second: &Access, common: usize) -> Option<Dependence> {
    if !first.touch.meets(second.touch, body) {
        return None;
    }
    let mut levels: SmallVec<[Directions; 4]> = smallvec![Directions::ANY; common];
    let exact = comparable(body, first.exact(), second.exact());
    let coarse = || {
        let [one, other] = [first, second].map(|it| it.slab.as_deref().map(|it| (Some(it.0), &it.1)).or(it.exact()));
        comparable(body, one, other).filter(|_| one.zip(other).is_some_and(|(one, other)| one.0 == other.0))
    };
    let Some((one, other)) = exact.or_else(coarse) else { return Some(Dependence { levels, is_same_array: false }) };
    if are_apart_within_element(one, other) {
        return None;
    }
    for (left, right) in one.subscripts.iter().zip(&other.subscripts) {
        if left.is_affine() && right.is_affine() {
            Equation::new(first, left, second, right).restrict(&mut levels)?;
        }
    }
    Some(Dependence { levels, is_same_array: exact.is_some() })
}

type Located<'a> = Option<(Option<ObjectId>, &'a Element)>;

impl Access {
    fn exact(&self) -> Located<'_> {
        self.element.as_ref().map(|element| (self.touch.object(), element))
    }
}

/// Their elements, if they are the same exactly when their subscripts are equal.
fn comparable<'a>(body: &Body, first: Located<'a>, second: Located<'a>) -> Option<(&'a Element, &'a Element)> {
    let ((object, one), (other_object, other)) = first.zip(second)?;
    let object = object.filter(|&object| other_object == Some(object));
    let is_allocation = object.is_some_and(|object| matches!(body.objects[object].origin, Origin::Allocation(_)));
    let is_inside = |element: &Element| {
        let least_stride = element.strides.iter().filter_map(Linear::as_constant).map(i128::abs).min();
        let end = element.offset.as_constant().zip(element.size).map(|(offset, size)| offset + size);
        element.strides.is_empty() || end.zip(least_stride).is_some_and(|(end, stride)| end <= stride)
    };
    let is_comparable = one.strides == other.strides
        && one.strides.iter().all(|stride| stride.depth() == 0 || is_allocation)
        && (is_allocation || one.base == other.base && one.base.depth() == 0)
        && (object.is_some()
            || one.offset == other.offset && one.size == other.size
            || is_inside(one) && is_inside(other));
    is_comparable.then_some((one, other))
}

fn are_apart_within_element(one: &Element, other: &Element) -> bool {
    let gap = other.offset.clone() - one.offset.clone();
    match (gap.as_constant(), one.size, other.size) {
        (Some(gap), Some(size), Some(other_size)) if one.offset.depth() == 0 => gap >= size || -gap >= other_size,
        _ => false,
    }
}

/// `rest + Σ coefficient·index = 0`, over the indices of both accesses.
#[derive(Clone)]
struct Equation<'a> {
    rest: Linear,
    first: Vec<Variable<'a>>,
    second: Vec<Variable<'a>>,
}

#[derive(Clone, Copy)]
struct Variable<'a> {
    coefficient: i128,
    count: Option<&'a Linear>,
    /// Its count, if that follows the indices further out.
    slope: Option<&'a Linear>,
}

/// The least and the greatest value of a sum; `None` is unbounded.
struct Range([Option<Linear>; 2]);

impl Range {
    /// Adds a term that runs between `slopes` times `count - 1 - slack`.
    fn widen(&mut self, slopes: [i128; 2], count: Option<&Linear>, slack: i128) {
        for (end, slope) in self.0.iter_mut().zip(slopes).filter(|(_, slope)| *slope != 0) {
            *end = end.take().zip(count).map(|(end, count)| end + (count.clone() - (1 + slack).into()) * slope);
        }
    }

    fn add(&mut self, Variable { coefficient, count, .. }: Variable) {
        self.widen([coefficient.min(0), coefficient.max(0)], count, 0);
    }
}

impl<'a> Equation<'a> {
    fn new(first: &'a Access, left: &Linear, second: &'a Access, right: &Linear) -> Equation<'a> {
        let variables = |access: &'a Access, subscript: &Linear, sign: i128| {
            let coefficient = |level| sign * subscript.coefficient(Atom::Index(level));
            let variable = |(level, count): (u32, &'a Option<_>)| Variable {
                coefficient: coefficient(level),
                count: count.as_ref(),
                slope: access.slopes[level as usize].as_ref(),
            };
            (0..).zip(&access.counts).map(variable).collect()
        };
        let rest = left.without_indices() - right.without_indices();
        Equation { rest, first: variables(first, left, 1), second: variables(second, right, -1) }
    }

    fn variables(&self) -> impl Iterator<Item = Variable<'a>> {
        self.first.iter().chain(&self.second).copied()
    }

    /// Narrows `levels` to what this equation allows. `None` if it has no solution.
    fn restrict(&self, levels: &mut [Directions]) -> Option<()> {
        let coefficients = self.variables().map(|it| it.coefficient).chain(self.rest.terms.iter().map(|term| term.1));
        let divisor = coefficients.fold(0, gcd);
        let is_out_of_range = |equation: &Equation| {
            let mut range = equation.range(0);
            equation.variables().for_each(|variable| range.add(variable));
            equation.excludes_zero(range)
        };
        if divisor != 0 && self.rest.constant % divisor != 0 || is_out_of_range(self) {
            return None;
        }
        let bounds = [-1, 1].map(|sign| self.at_extreme(sign));
        if bounds.iter().flatten().any(is_out_of_range) {
            return None;
        }
        for (level, directions) in levels.iter_mut().enumerate() {
            for equation in [self].into_iter().chain(bounds.iter().flatten()) {
                if equation.first[level].coefficient != 0 || equation.second[level].coefficient != 0 {
                    *directions = directions.meet(equation.directions(level))?;
                }
            }
        }
        Some(())
    }

    /// An equation that has a solution wherever this one does, with the same indices in the rectangular loops. Each
    /// index of a triangular loop is put at the end where the sum is greatest (`sign` 1) or least, and one unbounded
    /// variable makes up the difference. `None` if there is no such index.
    fn at_extreme(&self, sign: i128) -> Option<Equation<'a>> {
        self.variables().find(|it| it.slope.is_some() && it.coefficient * sign > 0)?;
        let mut equation = self.clone();
        for side in [&mut equation.first, &mut equation.second] {
            for level in (0..side.len()).rev() {
                let (Some(count), coefficient) = (side[level].slope, side[level].coefficient) else { continue };
                if coefficient * sign > 0 {
                    let last = (count.clone() - 1.into()) * coefficient;
                    last.is_small().then_some(())?;
                    equation.rest = equation.rest + last.without_indices();
                    (0..)
                        .zip(&mut side[..level])
                        .for_each(|(at, it)| it.coefficient += last.coefficient(Atom::Index(at)));
                }
                side[level].coefficient = 0;
            }
        }
        equation.first.push(Variable { coefficient: -sign, count: None, slope: None });
        Some(equation)
    }

    fn range(&self, constant: i128) -> Range {
        let start = Some(self.rest.clone() + constant.into());
        Range([start.clone(), start])
    }

    fn directions(&self, level: usize) -> Directions {
        let (a, b) = (self.first[level].coefficient, self.second[level].coefficient);
        let others = || {
            let sides = [&self.first, &self.second].into_iter().flat_map(|side| side.iter().enumerate());
            sides.filter(|(other, _)| *other != level).map(|(_, variable)| *variable)
        };
        if let Some(rest) = self.rest.as_constant()
            && a == -b
            && others().all(|other| other.coefficient == 0)
        {
            return Directions::at(rest / a);
        }
        // With `y = x + 1 + t`, the terms `a·x + b·y` are `(a + b)·x + b·t + b`, where `x + t <= count - 2`.
        let count = self.first[level].count.filter(|&count| Some(count) == self.second[level].count);
        let allows = |step: i128, slack: i128| {
            let mut range = self.range(step);
            range.widen([(a + b).min(step).min(0), (a + b).max(step).max(0)], count, slack);
            others().for_each(|other| range.add(other));
            !self.excludes_zero(range)
        };
        Directions { earlier: allows(a, 1), same: allows(0, 0), later: allows(b, 1), distance: None }
    }

    fn excludes_zero(&self, Range([least, greatest]): Range) -> bool {
        [least, greatest.map(|end| end * -1)].into_iter().flatten().any(|end| self.is_positive(end))
    }

    /// Uses that each loop runs at least once.
    fn is_positive(&self, form: Linear) -> bool {
        let Some(&(atom, coefficient)) = form.terms.first() else { return form.constant > 0 };
        self.variables().filter_map(|variable| variable.count).any(|count| {
            let times = coefficient.checked_div(count.coefficient(atom)).filter(|times| (1..1 << 32).contains(times));
            times.is_some_and(|times| {
                (form.clone() - count.clone() * times).as_constant().is_some_and(|it| it + times > 0)
            })
        })
    }
}

fn gcd(first: i128, second: i128) -> i128 {
    if second == 0 { first.abs() } else { gcd(second, first % second) }
}
