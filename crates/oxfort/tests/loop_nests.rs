//! Random nests of DO loops, which must give at `-O3`, and on two threads, exactly what they give at `-O0`.
//!
//! Each seed gives one program of 100 nests. To run more than the quick few, set `SEEDS=first..last`. A program that
//! fails is left in the temporary directory.

mod common;

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

const QUICK_SEEDS: std::ops::Range<u64> = 0..4;
const NESTS: usize = 100;
/// For each depth, the index and a counter that may stand in for it.
const INDICES: [(&str, &str); 3] = [("i", "ii"), ("j", "jj"), ("k", "kk")];

/// Subscripts run from 1 to `n + 2`, so an index within `2..n + 1` may be shifted by one either way. The size is
/// enough for blocked products, and the parameter below lets loops of that size have threads.
const PROGRAM: &str = "\
  use functions
  implicit none
  real(8), target :: a(n+2,n+2), b(n+2,n+2), c(n+2,n+2), x(n+2), y(n+2), r, s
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
      digest = ieor(ishftc(digest, 7), merge(1_8, transfer(values(i), digest), values(i) /= values(i)))
    end do
  end function
end
";

const ON_THREADS: [&str; 3] = ["-O3", "-ftree-parallelize-loops=2", "--param=parloops-min-work=1"];
const FUNCTIONS: &str = "\
module functions
  integer, parameter :: n = SIZE
contains
  pure real(8) function half(v)
    real(8), intent(in) :: v
    integer :: i
    half = v
    do i = 1, 3
      if (half < 0.25d0) return
      half = 0.75d0*half - 0.01d0*i*half/(1 + half*half) + 0.001d0*max(half, 0.5d0*v)
    end do
  end function
  pure subroutine blend(to, from)
    real(8), intent(inout) :: to(:)
    real(8), intent(in) :: from(:)
    to = 0.5d0*to + 0.25d0*from
  end subroutine
end module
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
        match self.random.usize(..40) {
            0..3 => self.pick(&["s", "t", "u", "w(1)", "w(2)"]).into(),
            3..9 => self.element(&["c"], &["y"]),
            9 => format!("half({})", self.operand()),
            10 | 11 => format!("sqrt(abs({}))", self.operand()),
            _ => self.element(&["a", "b"], &["x"]),
        }
    }

    fn statement(&mut self) {
        let (value, other, scalar) = (self.operand(), self.operand(), self.pick(&["t", "u", "w(1)"]));
        let text = match self.random.usize(..36) {
            0 => format!("if ({value} > 0.7) cycle"),
            1 if self.one_in(3) => format!("if ({value} > 0.95) exit"),
            2 => format!("if ({value} > 0.5) hits = hits + {}", self.scope[0]),
            3 => format!("top = max(top, {value})"),
            4 => format!("if ({value} < low) low = {value}"),
            5 => format!("if ({value} > 0.9) seen = .true."),
            6 => format!("if ({value} > 0.5) then\n  {scalar} = {other}\n  else\n  {scalar} = 0.1d0\n  end if"),
            7 => format!("if ({value} > 0.5) then\n  {scalar} = {other}\n  {} = {scalar}\n  end if", self.target()),
            10 if self.scope.len() < 3 => {
                let (first, lag) = (self.pick(&[2, 2, 3]), self.pick(&["l", "l - 1", "l - 1", "l + 1"]));
                let (before, outer) = (self.pick(&["v(1) = 0.5d0", "v(1) = t", "v(2) = t"]), self.scope[0]);
                let last = self.pick(&["m", "m", "m + 1", outer]);
                format!(
                    "{before}\n  do l = {first}, {last}\n  v(l) = 0.25d0*v({lag}) + a(l,{outer})\n  end do
  do l = m, 2, -1\n  c(l,{outer}) = 0.5d0*c(l+1,{outer}) - 0.25d0*v(l)\n  end do"
                )
            }
            11 if self.scope.len() < 3 => {
                let (source, outer) = (self.pick(&["a", "a", "c"]), self.scope[0]);
                format!("call blend(c(:m,{outer}), {source}(2:m+1,{outer}{}))", self.pick(&["-1", "+1"]))
            }
            8 | 9 => format!("r = r + sqrt(abs({value}))/(2 + abs({other}))"),
            _ => return self.assignment(),
        };
        writeln!(self.text, "  {text}").unwrap();
    }

    /// Three loops in any order around a sum of products, which may have something before and after it.
    fn product(&mut self) {
        let mut order = ["i", "j", "k"];
        self.random.shuffle(&mut order);
        let pair = |this: &mut Self, arrays: &[&str], one: &str, other: &str| {
            let (one, other) = if this.random.bool() { (one, other) } else { (other, one) };
            format!("{}({},{})", this.pick(arrays), this.subscript(one), this.subscript(other))
        };
        let element = pair(self, &["c"], "i", "j");
        let is_dot = order[2] == "k";
        let sum = if is_dot && self.random.bool() { "t".into() } else { element.clone() };
        for (depth, index) in order.into_iter().enumerate() {
            let bounds = if self.one_in(3) { self.bounds() } else { "2, m".into() };
            if depth == 2 && is_dot && !self.one_in(3) {
                let start = ["0".into(), element.clone(), format!("s*{element}"), self.operand()];
                writeln!(self.text, "  {sum} = {}", start[self.random.usize(..4)]).unwrap();
            }
            writeln!(self.text, "  do {index} = {bounds}").unwrap();
            self.scope.push(index);
            if self.one_in(8) {
                self.statement();
            }
        }
        for _ in 0..if self.one_in(4) { 2 } else { 1 } {
            let arrays = ["a", "a", "a", "b", "b", "b", "b", "c"];
            let (left, right) = (pair(self, &arrays, "i", "k"), pair(self, &arrays, "k", "j"));
            let term = match self.random.usize(..5) {
                0 => format!("0.01d0*{left}*{right}"),
                1 => format!("({left} - x(i))*({right}*s)"),
                2 => format!("{right}*({left}/64)"),
                _ => format!("{left}/32*{right}"),
            };
            let sign = self.pick(&["+", "+", "-"]);
            writeln!(self.text, "  {sum} = {sum} {sign} {term}").unwrap();
        }
        for depth in (0..3).rev() {
            self.text += "  end do\n";
            self.scope.pop();
            if depth == 2 && sum == "t" {
                writeln!(self.text, "  {element} = 0.5d0*t").unwrap();
            }
            if depth > 0 && self.one_in(6) {
                self.statement();
            }
        }
    }

    fn target(&mut self) -> String {
        match (self.random.usize(..12), self.favourite.clone()) {
            (0..3, _) => self.pick(&["r", "t", "t", "u", "w(1)", "w(2)"]).into(),
            (3, _) => self.element(&["a", "c"], &["x", "y"]),
            (4.., Some(favourite)) => favourite,
            _ => self.element(&["c"], &["y"]),
        }
    }

    fn assignment(&mut self) {
        let target = self.target();
        let guard = if self.one_in(12) { format!("if ({} > 0.5) ", self.operand()) } else { String::new() };
        let start = if self.one_in(3) { self.operand() } else { target.clone() };
        let (left, right) = (self.operand(), self.operand());
        writeln!(self.text, "  {guard}{target} = 0.5d0*{start} + 0.25d0*{left}*{right}").unwrap();
    }

    fn bounds(&mut self) -> String {
        match (self.random.usize(..14), self.scope.last()) {
            (0, Some(outer)) => format!("2, {outer}"),
            (1, Some(outer)) => format!("{outer} + 1, m"),
            (2, _) => "m, 2, -1".into(),
            (3, _) => "2, m, 2".into(),
            (4, _) => "2, m - n".into(),
            (5 | 6, _) => "2, n + 1".into(),
            (7, Some(outer)) => format!("2, {outer} - 3"),
            (8, Some(outer)) => format!("m + 3 - {outer}, m"),
            _ => "2, m".into(),
        }
    }

    fn nest(&mut self, depth: usize) {
        let ((index, counter), bounds) = (INDICES[self.scope.len()], self.bounds());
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
                self.statement()
            }
            if self.one_in(4) {
                self.statement();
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
        let (matrices, vectors) = match generator.one_in(4) {
            true => (", pointer, intent(in) :: a(:,:), b(:,:), c(:,:)", ", pointer, intent(in) :: x(:), y(:)"),
            false => (" :: a(m+2,*), b(m+2,*), c(m+2,*)", " :: x(*), y(*)"),
        };
        let second = if matrices.contains("pointer") && generator.one_in(3) { "c" } else { "b" };
        write!(
            generator.text,
            "subroutine s{number}(a, b, c, x, y, r, s, m)
  integer :: m, i, j, k, l, ii, jj, kk, hits
  real(8){matrices}
  real(8){vectors}
  real(8) :: r, s, t, u, v(m+2), w(2), top, low
  logical :: seen
  t = 1; u = 0; v = 0.125d0; w = 0.5d0; top = 0; low = 1; hits = 0; seen = .false.; i = 0; ii = 0
"
        )
        .unwrap();
        for _ in 0..if generator.one_in(4) { 2 } else { 1 } {
            let depth = generator.pick(&[1, 2, 2, 2, 3, 3]);
            if generator.one_in(5) { generator.product() } else { generator.nest(depth) }
        }
        generator.text += "  s = s + top + low + hits + merge(1, 0, seen)\n";
        let ending = if generator.one_in(2) {
            "  s = s + t + i + ii + w(1) + v(3)\nend subroutine\n"
        } else {
            "end subroutine\n"
        };
        generator.text += ending;
        writeln!(calls, "  call reset; call s{number}(a, {second}, c, x, y, r, s, m); call show({number})").unwrap();
    }
    let size = generator.pick(&["19", "37", "37", "70", "131"]);
    let nests = format!("module nests\n  use functions\ncontains\n{}end module\n  use nests\n", generator.text);
    FUNCTIONS.replace("SIZE", size) + &nests + &PROGRAM.replace("CALLS\n", &calls)
}

fn failure(seed: u64) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("nests.f90");
    std::fs::write(&path, program(seed)).unwrap();
    // LLVM's passes take most of the time, so only some seeds go through them.
    let passes = if seed.is_multiple_of(10) { "-fllvm-passes" } else { "-fno-llvm-passes" };
    let run = |flags: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxfort"));
        command.arg("run").args(flags).args([passes, "-ffp-contract=off"]).env("OMP_WAIT_POLICY", "passive");
        let output = command.arg(&path).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    };
    let plain = run(&["-O0"]);
    let fault = [&["-O3"][..], &ON_THREADS].into_iter().find_map(|flags| {
        let optimized = run(flags);
        let difference = plain.lines().zip(optimized.lines()).find(|(one, other)| one != other).map(|lines| lines.1);
        let is_right = plain == optimized && plain.lines().count() == NESTS;
        (!is_right).then(|| format!("seed {seed} with {flags:?}: {}", difference.unwrap_or(&optimized)))
    })?;
    Some(format!("{fault}\nkept in {}", directory.keep().display()))
}

#[test]
fn optimized_nests_agree_with_plain_ones() {
    common::try_seeds(QUICK_SEEDS, failure);
}
