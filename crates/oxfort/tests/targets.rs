//! `--target=` and the C headers that the compiler writes. Nothing here needs a cross toolchain.

mod common;

use common::Folder;

#[test]
fn kinds_follow_the_target() {
    let folder = Folder::with(&[(
        "kinds.F90",
        "use iso_c_binding; use iso_fortran_env
         integer, parameter :: found(*) = [c_long, c_long_double, selected_real_kind(18), size(real_kinds)]
         integer(merge(4, -1, all(found == [WANTED]))) :: checked
         end",
    )]);
    for (target, wanted) in [
        ("x86_64-linux-gnu", "8,10,10,4"),
        ("aarch64-unknown-linux-gnu", "8,16,16,3"),
        ("riscv64-linux-gnu", "8,16,16,3"),
        ("ppc64le-linux-gnu", "8,-4,16,3"),
        ("x86_64-w64-mingw32", "4,10,10,4"),
    ] {
        folder.run(&format!("oxfort -c -DWANTED={wanted} kinds.F90 --target={target}"));
        folder.fail(1, &format!("oxfort -c -DWANTED=0,0,0,0 kinds.F90 --target={target}"));
    }
}

#[test]
fn an_object_is_for_the_machine_named() {
    let folder =
        Folder::with(&[("f.f90", "real(16) function f(x, z); real(16) x; complex z; f = sin(x) / abs(z); end")]);
    let (elf, coff) = (18, 0);
    for (flags, offset, machine) in [
        ("-mcpu=neoverse-v1 --target=aarch64-linux-gnu", elf, 183),
        ("--target=riscv64-linux-gnu -march=rv64gcv", elf, 243),
        ("--target=powerpc64le-linux-gnu -mcpu=power9", elf, 21),
        ("--target=x86_64-w64-mingw32 -march=haswell", coff, 0x8664),
    ] {
        folder.run(&format!("oxfort -O2 -g -c f.f90 {flags}"));
        assert_eq!(std::fs::read(folder.path("f.o")).unwrap()[offset..][..2], u16::to_le_bytes(machine), "{flags}");
    }
    folder.fail(1, "oxfort -c f.f90 -mavx2 --target=aarch64-linux-gnu");
}

#[test]
fn a_module_file_serves_one_target() {
    let folder = Folder::with(&[("m.f90", "module m; end"), ("p.f90", "use m; end")]);
    folder.run("oxfort --target=riscv64-linux-gnu -c m.f90 p.f90");
    assert!(folder.fail(1, "oxfort -c p.f90").contains("written for another target"));
}

#[test]
fn what_is_missing_is_named() {
    let folder = Folder::with(&[("p.f90", "end"), ("c.c", "")]);
    assert!(folder.fail(1, "oxfort --target=vax p.f90").contains("aarch64-linux-gnu"));
    let no_runtime = folder.fail(1, "XDG_CACHE_HOME=$PWD oxfort --target=riscv64-linux-gnu p.f90");
    assert!(no_runtime.contains("oxfort build-runtime --target=riscv64-linux-gnu"), "{no_runtime}");
    let no_compiler = folder.fail(1, "PATH=${PATH%%:*}; oxfort --target=riscv64-linux-gnu -c c.c");
    assert!(no_compiler.contains("install gcc-riscv64-linux-gnu"), "{no_compiler}");
}

const LIBRARY: &str = "
module library
  use iso_c_binding
  type, bind(c) :: point
    real(c_double) :: at(2, 3)
    integer(c_short) :: int
    type(c_ptr) :: next
  end type
  integer(c_long), bind(c, name='Counts') :: counts(2) = [5, 7]
contains
  type(point) function moved(p, by, flag) bind(c)
    type(point), intent(in) :: p
    complex(c_float), value :: by
    logical(c_bool), value :: flag
    moved = p
    if (flag) moved%at(2, 1) = aimag(by)
  end function
  subroutine measure(a, length, address, action) bind(c)
    type(*), intent(in) :: a(..)
    integer(c_size_t), intent(out) :: length
    type(c_ptr), intent(in) :: address
    type(c_funptr), value :: action
    length = size(a)
  end subroutine
end module

character(3) function head(text, skip)
  character(*), intent(in) :: text
  integer, value, optional :: skip
  head = text
  if (present(skip)) head = text(1 + skip:)
end function
";

const USER: &str = r#"
#include <string.h>
#include "library.h"
int main(void) {
  point p = moved(&(const point){.int_ = 9}, __builtin_complex(1.f, 2.f), true);
  CFI_CDESC_T(1) a;
  size_t expected = 6;
  long length;
  char text[3];
  CFI_establish((CFI_cdesc_t *)&a, p.at, CFI_attribute_other, CFI_type_double, 0, 1, (CFI_index_t[]){expected});
  measure((const CFI_cdesc_t *)&a, &length, (void *const *)&p.next, NULL);
  head_(text, 3, "abcdef", 2, true, 6);
  return p.at[0][1] != 2 || p.int_ != 9 || Counts[1] != 7 || length != expected || memcmp(text, "cde", 3);
}
"#;

#[test]
fn c_calls_fortran_through_the_written_header() {
    let folder = Folder::with(&[("library.f90", LIBRARY), ("user.c", USER)]);
    folder.run("oxfort -c -fc-prototypes -fc-prototypes-external library.f90 > library.h");
    folder.run("cc -Werror -I$(oxfort -print-file-name=include) -c user.c; oxfort user.o library.o; ./a.out");
    let interoperable = folder.run("oxfort -fsyntax-only -fc-prototypes library.f90");
    assert!(interoperable.contains("double at[3][2];") && !interoperable.contains("head_"), "{interoperable}");
}
