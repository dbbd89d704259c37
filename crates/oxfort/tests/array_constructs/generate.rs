//! Random valid constructs over a few small arrays, so that nearly all of them overlap.

use fastrand::Rng;

use crate::model::{Construct, Term, View};

/// The greatest value of a FORALL index.
const INDEX_LIMIT: usize = 4;
const INDEX_NAMES: [&str; 2] = ["i", "j"];

pub struct Generator {
    random: Rng,
    variables: Vec<View>,
    /// How many FORALL indices are in scope.
    depth: usize,
    /// The statements being made walk their arrays from the first element on, as most real ones do.
    is_regular: bool,
    /// Some constants are written so that the compiler cannot know them.
    is_opaque: bool,
}

/// The whole of `target`, forwards or backwards in each dimension, or all of it but its first element there.
pub fn alias(random: &mut Rng, target: &View) -> View {
    let triplet = |&extent: &usize| [(1, extent, 1), (extent, extent, -1), (2, extent - 1, 1)][random.usize(..3)];
    let triplets: Vec<_> = target.shape.iter().map(triplet).collect();
    let terms =
        triplets.iter().map(|&(first, count, step)| triplet_term(first as i64, count, step, |it| it.to_string()));
    let term = designate(target, terms.collect());
    let cells =
        (term.elements)(&crate::Memory(Vec::new()), &Vec::new()).into_iter().map(|cell| cell as usize).collect();
    View { name: term.text, shape: triplets.iter().map(|triplet| triplet.1).collect(), cells }
}

fn triplet_term(first: i64, count: usize, step: i64, mut spell: impl FnMut(i64) -> String) -> Term {
    let stride = if step == 1 { String::new() } else { format!(":{}", spell(step)) };
    let text = format!("{}:{}{stride}", spell(first), spell(first + (count as i64 - 1) * step));
    Term::new(text, move |_, _| (0..count as i64).map(|at| first + at * step).collect())
}

fn designate(variable: &View, subscripts: Vec<Term>) -> Term {
    let texts: Vec<_> = subscripts.iter().map(|subscript| subscript.text.as_str()).collect();
    let variable = variable.clone();
    Term::new(format!("{}({})", variable.name, texts.join(",")), move |memory, indices| {
        let positions = subscripts.iter().zip(&variable.shape).rev().fold(vec![0], |outer, (subscript, &extent)| {
            let inner = (subscript.elements)(memory, indices);
            outer.iter().flat_map(|outer| inner.iter().map(move |&at| outer * extent + at as usize - 1)).collect()
        });
        positions.into_iter().map(|position| variable.cells[position] as i64).collect()
    })
}

/// The elements of an array of `shape`, each taken from the position that `source` gives for its row and column.
fn gathered<F: Fn(usize, usize) -> Option<usize>>(
    shape: &[usize],
    source: F,
) -> impl Fn(Vec<i64>) -> Vec<i64> + use<F> {
    let (rows, count) = (shape[0], shape.iter().product());
    move |elements| (0..count).map(|at| source(at % rows, at / rows).map_or(0, |from| elements[from])).collect()
}

impl Generator {
    pub fn new(random: Rng, variables: Vec<View>) -> Generator {
        Generator { random, variables, depth: 0, is_regular: false, is_opaque: false }
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn several(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> Construct) -> Vec<Construct> {
        (0..self.random.usize(1..=most)).map(|_| make(self)).collect()
    }

    /// Adjacent statements, which often have one shape.
    pub fn constructs(&mut self) -> Vec<Construct> {
        (self.is_regular, self.is_opaque) = (self.random.bool(), self.one_in(3));
        let usual = self.shape();
        self.several(4, |this| {
            let shape = if this.one_in(4) { this.shape() } else { usual.clone() };
            match this.random.usize(..6) {
                0 => this.forall(),
                1 | 2 => this.masked(&shape, 2),
                _ => this.assignment(&shape),
            }
        })
    }

    fn shape(&mut self) -> Vec<usize> {
        let model = self.variables[self.random.usize(..4)].shape.clone();
        let cut = if self.one_in(2) { 0 } else { self.random.usize(1..4) };
        let is_short = self.one_in(4);
        model.iter().map(|&extent| if is_short { self.random.usize(2..=6) } else { extent - cut }).collect()
    }

    fn spelled(&mut self, value: i64) -> String {
        if self.is_opaque && self.random.bool() { format!("z+({value})") } else { value.to_string() }
    }

    fn constant(&mut self, value: i64) -> Term {
        Term::new(self.spelled(value), move |_, _| vec![value])
    }

    fn index(&mut self, which: usize, extent: usize) -> Term {
        let (sign, name) = (if self.one_in(4) { -1 } else { 1 }, INDEX_NAMES[which]);
        let shift = self.random.i64(0..=(extent - INDEX_LIMIT).min(2) as i64)
            + if sign < 0 { INDEX_LIMIT as i64 + 1 } else { 0 };
        let text = format!("{}{}{name}", self.spelled(shift), if sign < 0 { '-' } else { '+' });
        Term::new(text, move |_, indices| vec![shift + sign * indices[which]])
    }

    fn scalar_subscript(&mut self, extent: usize) -> Term {
        if self.depth > 0 && !self.one_in(4) {
            let which = self.random.usize(..self.depth);
            self.index(which, extent)
        } else if self.one_in(6) {
            self.section(&[]).loaded().map(|it| format!("iand({it},3)+1"), |it| vec![(it[0] & 3) + 1])
        } else {
            let value = self.random.i64(1..=extent.min(6) as i64);
            self.constant(value)
        }
    }

    /// `count` different subscripts within `extent`.
    fn subscripts(&mut self, count: usize, extent: usize) -> Term {
        if !self.is_regular && count <= 6 && self.one_in(6) {
            let mut list: Vec<_> = (1..=extent.min(8) as i64).collect();
            self.random.shuffle(&mut list);
            list.truncate(count);
            return Term::new(format!("{list:?}"), move |_, _| list.clone());
        }
        let size = if !self.is_regular && 2 * count <= extent && self.one_in(3) { 2 } else { 1 };
        let reach = (count - 1) * size;
        let low = if self.is_regular && !self.one_in(5) { 1 } else { self.random.usize(1..=extent - reach) };
        let is_reversed = !self.is_regular && self.one_in(4);
        let (first, step) = if is_reversed { (low + reach, -(size as i64)) } else { (low, size as i64) };
        triplet_term(first as i64, count, step, |value| self.spelled(value))
    }

    /// A variable with room for `shape` and `spare` more dimensions.
    fn variable(&mut self, shape: &[usize], spare: usize) -> Option<View> {
        let has_room = |it: &&View| {
            it.shape.len() >= shape.len() + spare
                && it
                    .shape
                    .iter()
                    .enumerate()
                    .all(|(at, extent)| shape.get(at).or(shape.last()).is_none_or(|it| it <= extent))
        };
        let candidates: Vec<_> = self.variables.iter().filter(has_room).collect();
        self.random.choice(candidates).cloned()
    }

    fn section(&mut self, shape: &[usize]) -> Term {
        self.designator(shape, 0)
    }

    /// A section whose scalar subscripts use the first `used` FORALL indices, once each.
    fn designator(&mut self, shape: &[usize], used: usize) -> Term {
        let variable = self.variable(shape, used).expect("every shape comes from a variable");
        if variable.shape == shape && self.is_regular && !self.one_in(4) {
            return Term::new(variable.name, move |_, _| variable.cells.iter().map(|&cell| cell as i64).collect());
        }
        let mut roles: Vec<_> = (0..variable.shape.len()).collect();
        self.random.shuffle(&mut roles);
        let mut counts = shape.iter();
        let subscript = |(role, &extent): (usize, &usize)| match role.checked_sub(shape.len()) {
            None => self.subscripts(*counts.next().unwrap(), extent),
            Some(which) if which < used => self.index(which, extent),
            Some(_) => self.scalar_subscript(extent),
        };
        let subscripts = roles.into_iter().zip(&variable.shape).map(subscript).collect();
        designate(&variable, subscripts)
    }

    fn scalar(&mut self) -> Term {
        match self.random.usize(..5) {
            0 | 1 => self.section(&[]).loaded(),
            2 => self
                .section(&[3, 2])
                .loaded()
                .map(|it| format!("maxval({it})"), |it| vec![it.into_iter().max().unwrap()]),
            3 => {
                let (values, mask) = (self.section(&[5]).loaded(), self.mask(&[5]));
                let kept = values.zip(mask, |it, mask| format!("pack({it},{mask})"), |value, holds| value * holds);
                kept.map(|it| format!("iand(sum({it}),63)"), |it| vec![it.iter().sum::<i64>() & 63])
            }
            _ => {
                let value = self.random.i64(0..64);
                self.constant(value)
            }
        }
    }

    fn value(&mut self, shape: &[usize], depth: usize) -> Term {
        if depth == 0 || self.one_in(5) {
            return self.section(shape).loaded();
        }
        if !shape.is_empty() && self.one_in(if self.is_regular { 8 } else { 3 }) {
            return self.transformed(shape, depth - 1);
        }
        let left = self.value(shape, depth - 1);
        let right = if self.one_in(4) { self.scalar() } else { self.value(shape, depth - 1) };
        match self.random.usize(..4) {
            0 => left.zip(right, |x, y| format!("mix({x},{y})"), |x, y| (3 * x + y) & 63),
            1 => left.zip(right, |x, y| format!("ieor({x},{y})"), |x, y| x ^ y),
            _ => left.zip(right, |x, y| format!("iand({x}+5*({y}),63)"), |x, y| (x + 5 * y) & 63),
        }
    }

    fn transformed(&mut self, shape: &[usize], depth: usize) -> Term {
        let (dimension, rows) = (self.random.usize(..shape.len()), shape[0]);
        let (dim, extent) = (dimension + 1, shape[dimension]);
        match (self.random.usize(..5), shape) {
            (0, &[_, columns]) => {
                let swapped = gathered(shape, move |row, column| Some(column + row * columns));
                self.value(&[columns, rows], depth).map(|it| format!("transpose({it})"), swapped)
            }
            (1, &[_, _]) => {
                let spread = gathered(shape, move |row, column| Some([column, row][dimension]));
                self.value(&[shape[1 - dimension]], depth).map(|it| format!("spread({it},{dim},{extent})"), spread)
            }
            (0, [_]) if self.variable(&[rows, rows], 0).is_some() => {
                let across = self.random.usize(..2);
                let sums = move |it: Vec<i64>| {
                    let term = |at, k| it[if across == 0 { k + at * rows } else { at + k * rows }];
                    (0..rows).map(|at| (0..rows).map(|k| term(at, k)).sum::<i64>() & 63).collect()
                };
                self.value(&[rows, rows], depth).map(|it| format!("iand(sum({it},{}),63)", across + 1), sums)
            }
            (1, [_]) => {
                let doubled = |it: Vec<i64>| it.iter().zip(it.iter().rev()).map(|(x, y)| (x + y) & 63).collect();
                self.value(shape, depth).map(|it| format!("doubled({it})"), doubled)
            }
            (choice, _) => {
                let (shift, is_circular) = (self.random.i64(-3..=3), choice != 2);
                let shifted = gathered(shape, move |row, column| {
                    let mut at = [row, column];
                    let moved = at[dimension] as i64 + shift;
                    at[dimension] = moved.rem_euclid(extent as i64) as usize;
                    (is_circular || at[dimension] as i64 == moved).then_some(at[0] + at[1] * rows)
                });
                let (name, shift) = (if is_circular { "cshift" } else { "eoshift" }, self.spelled(shift));
                self.value(shape, depth).map(|it| format!("{name}({it},{shift},dim={dim})"), shifted)
            }
        }
    }

    fn mask(&mut self, shape: &[usize]) -> Term {
        let left = self.value(shape, 1);
        let right = if self.random.bool() { self.constant(30) } else { self.section(shape).loaded() };
        left.zip(right, |x, y| format!("{x} > {y}"), |x, y| (x > y).into())
    }

    fn assignment(&mut self, shape: &[usize]) -> Construct {
        let value = if self.one_in(12) { self.scalar() } else { self.value(shape, 2) };
        Construct::Assign { target: self.designator(shape, self.depth), value }
    }

    fn masked(&mut self, shape: &[usize], depth: usize) -> Construct {
        let part = |this: &mut Self| {
            if depth > 0 && this.one_in(4) { this.masked(shape, depth - 1) } else { this.assignment(shape) }
        };
        let (mask, then) = (self.mask(shape), self.several(2, part));
        Construct::Where { mask, then, otherwise: if self.random.bool() { self.several(2, part) } else { Vec::new() } }
    }

    fn limit(&mut self) -> Term {
        match self.random.usize(..4) {
            0 if self.depth > 0 => Term::new("i".into(), |_, indices| vec![indices[0]]),
            1 => self.section(&[]).loaded().map(|it| format!("iand({it},3)+1"), |it| vec![(it[0] & 3) + 1]),
            _ => self.constant(INDEX_LIMIT as i64),
        }
    }

    fn forall(&mut self) -> Construct {
        let outer = self.depth;
        let names = &INDEX_NAMES[outer..self.random.usize(outer + 1..=2)];
        let limits = names.iter().map(|&name| (name, self.limit())).collect();
        self.depth += names.len();
        let mask = self.one_in(3).then(|| self.mask(&[]));
        let body = self.several(2, |this| match (this.depth, this.random.usize(..5), this.random.usize(2..=6)) {
            (1, 0, _) => this.forall(),
            (1, 1, count) => this.masked(&[count], 1),
            (1, 2 | 3, count) => this.assignment(&[count]),
            _ => this.assignment(&[]),
        });
        self.depth = outer;
        Construct::Forall { limits, mask, body }
    }
}
