//! What gdb shows of a program, and what a crash reports.

mod common;

use common::Folder;

const PROGRAM: &str = "module store
  type point
    real :: xy(2) = [1.5, 2.5]
    integer, allocatable :: tags(:)
    character(:), allocatable :: name
  end type
  integer :: visits = 3
end module
program demo
  use store
  integer, allocatable :: grid(:, :), none(:)
  type(point) :: p
  common /c/ total
  allocate(grid(-1:0, 3), source=reshape([1, 2, 3, 4, 5, 6], [2, 3]))
  p%tags = [7, 8]
  p%name = 'corner'
  total = 0.25
  call look(grid(0, :), 'word')
contains
  subroutine look(row, text)
    integer :: row(10:)
    character(*) :: text
    complex :: z = (1, 2)
    visits = visits + size(p%tags) + size(grid) + total + len(text) + row(10) + z + count([allocated(none)])
    visits = 0
  end subroutine
end program
";

#[test]
fn gdb_steps_by_line_and_prints_variables() {
    let shown = [
        ("row", "(2, 4, 6)"),
        ("row(11)", "4"),
        ("text", "'word'"),
        ("z", "(1,2)"),
        ("grid", "((1, 2) (3, 4) (5, 6))"),
        ("lbound(grid, 1)", "-1"),
        ("none", "<not allocated>"),
        ("p%xy", "(1.5, 2.5)"),
        ("p%tags", "(7, 8)"),
        ("p%name", "'corner'"),
        ("visits", "3"),
        ("total", "0.25"),
    ];
    assert_shown(PROGRAM, 24, &shown, "visits = 0");
}

const OBJECTS: &str = "module shapes
  type, abstract :: shape
    integer :: id = 1
  end type
  type, extends(shape) :: square
    real :: side = 3
    integer, allocatable :: tags(:)
  end type
  type node
    class(shape), allocatable :: item
  end type
  integer :: unnamed = 9
contains
  subroutine host(one, many, any, words, ranked, holder)
    class(shape) :: one, many(:)
    class(*) :: any
    character(*) :: words(:)
    integer :: ranked(..), unused_by_inner, x
    type(node) :: holder
    unused_by_inner = 5; x = 1
    call inner
  contains
    subroutine inner
      common /c/ named, beside
      block
        integer :: x
        x = 2
        associate (alias => named)
          alias = 6
          x = 3
          x = 4
        end associate
      end block
    end subroutine
  end subroutine
end module
use shapes
class(shape), allocatable :: row(:)
type(node) :: holder
common /c/ first, second
second = 8
allocate(row(2), source=square(7, 0.5, null()))
holder%item = square(4, 5., [1, 2])
call host(square(2, 1.5, [3]), row, 2.5d0, ['ab', 'cd'], reshape([1, 2, 3, 4], [2, 2]), holder)
end
";

#[test]
fn gdb_shows_dynamic_types_and_every_scope() {
    let shown = [
        ("one%_data%side", "1.5"),
        ("many%_data(2)%side", "0.5"),
        ("any%_data + 0", "2.5"),
        ("holder%item%_data%tags", "(1, 2)"),
        ("words", "('ab', 'cd')"),
        ("ranked", "((1, 2) (3, 4))"),
        ("unused_by_inner", "5"),
        ("x", "2"),
        ("alias", "6"),
        ("beside", "8"),
        ("unnamed", "9"),
        ("shapes::unnamed", "9"),
    ];
    assert_shown(OBJECTS, 30, &shown, "x = 4");
}

/// Stops at `line`, prints each expression, and steps to the statement `next`.
fn assert_shown(program: &str, line: usize, shown: &[(&str, &str)], next: &str) {
    let prints: String = shown.iter().map(|(expression, _)| format!("print {expression}\n")).collect();
    let folder = Folder::with(&[
        ("demo.f90", program),
        ("script", &format!("break demo.f90:{line}\nrun\n{prints}info locals\nnext\n")),
    ]);
    let output = folder.run("oxfort -g demo.f90; gdb -batch -nx -iex 'set debuginfod enabled off' -x script a.out");
    for (number, (expression, value)) in (1..).zip(shown) {
        assert!(output.contains(&format!("${number} = {value}\n")), "{expression}\n{output}");
    }
    assert!(output.trim_end().ends_with(next), "{output}");
}

#[test]
fn a_crash_lists_procedures_and_lines() {
    let text = "module m\ncontains\nsubroutine poke(p)\ninteger, pointer :: p\np = 1\nend subroutine\nend module\n\
        use m\ninteger, pointer :: p => null()\ncall poke(p)\nend\n";
    let report = Folder::with(&[("p.f90", text)]).fail(139, "oxfort run -g p.f90");
    for part in ["SIGSEGV", "m::poke at p.f90:5", "the main program at p.f90:10"] {
        assert!(report.contains(part), "{report}");
    }
    assert!(!report.contains("overflow"), "{report}");
}

#[test]
fn a_stack_overflow_is_called_one() {
    let text = "recursive subroutine deep(n)\ncall deep(n + 1)\nend\ncall deep(1)\nend\n";
    let report = Folder::with(&[("p.f90", text)]).fail(139, "ulimit -s 1024; oxfort run p.f90");
    assert!(report.contains("stack overflow") && report.contains("#3  deep"), "{report}");
}

#[test]
fn a_crash_with_a_broken_heap_still_dies_of_its_own_signal() {
    let text = "integer(8), allocatable :: a(:)\ninteger, pointer :: p => null()\nallocate(a(4))\n\
        do i = 1, 2000\na(i) = -1\nend do\np = 1\nend\n";
    assert!(Folder::with(&[("p.f90", text)]).fail(139, "oxfort run p.f90").contains("SIGSEGV"));
}
