//! The meaning of the constructs (F2018 10.2), as plain loops that read everything before they store anything.

use std::fmt::Write;
use std::rc::Rc;

/// The elements of all arrays, end to end. Each stays within 0..64.
pub struct Memory(pub Vec<i64>);

impl Memory {
    pub fn initial(cells: usize) -> Memory {
        Memory((0..cells as i64).map(|cell| (cell * cell + 7 * cell) % 61).collect())
    }

    pub fn checksum(&self) -> i64 {
        self.0.iter().fold(0, |total, value| (total * 131 + value) % 1_000_003)
    }
}

/// A variable, with the cell of each of its elements.
#[derive(Clone)]
pub struct View {
    pub name: String,
    pub shape: Vec<usize>,
    pub cells: Vec<usize>,
}

impl View {
    pub fn contiguous(name: &str, start: usize, shape: Vec<usize>) -> View {
        View { name: name.into(), cells: (start..start + shape.iter().product::<usize>()).collect(), shape }
    }
}

/// The values of the FORALL indices `i` and `j`, as far as they exist.
pub type Indices = Vec<i64>;

type Evaluate = dyn Fn(&Memory, &Indices) -> Vec<i64>;

/// Source text and its elements in array element order. Those of a designator are cells; a condition's are 0 or 1.
#[derive(Clone)]
pub struct Term {
    pub text: String,
    pub elements: Rc<Evaluate>,
}

impl Term {
    pub fn new(text: String, elements: impl Fn(&Memory, &Indices) -> Vec<i64> + 'static) -> Term {
        Term { text, elements: Rc::new(elements) }
    }

    pub fn map(self, text: impl FnOnce(&str) -> String, change: impl Fn(Vec<i64>) -> Vec<i64> + 'static) -> Term {
        Term::new(text(&self.text), move |memory, indices| change((self.elements)(memory, indices)))
    }

    /// An elemental operation, in which a scalar stands for every element.
    pub fn zip(self, other: Term, text: impl FnOnce(&str, &str) -> String, operation: fn(i64, i64) -> i64) -> Term {
        Term::new(text(&self.text, &other.text), move |memory, indices| {
            let (left, right) = ((self.elements)(memory, indices), (other.elements)(memory, indices));
            (0..left.len().max(right.len()))
                .map(|at| operation(left[at % left.len()], right[at % right.len()]))
                .collect()
        })
    }

    /// The values in the cells of a designator.
    pub fn loaded(self) -> Term {
        Term::new(self.text, move |memory, indices| {
            (self.elements)(memory, indices).iter().map(|&cell| memory.0[cell as usize]).collect()
        })
    }
}

pub enum Construct {
    Assign {
        target: Term,
        value: Term,
    },
    Where {
        mask: Term,
        then: Vec<Construct>,
        otherwise: Vec<Construct>,
    },
    /// Each new index runs from 1 to its limit.
    Forall {
        limits: Vec<(&'static str, Term)>,
        mask: Option<Term>,
        body: Vec<Construct>,
    },
}

/// One combination of the FORALL indices, with the control mask of a WHERE if there is one.
type Active = (Indices, Option<Vec<bool>>);

impl Construct {
    pub fn write(&self, out: &mut String) {
        let all = |constructs: &[Construct], out: &mut String| constructs.iter().for_each(|it| it.write(out));
        match self {
            Construct::Assign { target, value } => writeln!(out, "  {} = {}", target.text, value.text).unwrap(),
            Construct::Where { mask, then, otherwise } => {
                writeln!(out, "  where ({})", mask.text).unwrap();
                all(then, out);
                *out += if otherwise.is_empty() { "" } else { "  elsewhere\n" };
                all(otherwise, out);
                *out += "  end where\n";
            }
            Construct::Forall { limits, mask, body } => {
                let ranges = limits.iter().map(|(index, limit)| format!("{index} = 1:{}", limit.text));
                let header: Vec<_> = ranges.chain(mask.iter().map(|mask| mask.text.clone())).collect();
                writeln!(out, "  forall ({})", header.join(", ")).unwrap();
                all(body, out);
                *out += "  end forall\n";
            }
        }
    }

    pub fn run(&self, memory: &mut Memory) {
        self.run_for(memory, &[(Vec::new(), None)]);
    }

    fn run_for(&self, memory: &mut Memory, active: &[Active]) {
        match self {
            Construct::Assign { target, value } => {
                let mut stores = Vec::new();
                for (indices, control) in active {
                    let (cells, values) = ((target.elements)(memory, indices), (value.elements)(memory, indices));
                    let selected = (0..cells.len()).filter(|&at| control.as_ref().is_none_or(|control| control[at]));
                    stores.extend(selected.map(|at| (cells[at] as usize, values[at % values.len()])));
                }
                stores.into_iter().for_each(|(cell, value)| memory.0[cell] = value);
            }
            Construct::Where { mask, then, otherwise } => {
                let narrowed = |holds: bool| -> Vec<Active> {
                    let narrow = |(indices, control): &Active| {
                        let is_selected = |(at, value): (usize, i64)| {
                            (value != 0) == holds && control.as_ref().is_none_or(|it| it[at])
                        };
                        (
                            indices.clone(),
                            Some((mask.elements)(memory, indices).into_iter().enumerate().map(is_selected).collect()),
                        )
                    };
                    active.iter().map(narrow).collect()
                };
                for (constructs, active) in [(then, narrowed(true)), (otherwise, narrowed(false))] {
                    constructs.iter().for_each(|construct| construct.run_for(memory, &active));
                }
            }
            Construct::Forall { limits, mask, body } => {
                let mut active = active.to_vec();
                for (_, limit) in limits {
                    let extend = |(indices, _): Active| {
                        (1..=(limit.elements)(memory, &indices)[0])
                            .map(move |index| ([&indices[..], &[index]].concat(), None))
                    };
                    active = active.into_iter().flat_map(extend).collect();
                }
                active.retain(|(indices, _)| mask.as_ref().is_none_or(|mask| (mask.elements)(memory, indices)[0] != 0));
                body.iter().for_each(|construct| construct.run_for(memory, &active));
            }
        }
    }
}
