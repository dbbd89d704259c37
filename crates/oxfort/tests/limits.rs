//! A short text that asks for too much is refused with a message, and one that is merely large is compiled.

mod common;

use common::Folder;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

#[test]
fn what_exceeds_a_limit_is_refused() {
    let doubling_types = lines(40, |n| format!("type t{n}\ntype(t{}) :: a, b\nend type", n - 1));
    let cases = [
        (format!("x = {}1{}", "(".repeat(2000), ")".repeat(2000)), "nested more than 1000"),
        ("block\n".repeat(2000) + &"end block\n".repeat(2000), "nested more than 1000"),
        (format!("x = a{}", "%n".repeat(2000)), "more than 1000 parts"),
        ("include 'p.F90'".into(), "nested more than 200"),
        (
            format!("#define M0 x\n{}y = M40", lines(40, |n| format!("#define M{n} M{0}+M{0}", n - 1))),
            "too deep or too large",
        ),
        (format!("f0(x) = x\n{}", lines(60, |n| format!("f{n}(x) = f{0}(x) + f{0}(x)", n - 1))), "100000 terms"),
        (format!("type t0\ninteger :: i = 1\nend type\n{doubling_types}type(t40) v"), "100000 components"),
        (format!("real a(3)\nwhere (a > 0)\n{}end where", lines(300, |n| format!("elsewhere (a > {n})"))), "200 masks"),
        ("parameter (k = sum([((i + j, i = 1, 10000), j = 1, 1000000)]))".into(), "67108864 elements"),
        ("real a(1)\ndata ((a(i), i = 1, 0), j = 1, 2000000000), a /1./".into(), "at most 16777216"),
        ("real a(1000000000)\ndata a(1:1000000000) /1000000000*0./".into(), "at most 16777216"),
        ("real :: a(1000000000) = 1\nprint *, a(5)".into(), "more than 1 GiB"),
        ("real a(huge(1_8), 4)".into(), "too large"),
    ];
    for (text, message) in cases {
        let report = Folder::with(&[("p.F90", &(text + "\nend\n"))]).fail(1, "oxfort -c p.F90");
        assert!(report.contains(message), "{message}\n{}", &report[..report.len().min(500)]);
    }
}

/// It is compiled in pieces. Jumps, loops, a result, dummies, a pointer to a local and a host's variable cross the cuts.
#[test]
fn a_huge_procedure_computes_what_it_would_whole() {
    let steps =
        |count, name: &str| lines(count, |n| format!("{name} = mod({name} * 31 + v(mod({n}, 7) + 1) + i, 9973)"));
    let text = format!(
        "integer function f(n, m, j)\ninteger j(2)\ninteger, target :: t\ninteger, pointer :: p\ninteger :: v(7), work(n)\n\
         v = [(i, i = 1, 7)]; p => t; t = 1; f = 2; k = 3; work = 4; again = 0\n\
         do i = 1, n\n{}if (i == 2) cycle\nif (i == 3) then\n{}else\ncall inner\nend if\nend do\n\
         10 continue\n{}m = m + k; j(2) = j(2) + j(1)\n{}call twice(j)\nselect case (mod(f, 500))\n{}end select\n\
         again = again + 1\nif (again < 3) goto 10\nif (k < 0) then\n{}end if\nf = f + t + k + sum(work)\n\
         contains\nsubroutine inner\nk = k + work(1)\nend subroutine\nend\n\
         subroutine twice(j)\ninteger j(2)\nj = 2 * j\nend\n\
         integer f, j(2)\nm = 1; j = 1; i = f(5, m, j); k = f(1, m, j)\nprint *, i, k, m, j\nend\n",
        steps(400, "f"),
        steps(400, "p"),
        steps(400, "k"),
        steps(400, "m"),
        lines(600, |n| format!("case ({n})\nf = f + {n} * k\nif (f == {n}) return")),
        steps(400, "f"),
    );
    let folder = Folder::with(&[("p.f90", &text)]);
    let whole = folder.run("oxfort run -fdisable-pass=split p.f90");
    assert_eq!(folder.run("oxfort run p.f90"), whole);
    assert_eq!(folder.run("oxfort -O2 p.f90; ./a.out; nm a.out | grep -q f_.piece3"), whole);
}

#[test]
fn a_huge_expression_is_compiled_in_pieces_too() {
    let terms = lines(8000, |n| format!("+ v({}) * ({n} - k) &", n % 3 + 1));
    let text = format!(
        "integer(8) function f(v, k)\ninteger(8) v(3)\nf = 0 &\n{terms}+ 1\nend\ninteger(8) f\nprint '(i0)', f([1_8, 2_8, 3_8], 7)\nend\n"
    );
    let sum: i64 = terms.lines().zip(1..).map(|(_, n)| (n % 3 + 1) * (n - 7)).sum();
    let folder = Folder::with(&[("p.f90", &text)]);
    assert_eq!(folder.run("oxfort -O2 p.f90; ./a.out; nm a.out | grep -q f_.piece3"), format!("{}\n", sum + 1));
}
