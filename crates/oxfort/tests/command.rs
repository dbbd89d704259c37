//! The command, as users and build tools call it.

mod common;

use common::Folder;

const GEOMETRY: &str = "module geometry
contains
  real function area(r)
    area = 3*r*r
  end function
end module
";
const MAIN: &str = "use geometry\nprint '(f4.1)', area(2.0)\nend\n";

#[test]
fn compiles_separately_and_links_archives_and_shared_libraries() {
    let folder = Folder::with(&[("src/geometry.f90", GEOMETRY), ("main.f90", MAIN), ("mod/.keep", "")]);
    folder.run("oxfort -O2 -fPIC -c -J mod src/geometry.f90; oxfort -c -Imod main.f90; ar rc libstatic.a geometry.o");
    assert_eq!(folder.run("oxfort main.o -L. -lstatic; ./a.out"), "12.0\n");
    folder.run("oxfort -shared geometry.o -o libshared.so; oxfort main.o -L. -lshared '-Wl,-rpath,$ORIGIN' -o dynamic");
    assert_eq!(folder.run("./dynamic"), "12.0\n");
}

#[test]
fn run_orders_modules_passes_arguments_and_leaves_nothing() {
    let main = "use geometry\ncharacter(9) s\ncall getarg(1, s)\nprint '(a)', trim(s)\nstop nint(area(1.0))\nend\n";
    let folder = Folder::with(&[("geometry.f90", GEOMETRY), ("main.f90", main)]);
    let output = folder.output("oxfort run main.f90 geometry.f90 -- 'a b'");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(3), &b"a b\n"[..]));
    assert_eq!(folder.run("ls"), "geometry.f90\nmain.f90\n");
}

#[test]
fn a_failed_compilation_reports_every_error_and_leaves_no_output() {
    let text = "module m\nimplicit none\ncontains\nsubroutine s\ni = 1\nif (2) stop\nend subroutine\nend module\n";
    let folder = Folder::with(&[("bad.f90", text), ("bad.o", "stale")]);
    let messages = folder.fail(1, "oxfort -c bad.f90");
    for part in ["bad.f90:5:1", "i = 1", "bad.f90:6:5"] {
        assert!(messages.contains(part), "{messages}");
    }
    assert_eq!(folder.run("ls"), "bad.f90\n");
}

#[test]
fn a_module_file_is_untouched_when_only_a_body_changes() {
    let folder = Folder::with(&[("geometry.f90", GEOMETRY)]);
    let stamp = "oxfort -c geometry.f90; stat -c '%i %y' geometry.mod";
    let before = folder.run(stamp);
    folder.write("geometry.f90", format!("! A comment.\n{}", GEOMETRY.replace("3*r", "3.14*r")));
    assert_eq!(folder.run(stamp), before);
}

#[test]
fn a_damaged_module_file_is_named() {
    let folder = Folder::with(&[("geometry.f90", GEOMETRY), ("main.f90", MAIN)]);
    folder.run("oxfort -c geometry.f90; truncate -s -9 geometry.mod");
    assert!(folder.fail(1, "oxfort -c main.f90").contains("geometry.mod"));
}

#[test]
fn preprocesses_in_one_step_or_two_and_writes_rules() {
    let text = "#include \"n.h\"\n#if defined(__GFORTRAN__) && __GNUC__ >= 10\nprint '(i0)', N*M\n#endif\nend\n";
    let folder =
        Folder::with(&[("p.F90", text), ("inc/n.h", "#define N 6\n"), ("options", "-Iinc\r\n'-DM=3 + 4'\r\n")]);
    assert_eq!(folder.run("oxfort @options -MMD -c p.F90; oxfort p.o; ./a.out"), "22\n");
    assert_eq!(folder.run("cat p.d"), "p.o: p.F90 \\\n inc/n.h\n");
    assert_eq!(folder.run("oxfort @options -E p.F90 -o pp.f90; oxfort -fpreprocessed pp.f90; ./a.out"), "22\n");
}

#[test]
fn the_date_macros_can_be_fixed() {
    let folder = Folder::with(&[("p.F90", "print '(a)', __DATE__ // ' ' // __TIME__\nend\n")]);
    assert_eq!(folder.run("SOURCE_DATE_EPOCH=90061 oxfort run p.F90"), "Jan  2 1970 01:01:01\n");
}

#[test]
fn takes_c_files_and_a_c_main_program() {
    let c = "void greet_(const char *, unsigned long);\nint main(void) { greet_(\"from C\", 6); return 0; }\n";
    let folder =
        Folder::with(&[("main.c", c), ("greet.f90", "subroutine greet(s)\ncharacter(*) s\nprint '(a)', s\nend\n")]);
    assert_eq!(folder.run("oxfort -O2 main.c greet.f90; ./a.out"), "from C\n");
}

#[test]
fn refuses_what_it_does_not_know_and_protects_sources() {
    let folder = Folder::with(&[("p.f90", "end\n")]);
    for flag in ["-fpack-derived", "-Wnonsense", "-march=abacus", "-std=f66", "-qversion"] {
        assert!(folder.fail(1, &format!("oxfort -c {flag} p.f90")).contains(flag));
    }
    folder.run("oxfort -c -Wno-nonsense -funroll-loops -flto=auto --param a=1 -pipe p.f90 -o /dev/null");
    assert!(folder.fail(1, "oxfort p.f90 -o ./p.f90").contains("also an input"));
    assert!(folder.fail(1, "oxfort missing.f90").contains("missing.f90"));
    assert!(folder.run("oxfort --version").contains("GNU Fortran"));
}

#[test]
fn meaning_flags_change_kinds_and_first_values() {
    let folder = Folder::with(&[("p.f90", "print '(4(i0,1x))', kind(1), kind(1.0), kind(1d0), n\nend\n")]);
    assert_eq!(folder.run("oxfort run -finit-integer=7 p.f90"), "4 4 8 7\n");
    assert_eq!(folder.run("oxfort run -finit-local-zero -fdefault-real-8 p.f90"), "4 8 16 0\n");
    let flags = "-finit-local-zero -fdefault-double-8 -fdefault-real-8 -fdefault-integer-8";
    assert_eq!(folder.run(&format!("oxfort run {flags} p.f90")), "8 8 8 0\n");
}

#[test]
fn source_as_people_save_it_gives_the_same_program() {
    let clean = "      program p\nc     A comment\n      print '(a)', 'one'//\n     & 'two'\n      end\n";
    let numbered: String = clean.lines().zip(1..).map(|(line, number)| format!("{line:72}{number:08}\n")).collect();
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{}", clean.trim_end()).into_bytes(),
        clean.replace("      ", "\t").replace("     &", "\t1").into_bytes(),
        [&b"c     caf\xe9\n\x0c\n"[..], clean.as_bytes(), b"\x1a"].concat(),
        numbered.into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let folder = Folder::with(&[]);
    for variant in variants {
        folder.write("p.f", variant);
        assert_eq!(folder.run("oxfort run -O0 p.f"), "onetwo\n");
    }
}

#[test]
fn loops_are_vectorised_with_their_maths_calls() {
    let text = "subroutine s(n, a, b)\nreal(8) a(n), b(n)\ndo i = 1, n\na(i) = exp(b(i))\nend do\nend\n";
    let assembly = Folder::with(&[("s.f90", text)]).run("oxfort -O2 -march=x86-64-v3 -S s.f90 -o -");
    assert!(assembly.contains("_ZGVdN4v_exp"), "{assembly}");
}

#[test]
fn diagnostics_come_as_json_or_sarif() {
    let folder = Folder::with(&[("p.f90", "implicit none\n  x = 1\nend\n")]);
    let parsed = |text: String| serde_json::from_str::<serde_json::Value>(&text).unwrap();
    let json = parsed(folder.fail(1, "oxfort -c -fdiagnostics-format=json p.f90"));
    assert_eq!(json[0]["kind"], "error");
    assert_eq!(json[0]["locations"][0]["caret"], serde_json::json!({"file": "p.f90", "line": 2, "column": 3}));
    assert_eq!(folder.fail(1, "oxfort -c -fdiagnostics-format=sarif-file p.f90"), "");
    let sarif = parsed(folder.run("cat p.f90.sarif"));
    assert_eq!(sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
}

#[test]
fn the_example_grows_its_pattern() {
    let example = include_str!("../../../examples/patterns.f90").replace("steps = 12000", "steps = 2000");
    let output = Folder::with(&[("patterns.f90", &example)]).run("oxfort run -O2 patterns.f90");
    assert_eq!(output.lines().filter(|line| line.len() == 78).count(), 24, "{output}");
    assert!(output.contains('#') && output.contains("29952000 cell updates"), "{output}");
}
