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
    let folder = Folder::with(&[("demo.f90", PROGRAM)]);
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
    let prints: String = shown.iter().map(|(expression, _)| format!("print {expression}\n")).collect();
    folder.write("script", format!("break demo.f90:24\nrun\n{prints}next\n"));
    let output = folder.run("oxfort -g demo.f90; gdb -batch -nx -iex 'set debuginfod enabled off' -x script a.out");
    for (number, (expression, value)) in (1..).zip(shown) {
        assert!(output.contains(&format!("${number} = {value}\n")), "{expression}\n{output}");
    }
    assert!(output.trim_end().ends_with("visits = 0"), "{output}");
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
