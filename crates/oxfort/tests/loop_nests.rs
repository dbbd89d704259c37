//! Random nests of DO loops, which must give at `-O3` exactly what they give at `-O0`.
//!
//! Each seed gives one program of 100 nests. To run more than the quick few, set `SEEDS=first..last`. A program that
//! fails is left in the temporary directory.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

const QUICK_SEEDS: std::ops::Range<u64> = 0..4;
const NESTS: usize = 100;
/// For each depth, the index and a counter that may stand in for it.
const INDICES: [(&str, &str); 3] = [("i", "ii"), ("j", "jj"), ("k", "kk")];

/// Subscripts run from 1 to `n + 2`, so an index within `2..n + 1` may be shifted by one either way.
const PROGRAM: &str = "\
  implicit none
  integer, parameter :: n = 19
  real(8) :: a(n+2,n+2), b(n+2,n+2), c(n+2,n+2), x(n+2), y(n+2), r, s
  integer :: m
  m = n - command_argument_count()
CALLS
contains
  subroutine reset
    integer :: i, j
    do j = 1, n + 2
      do i = 1, n + 2
        a(i,j) = mod(i*i + 3*j, 17)/16d0; b(i,j) = mod(i*j, 13)/12d0; c(i,j) = mod(7*i + j*j, 11)/10d0
      end do
      x(j) = mod(j*j, 7)/6d0; y(j) = mod(5*j, 9)/8d0
    end do
    r = 0.25d0; s = 0.5d0
  end subroutine
  subroutine show(number)
    integer :: number
    print *, number, digest([a, b, c, x, y, r, s])
  end subroutine
  integer(8) function digest(values)
    real(8) :: values(:)
    integer :: i
    digest = 0
    do i = 1, size(values)
      digest = ieor(ishftc(digest, 7), transfer(values(i), digest))
    end do
  end function
end
";

struct Generator {
    random: Rng,
    text: String,
    /// The indices in scope, the outermost first.
    scope: Vec<&'static str>,
    /// The element that most statements of this nest store to, which makes many nests free to be reordered.
    favourite: Option<String>,
}

impl Generator {
    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn subscript(&mut self, index: &str) -> String {
        format!("{index}{}", self.pick(&["", "", "", "", "", "", "-1", "+1"]))
    }

    fn element(&mut self, matrices: &[&str], vectors: &[&str]) -> String {
        let mut indices = self.scope.clone();
        self.random.shuffle(&mut indices);
        let first = self.subscript(indices[0]);
        if self.one_in(5) {
            return format!("{}({first})", self.pick(vectors));
        }
        let second = self.subscript(indices.get(1).unwrap_or(&"2"));
        let (first, second) = if self.random.bool() { (first, second) } else { (second, first) };
        format!("{}({first},{second})", self.pick(matrices))
    }

    fn operand(&mut self) -> String {
        match self.random.usize(..12) {
            0 => self.pick(&["s", "t", "u"]).into(),
            1 | 2 => self.element(&["c"], &["y"]),
            _ => self.element(&["a", "b"], &["x"]),
        }
    }

    fn assignment(&mut self) {
        let target = match (self.random.usize(..12), self.favourite.clone()) {
            (0..3, _) => self.pick(&["r", "t", "t", "u"]).into(),
            (3, _) => self.element(&["a", "c"], &["x", "y"]),
            (4.., Some(favourite)) => favourite,
            _ => self.element(&["c"], &["y"]),
        };
        let guard = if self.one_in(12) { format!("if ({} > 0.5) ", self.operand()) } else { String::new() };
        let start = if self.one_in(3) { self.operand() } else { target.clone() };
        let (left, right) = (self.operand(), self.operand());
        writeln!(self.text, "  {guard}{target} = 0.5d0*{start} + 0.25d0*{left}*{right}").unwrap();
    }

    fn nest(&mut self, depth: usize) {
        let (index, counter) = INDICES[self.scope.len()];
        let bounds = match (self.random.usize(..12), self.scope.last()) {
            (0, Some(outer)) => format!("2, {outer}"),
            (1, Some(outer)) => format!("{outer} + 1, m"),
            (2, _) => "m, 2, -1".into(),
            (3, _) => "2, m, 2".into(),
            (4, _) => "2, m - 19".into(),
            (5 | 6, _) => "2, 20".into(),
            _ => "2, m".into(),
        };
        let is_counted = self.one_in(6);
        writeln!(self.text, "  {counter} = 2\n  do {index} = {bounds}").unwrap();
        self.scope.push(if is_counted { counter } else { index });
        let inherited = self.favourite.clone();
        if self.scope.len() == 2 || inherited.is_none() && self.one_in(3) {
            self.favourite = Some(self.element(&["c"], &["y"]));
        }
        if self.one_in(3) {
            let (scalar, value) = (self.pick(&["r", "t", "u"]), self.operand());
            writeln!(self.text, "  {scalar} = {value}").unwrap();
        }
        for _ in 0..if self.one_in(4) { 2 } else { 1 } {
            if depth > 1 {
                self.nest(depth - 1)
            } else {
                self.assignment()
            }
            if self.one_in(5) {
                self.assignment();
            }
        }
        self.favourite = inherited;
        self.scope.pop();
        writeln!(self.text, "  {counter} = {counter} + 1\n  end do").unwrap();
    }
}

fn program(seed: u64) -> String {
    let mut generator =
        Generator { random: Rng::with_seed(seed), text: String::new(), scope: Vec::new(), favourite: None };
    let mut calls = String::new();
    for number in 1..=NESTS {
        writeln!(generator.text, "subroutine s{number}(a, b, c, x, y, r, s, m)\n  integer :: m, i, j, k, ii, jj, kk")
            .unwrap();
        generator.text += "  real(8) :: a(m+2,*), b(m+2,*), c(m+2,*), x(*), y(*), r, s, t, u\n  t = 1\n  u = 0\n";
        let depth = generator.random.usize(2..=3);
        generator.nest(depth);
        let ending = if generator.one_in(2) { "  s = s + t + i + ii\nend\n" } else { "end\n" };
        generator.text += ending;
        writeln!(calls, "  call reset; call s{number}(a, b, c, x, y, r, s, m); call show({number})").unwrap();
    }
    generator.text + &PROGRAM.replace("CALLS\n", &calls)
}

fn failure(seed: u64) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("nests.f90");
    std::fs::write(&path, program(seed)).unwrap();
    // LLVM's passes take most of the time, so only some seeds go through them.
    let passes = if seed.is_multiple_of(10) { "-fllvm-passes" } else { "-fno-llvm-passes" };
    let [plain, optimized] = ["-O0", "-O3"].map(|level| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxfort"));
        let output = command.args(["run", level, passes, "-ffp-contract=off"]).arg(&path).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    });
    let difference = plain.lines().zip(optimized.lines()).find(|(one, other)| one != other).map(|lines| lines.1);
    let is_right = plain == optimized && plain.lines().count() == NESTS;
    (!is_right)
        .then(|| format!("seed {seed}: {}\nkept in {}", difference.unwrap_or(&optimized), directory.keep().display()))
}

#[test]
fn optimized_nests_agree_with_plain_ones() {
    let seeds = std::env::var("SEEDS").map_or(QUICK_SEEDS, |range| {
        let (first, last) = range.split_once("..").expect("SEEDS reads first..last");
        first.parse().unwrap()..last.parse().unwrap()
    });
    let failures: Vec<_> = seeds.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
