//! `-Wall -Wextra` warns on each line that ends in the name of a lint, and on no other.

mod common;

use common::Folder;

const SOURCE: &str = "module m
  implicit none
  private
  public :: s, f
  integer :: forgotten                 ! unused-variable
  integer, parameter :: spare = 1      ! unused-parameter
contains
  subroutine s(a, ignored)             ! unused-dummy-argument
    real(8) :: a, ignored
    integer :: i, never, filled, sized(3)
    integer :: calls = 0               ! implicit-save
    character(2) :: text
    calls = calls + 1
    call set(filled)
    i = never                          ! uninitialized
    i = filled + size(sized)
    i = a                              ! conversion
    i = 2.0
    i = 7 / 2                          ! integer-division
    a = 0.5
    a = a * 0.1                        ! literal-precision
    text = 'abc'                       ! character-truncation
    if (a == 1) return                 ! compare-reals
    do 10 i = 1, 2
10  continue
20  continue                           ! unused-label
  end subroutine
  subroutine set(n)
    integer, intent(out) :: n
    n = 1
  end subroutine
  integer function f()                 ! return-type
  end function
  subroutine idle                      ! unused-function
  end subroutine
end module
";

#[test]
fn every_warning_is_true() {
    let folder = Folder::with(&[("m.f90", SOURCE)]);
    let messages = folder.run("oxfort -c -Wall -Wextra m.f90 2>&1");
    let warnings: Vec<&str> = messages.split("\n\n").filter(|message| !message.trim().is_empty()).collect();
    let marked: Vec<_> =
        (1..).zip(SOURCE.lines()).filter_map(|(number, line)| Some((number, line.split_once("! ")?.1))).collect();
    for (number, lint) in &marked {
        let is_it =
            |warning: &&str| warning.contains(&format!("m.f90:{number}:")) && warning.contains(&format!("-W{lint}"));
        assert!(warnings.iter().any(is_it), "no {lint} on line {number}\n{messages}");
    }
    assert_eq!(warnings.len(), marked.len(), "{messages}");
    assert_eq!(folder.run("oxfort -c m.f90 2>&1"), "");
    assert!(folder.fail(1, "oxfort -c -Werror=conversion -Wconversion m.f90").contains("may change the value"));
}

#[test]
fn a_call_is_compared_with_a_definition_in_another_file_of_the_command() {
    let folder = Folder::with(&[
        ("before.f90", "subroutine before\ncall scale(1, 2.0)\nend\n"),
        ("right.f90", "subroutine right\ncall scale(1, 2d0)\nend\n"),
        ("scale.f90", "subroutine scale(n, x)\nreal(8) x\nend\n"),
        ("after.f90", "call scale(1)\nend\n"),
    ]);
    let messages = folder.run("oxfort -c before.f90 right.f90 scale.f90 after.f90 2>&1");
    for part in [
        "takes REAL(8) as argument 2, but is given REAL(4)",
        "before.f90:2",
        "takes 2 arguments",
        "defined at scale.f90:1",
    ] {
        assert!(messages.contains(part), "{messages}");
    }
    assert_eq!(messages.matches("warning:").count(), 2, "{messages}");
}
