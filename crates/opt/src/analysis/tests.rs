//! The dependence test against enumeration of every pair of iterations.

use ir::*;
use source::Span;

use super::*;
use crate::context::{element_loops, store};

/// `constant + Σ factor·index + size·n`, where `n` is known only when the loops run.
#[derive(Clone, Debug)]
struct Form {
    constant: i64,
    factors: Vec<i64>,
    size: i64,
}

impl Form {
    fn random(loops: usize, is_symbolic: bool) -> Form {
        let factor = |_| if fastrand::bool() { 0 } else { fastrand::i64(-2..=3) };
        let size = if is_symbolic { fastrand::i64(-1..=2) } else { 0 };
        Form { constant: fastrand::i64(-4..=4), factors: (0..loops).map(factor).collect(), size }
    }

    fn value(&self, indices: &[i64], n: i64) -> i64 {
        self.constant
            + self.size * n
            + self.factors.iter().zip(indices).map(|(factor, index)| factor * index).sum::<i64>()
    }

    fn expr(&self, indices: &[ValueId], n: ValueId) -> Expr {
        let terms = self.factors.iter().zip(indices).chain([(&self.size, &n)]);
        terms.fold(Expr::index(self.constant), |sum, (&factor, &index)| sum + Expr::index(factor) * index.into())
    }
}

/// `a(written) = a(read)` in a nest of loops, the outermost first.
#[derive(Debug)]
struct Case {
    counts: Vec<Form>,
    written: Vec<Form>,
    read: Vec<Form>,
}

impl Case {
    fn random(is_symbolic: bool) -> Case {
        let (loops, rank) =
            (fastrand::usize(1..=2 + usize::from(is_symbolic && fastrand::u8(..8) == 0)), fastrand::usize(1..=2));
        let count = |level| Form {
            constant: fastrand::i64(1..=4),
            factors: (0..level).map(|_| if is_symbolic { fastrand::i64(-1..=1) } else { 0 }).collect(),
            size: (is_symbolic && fastrand::bool()).into(),
        };
        let subscripts = || (0..rank).map(|_| Form::random(loops, is_symbolic)).collect::<Vec<_>>();
        let (written, mut read) = (subscripts(), subscripts());
        if fastrand::bool() {
            read.iter_mut().zip(&written).for_each(|(read, written)| read.factors.clone_from(&written.factors));
        }
        Case { counts: (0..loops).map(count).collect(), written, read }
    }

    fn analysed(&self) -> Option<Dependence> {
        let mut body = Body::default();
        let n = body.values.push(INDEX);
        let mut indices: Vec<_> = self.counts.iter().map(|_| body.values.push(INDEX)).collect();
        let array = body.new_scalar(Ty::Real(8));
        let element = |subscripts: &[Form]| {
            let index =
                |(form, stride): (&Form, i64)| Index { index: form.expr(&indices, n), stride: Expr::index(stride) };
            Place { indices: subscripts.iter().zip([8, 8000]).map(index).collect(), ..array.clone() }
        };
        let assignment = vec![store(element(&self.written), element(&self.read).load())];
        let shape: Vec<_> = self.counts.iter().rev().map(|count| count.expr(&indices, n).max(Expr::ZERO)).collect();
        indices.reverse();
        let mut symbols = Symbols::new(false);
        let mut survey = Survey::new(&body, &mut symbols);
        survey.block(&element_loops(&indices, &shape, assignment, false, Span::default()));
        dependence(&body, &survey.accesses[1], &survey.accesses[0], indices.len())
    }

    /// The distances from an iteration that writes an element to one that reads it.
    fn enumerated(&self, n: i64) -> Vec<Vec<i64>> {
        let iterations = self.counts.iter().fold(vec![Vec::new()], |outer: Vec<Vec<i64>>, count| {
            outer
                .iter()
                .flat_map(|outer| (0..count.value(outer, n)).map(move |index| [outer, &[index][..]].concat()))
                .collect()
        });
        let pairs = iterations.iter().flat_map(|writer| iterations.iter().map(move |reader| (writer, reader)));
        let meet =
            |writer, reader| self.written.iter().zip(&self.read).all(|(w, r)| w.value(writer, n) == r.value(reader, n));
        let distance =
            |(writer, reader): (&Vec<i64>, &Vec<i64>)| reader.iter().zip(writer).map(|(r, w)| r - w).collect();
        pairs.filter(|(writer, reader)| meet(writer, reader)).map(distance).collect()
    }
}

fn allows(directions: &Directions, distance: i64) -> bool {
    let sign = [directions.earlier, directions.same, directions.later][(distance.signum() + 1) as usize];
    sign && directions.distance.is_none_or(|fixed| fixed == distance.into())
}

#[test]
fn no_dependence_is_missed() {
    fastrand::seed(1);
    for round in 0..12000 {
        let case = Case::random(round % 2 == 0);
        let found = case.analysed();
        for distances in (-3..=3).flat_map(|n| case.enumerated(n)) {
            let covers = |found: &Dependence| found.levels.iter().zip(&distances).all(|(level, &it)| allows(level, it));
            assert!(found.as_ref().is_some_and(covers), "{case:?} meets at {distances:?}, against {found:?}");
        }
    }
}

#[test]
fn independence_is_nearly_always_seen() {
    fastrand::seed(2);
    let independent: Vec<_> =
        (0..4000).map(|_| Case::random(false)).filter(|case| case.enumerated(0).is_empty()).collect();
    let seen = independent.iter().filter(|case| case.analysed().is_none()).count();
    assert!(seen * 100 >= independent.len() * 85, "{seen} of {}", independent.len());
}

#[test]
fn the_halves_of_an_array_of_unknown_size_are_independent() {
    let form = |constant, factors: &[i64], size| vec![Form { constant, factors: factors.to_vec(), size }];
    let halves = |gap| Case { counts: form(0, &[], 1), written: form(0, &[1], 0), read: form(gap, &[1], 1) };
    assert_eq!(halves(0).analysed(), None);
    assert!(halves(-1).analysed().is_some());
}

#[test]
fn a_triangle_is_apart_from_its_diagonal() {
    let form = |constant, factors: &[i64], size| Form { constant, factors: factors.to_vec(), size };
    let (counts, written) = (vec![form(0, &[], 1), form(0, &[1], 0)], vec![form(0, &[1, 0], 0)]);
    let found = Case { counts, written, read: vec![form(0, &[0, 1], 0)] }.analysed().expect("later columns read it");
    assert!(found.levels[0].later && !found.levels[0].same && !found.levels[0].earlier);
}
