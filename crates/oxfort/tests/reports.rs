//! What the run-time checks and failed input say, at each level of optimisation.

mod common;

use common::Folder;

/// Each case is the inside of a main program, its line that is at fault, and a part of the report.
fn assert_reports(flags: &str, cases: &[(&str, usize, &str)]) {
    for (text, line, part) in cases {
        let folder = Folder::with(&[("p.f90", &format!("{text}\nend\n"))]);
        for level in ["-O0", "-O2"] {
            let report = folder.fail(2, &format!("oxfort run -w {level} {flags} p.f90"));
            let place = format!("At line {line} of file p.f90");
            assert!(report.contains(&place) && report.contains(part), "{text}\n{level}: {report}");
        }
    }
}

#[test]
fn a_read_of_what_was_never_set_is_reported() {
    assert_reports(
        "-fcheck=undefined",
        &[
            ("y = x + 1", 1, "'x' is undefined"),
            ("logical :: l\nif (l) stop", 2, "'l'"),
            ("integer(1) :: b\nprint *, b", 2, "'b'"),
            ("complex :: z\nz%re = 1\nprint *, abs(z)", 3, "'z'"),
            ("real :: a(0:3, 2)\na(:, 1) = 1\na(0, 2) = 1\nprint *, sum(a)", 4, "'a(1,2)'"),
            ("real :: a(3), b(3)\na(:2) = 1\nb = 2 * a", 3, "'a(3)'"),
            ("real, allocatable :: a(:)\nallocate(a(-2:2))\na(-2) = 1\nx = a(-1)", 4, "'a(-1)'"),
            ("integer, pointer :: p\nallocate(p)\nk = p", 3, "'p'"),
            ("character(4) :: s\ns(1:2) = 'ab'\nif (s == 'ab') stop", 3, "'s'"),
            ("type t\ninteger :: i = 1, j\nend type\ntype(t) :: a, b\nb = a\nk = b%i\nk = b%j", 7, "'b%j'"),
            ("call s(x)\ncontains\nsubroutine s(d)\nprint *, d\nend", 4, "'d'"),
            ("call s(3)\ncontains\nsubroutine s(n)\nreal :: work(n)\nprint *, work(2)\nend", 5, "'work(2)'"),
            ("print *, f()\ncontains\nfunction f()\nend", 4, "'f'"),
            ("module m\ninteger :: total\nend\nuse m\ntotal = total + 1", 5, "'total'"),
            ("character(9) :: text = '1,,3'\nread (text, *) i, j, k\nprint *, i, k\nprint *, j", 4, "'j'"),
        ],
    );
}

#[test]
fn a_subscript_is_reported_at_its_iteration_even_where_checks_leave_loops() {
    let nest = |body: &str| {
        format!(
            "real :: a(0:9, 5)\ninteger, volatile :: n = 9\na = 0; m = n\ndo j = 1, 5\ndo i = 0, m\n{body}\nend do\nend do\nprint *, a"
        )
    };
    assert_reports(
        "-fcheck=bounds",
        &[
            (&nest("a(i + 1, j) = 1"), 6, "Index '10' of dimension 1 of array 'a' above upper bound of 9"),
            (&nest("a(m - 2 * i, j) = 1"), 6, "Index '-1' of dimension 1 of array 'a' below lower bound of 0"),
            (&nest("if (a(i, j) == 0) a(i, j + i) = 0"), 6, "Index '6' of dimension 2"),
            (&nest("do k = i, m; a(k + j - 1, 1) = 1; end do"), 6, "Index '10' of dimension 1"),
            (&nest("a(i * (m - 10), j) = 1"), 6, "Index '-1'"),
        ],
    );
}

#[test]
fn other_checks_name_the_fault() {
    assert_reports(
        "-fcheck=all",
        &[
            ("real, allocatable :: p\nprint *, p", 2, "Allocatable 'p' is not allocated"),
            (
                "real :: a(2, 3)\nn = 2\na = spread([1., 2.], 2, n)",
                3,
                "SPREAD intrinsic in dimension 2: is 3, should be 2",
            ),
            ("n = 0\nprint *, ishftc(1, 0, n)", 2, "SIZE argument (0) out of range 1:32 in intrinsic ISHFTC"),
            ("n = 30\nk = 0\ncall mvbits(1, n, 4, k, 0)", 3, "FROMPOS(30)+LEN(4)>BIT_SIZE(32)"),
            (
                "do x = 1, 3\ncall s(x)\nend do\ncontains\nsubroutine s(y)\ny = 7\nend",
                2,
                "Loop variable has been modified",
            ),
            (
                "character(3) :: w(2)\nn = 2\ncall s(w(:)(:n))\ncontains\nsubroutine s(d)\ncharacter(3) :: d(:)\nend",
                3,
                "'d' (2/3)",
            ),
        ],
    );
}

#[test]
fn a_copy_of_an_argument_is_warned_of_once() {
    let text = "real :: a(3, 3) = 0\ndo i = 1, 3\ncall s(a(:, i))\ncall s(a(i, :))\nend do\ncontains\nsubroutine s(x)\nreal :: x(3)\nend\nend\n";
    let output = Folder::with(&[("p.f90", text)]).run("oxfort run -fcheck=array-temps p.f90 2>&1");
    let warning = "Fortran runtime warning: An array temporary was created for argument 'x' of procedure 's'";
    assert_eq!(output, format!("At line 4 of file p.f90\n{warning}\n"));
}

#[test]
fn bad_input_is_shown_with_its_unit_and_file() {
    let folder = Folder::with(&[
        ("p.f90", "open (8, file='table.txt')\nread (8, *) i, j, k\nend\n"),
        ("table.txt", "12 3.5 7\n"),
    ]);
    let report = folder.fail(2, "oxfort run p.f90");
    assert!(report.contains("(unit = 8, file = 'table.txt')") && report.ends_with("\n12 3.5 7\n     ^\n"), "{report}");
}

#[test]
fn bad_input_names_a_cause_that_is_hard_to_see() {
    let program = "character(4) how\nnamelist /run/ i\nread *, how\nopen (8, file='in')\n\
        if (how == 'list') read (8, *) i, j\nif (how == 'fix') read (8, '(i5)') i\nif (how == 'nml') read (8, run)\nend\n";
    let folder = Folder::with(&[("p.f90", program)]);
    folder.run("oxfort p.f90");
    for (how, input, cause) in [
        ("list", &b"\xff\xfe1\0 \x002\0"[..], "UTF-16"),
        ("nml", b"\xff\xfe&\0r\0", "UTF-16"),
        ("list", b"1;2\n", "DECIMAL='COMMA'"),
        ("list", "1 \u{2212}2\n".as_bytes(), "\n1 \u{2212}2\n   ^\nThis has a character that is not printable ASCII"),
        ("fix", b"12\t34\n", "A tab"),
        ("nml", b"&other i=1 /\n", "&run is missing"),
    ] {
        folder.write("in", input);
        let report = folder.fail(2, &format!("echo {how} | ./a.out"));
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_damaged_record_names_its_file() {
    let folder = Folder::with(&[("p.f90", "open (8, file='dump.bin', form='unformatted')\nread (8) i\nend\n")]);
    folder.run("oxfort p.f90");
    for bytes in [&b"\x04\0\0\0abcd\x05\0\0\0"[..], b"\x04\0\0\0ab", b"\x04\0", b"\xff\xff\xff\x7fabcd\x04\0\0\0"] {
        folder.write("dump.bin", bytes);
        let report = folder.fail(2, "./a.out");
        assert!(report.contains("corrupted") && report.contains("dump.bin"), "{report}");
    }
}
