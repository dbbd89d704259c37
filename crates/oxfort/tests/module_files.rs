//! What a module file carries from one compilation to the next, and what happens when it cannot be used.

mod common;

use common::Folder;

const BASE: &str = "module base
  use iso_c_binding, only: c_ptr, c_null_ptr
  private :: hidden_kind
  integer, parameter :: hidden_kind = 8
  type counter
    integer :: n = 3
    type(c_ptr) :: p = c_null_ptr
  contains
    procedure :: next
  end type
  type pair(k)
    integer, kind :: k = hidden_kind
    real(k) :: x(2) = 1
  end type
  type(counter), parameter :: table(0:1) = [counter(1), counter(2)]
  integer :: shared(2), second
  equivalence (shared(2), second)
  procedure(real), pointer :: root => sqrt
  namelist /group/ second
contains
  integer function next(self)
    class(counter) :: self
    next = self%n + 1
  end function
end module
";
const LEFT: &str = "module left\nuse base, tally => counter\ntype(pair(4)) :: narrow\nend module\n";
const RIGHT: &str = "module right\nuse base\ntype(counter) :: kept\nend module\n";
const MAIN: &str = "use left\nuse right\ntype(tally) :: t\ntype(pair) :: wide\ntype(pair(4)) :: copy
t = kept\ncopy = narrow\nshared = 5
print '(*(i0,:,1x))', t%next(), table(0)%n, kind(wide%x), kind(copy%x), second, nint(root(49.0))\nend\n";

fn compiled() -> Folder {
    let folder = Folder::with(&[("base.f90", BASE), ("left.f90", LEFT), ("right.f90", RIGHT), ("main.f90", MAIN)]);
    folder.run("oxfort -c base.f90; oxfort -c left.f90; oxfort -c right.f90");
    folder
}

#[test]
fn an_entity_that_two_modules_pass_on_is_still_one() {
    assert_eq!(compiled().run("oxfort main.f90 base.o left.o right.o; ./a.out"), "4 1 8 4 5 7\n");
}

#[test]
fn the_bytes_do_not_depend_on_positions_or_on_other_units() {
    let folder = compiled();
    folder.write("both.f90", format!("! A comment.\nsubroutine before\nreal x(3)\nend\n{BASE}{LEFT}"));
    folder.run("mkdir again; oxfort -c -J again both.f90; cmp base.mod again/base.mod; cmp left.mod again/left.mod");
}

#[test]
fn a_file_whose_dependency_has_changed_is_stale() {
    let folder = compiled();
    folder.write("base.f90", BASE.replace("n = 3", "n = 4"));
    let messages = folder.fail(1, "oxfort -c base.f90; oxfort -c main.f90");
    assert!(["left.mod", "stale", "rebuild"].iter().all(|part| messages.contains(part)), "{messages}");
}

#[test]
fn another_compilers_file_is_named() {
    let folder = compiled();
    folder.write("right.mod", "!mod$ v1\nmodule right\nend\n");
    let messages = folder.fail(1, "oxfort -c main.f90");
    assert!(["right.mod", "not written by oxfort", "rebuild"].iter().all(|part| messages.contains(part)), "{messages}");
}

#[test]
fn names_pass_through_modules_unless_they_are_hidden() {
    let folder = Folder::with(&[
        ("a.f90", "module a\ninteger :: kept = 1, hidden = 2, old = 3\nend\n"),
        ("b.f90", "module b\nuse a, new => old\nprivate :: hidden\nend\n"),
        ("c.f90", "module c\nuse b\nend\nmodule closed\nuse a\nprivate\npublic :: old\nend\n"),
        ("main.f90", "use c\ninteger :: hidden = 20, old = 30\nprint '(*(i0,:,1x))', kept, hidden, old, new\nend\n"),
        ("other.f90", "use closed\nimplicit none\nprint *, old\nprint *, kept\nend\n"),
    ]);
    folder.run("oxfort -c a.f90; oxfort -c b.f90; oxfort -c c.f90");
    assert_eq!(folder.run("oxfort main.f90 a.o; ./a.out"), "1 20 30 3\n");
    let messages = folder.fail(1, "oxfort -c other.f90");
    assert!(messages.contains("`kept` has no type") && !messages.contains("`old`"), "{messages}");
}

#[test]
fn a_file_that_is_cut_short_or_changed_anywhere_is_named() {
    let folder = compiled();
    let whole = folder.run("wc -c < right.mod; cp right.mod whole").trim().parse::<usize>().expect("wc counts");
    for at in (0..whole).step_by(7) {
        for damage in
            [format!("head -c {at} whole"), format!("head -c {at} whole; echo '?'; tail -c +{} whole", at + 3)]
        {
            let messages = folder.fail(1, &format!("({damage}) > right.mod; oxfort -c main.f90"));
            assert!(messages.contains("right.mod"), "{damage}\n{messages}");
        }
    }
}

#[test]
fn submodules_are_compiled_apart() {
    let folder = Folder::with(&[
        (
            "m.f90",
            "module m\ninteger, private :: k = 6\ninterface\ninteger module function f()\nend\nend interface\nend\n",
        ),
        ("a.f90", "submodule (m) a\ninteger :: j = 7\nend\n"),
        ("b.f90", "submodule (m:a) b\ncontains\nmodule procedure f\nf = j * k\nend\nend\n"),
        ("main.f90", "use m\nprint '(i0)', f()\nend\n"),
    ]);
    folder.run("oxfort -c m.f90; oxfort -c a.f90; oxfort -c b.f90; ls m.smod m@a.smod m@b.smod");
    assert_eq!(folder.run("oxfort main.f90 m.o a.o b.o; ./a.out"), "42\n");
}
