//! Random overlapping assignments, WHERE and FORALL nests, checked against plain loops on copies.
//!
//! Each seed gives one program. To run more than the quick few, set `SEEDS=first..last`; a program has about 100
//! constructs. A program that fails is left in the temporary directory, and says which of its subroutines is wrong.

#[path = "../common/mod.rs"]
mod common;
mod generate;
mod model;

use std::fmt::Write;
use std::process::Command;

use generate::Generator;
use model::{Memory, View};

const QUICK_SEEDS: std::ops::Range<u64> = 0..9;
const SUBROUTINES: usize = 40;

/// How a program holds its arrays. Each way tells the compiler something else about them.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Fixed,
    Allocatable,
    AssumedShape,
}

fn program(seed: u64) -> String {
    let storage = [Storage::Fixed, Storage::Allocatable, Storage::AssumedShape][seed as usize % 3];
    let mut random = fastrand::Rng::with_seed(seed);
    let (side, length) = (random.usize(7..=20), if random.u8(..4) == 0 { 1300 } else { 24 });
    let shapes = [vec![side, side], vec![side, side], vec![length], vec![length]];
    let mut cells = 0;
    let view = |(name, shape): (&str, Vec<usize>)| {
        let view = View::contiguous(name, cells, shape);
        cells += view.cells.len();
        view
    };
    let mut variables: Vec<_> = ["a", "b", "v", "w"].into_iter().zip(shapes).map(view).collect();
    let mut associations = String::new();
    if storage != Storage::AssumedShape {
        for (name, target) in [("p", random.usize(0..2)), ("q", random.usize(2..4))] {
            let alias = generate::alias(&mut random, &variables[target]);
            writeln!(associations, "  {name} => {}", alias.name).unwrap();
            variables.push(View { name: name.into(), ..alias });
        }
    }

    let fixed = format!("a({side},{side}), b({side},{side}), v({length}), w({length})");
    let (declared, allocation) = match storage {
        Storage::Allocatable => {
            (", allocatable :: a(:,:), b(:,:), v(:), w(:)".into(), format!("  allocate({fixed})\n"))
        }
        Storage::Fixed | Storage::AssumedShape => (format!(" :: {fixed}"), String::new()),
    };
    let (arguments, dummies) = if storage == Storage::AssumedShape {
        ("(a, b, v, w)", "  integer :: a(:,:), b(:,:), v(:), w(:)\n")
    } else {
        ("", "")
    };
    let (mut subroutines, mut calls) = (String::new(), String::new());
    let mut generator = Generator::new(random, variables);
    for number in 1..=SUBROUTINES {
        let mut memory = Memory::initial(cells);
        writeln!(subroutines, "subroutine s{number}{arguments}\n{dummies}  integer :: i, j").unwrap();
        for construct in generator.constructs() {
            construct.write(&mut subroutines);
            construct.run(&mut memory);
        }
        subroutines += "end subroutine\n";
        writeln!(calls, "  call reset\n  call s{number}{arguments}\n  call check({number}, {})", memory.checksum())
            .unwrap();
    }
    format!(
        "module constructs\nimplicit none\ninteger, target{declared}\ninteger, pointer :: p(:,:), q(:)\n{SUPPORT}\
         {subroutines}end module\nprogram main\n  use constructs\n  z = command_argument_count()\n\
         {allocation}{associations}{calls}  if (failed) error stop\nend program\n"
    )
}

/// `z` is 0, which the compiler cannot know. `reset` and `check` agree with [`Memory`].
const SUPPORT: &str = "\
integer :: z
logical :: failed = .false.
contains
subroutine reset
  integer :: cell
  cell = 0
  call fill(a, size(a)); call fill(b, size(b)); call fill(v, size(v)); call fill(w, size(w))
contains
  subroutine fill(x, n)
    integer :: n, x(n), k
    do k = 1, n
      x(k) = mod(cell*cell + 7*cell, 61)
      cell = cell + 1
    end do
  end subroutine
end subroutine
subroutine check(number, expected)
  integer :: number, expected, total
  total = 0
  call add(a, size(a)); call add(b, size(b)); call add(v, size(v)); call add(w, size(w))
  if (total /= expected) print '(a, i0, a)', 's', number, ' is wrong'
  failed = failed .or. total /= expected
contains
  subroutine add(x, n)
    integer :: n, x(n), k
    do k = 1, n
      total = mod(total*131 + x(k), 1000003)
    end do
  end subroutine
end subroutine
elemental integer function mix(x, y)
  integer, intent(in) :: x, y
  mix = iand(3*x + y, 63)
end function
pure function doubled(x) result(r)
  integer, intent(in) :: x(:)
  integer :: r(size(x))
  r = iand(x + x(size(x):1:-1), 63)
end function
";

fn failure(seed: u64) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("constructs.f90"), program(seed)).unwrap();
    let fails = |flags: &&[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_oxfort"));
        let output = command.arg("run").args(*flags).arg(directory.path().join("constructs.f90")).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
            .lines()
            .take(5)
            .collect::<Vec<_>>()
            .join("\n");
        (!output.status.success()).then(|| format!("seed {seed}, {flags:?}:\n{text}"))
    };
    // LLVM's passes take most of the time, so only some seeds go through them.
    let optimized: &[&str] = match seed % 10 {
        0 => &["-O2"],
        5 => &["-O3", "-march=native"],
        _ => &["-O3", "-fno-llvm-passes"],
    };
    let report = [&["-O0"], optimized].iter().find_map(fails)?;
    Some(format!("{report}\nkept in {}", directory.keep().display()))
}

#[test]
fn random_constructs_agree_with_plain_loops() {
    common::try_seeds(QUICK_SEEDS, failure);
}
