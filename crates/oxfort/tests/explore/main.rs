//! `oxfort xref` on the project `atlas` and on awkward files. The site and the server are driven from Python, which has
//! clients for both.

#[path = "../common/mod.rs"]
mod common;

use common::Folder;

/// The places that a query finds, as `file:line`, with no folders.
#[track_caller]
fn found(folder: &Folder, arguments: &str) -> String {
    let place = |hit: &str| hit.split(": ").next().unwrap().rsplit('/').next().unwrap().to_owned();
    let output = folder.output(&format!("oxfort xref {arguments}"));
    let places: Vec<String> = String::from_utf8(output.stdout).unwrap().lines().map(place).collect();
    assert_eq!(output.status.code(), Some(places.is_empty().into()), "{}", String::from_utf8_lossy(&output.stderr));
    places.join(" ")
}

#[track_caller]
fn expect(folder: &Folder, answers: &[(&str, &str)]) {
    let wrong = answers.iter().map(|&(query, wanted)| (query, wanted, found(folder, query))).filter(|it| it.1 != it.2);
    let wrong: Vec<_> =
        wrong.map(|(query, wanted, got)| format!("{query}\n  wanted {wanted}\n  found  {got}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn pytest(file: &str) {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/explore");
    Folder::with(&[]).run(&format!("PYTHONDONTWRITEBYTECODE=1 pytest -q -p no:cacheprovider '{tests}/{file}'"));
}

#[test]
fn site_in_chromium() {
    pytest("test_site.py");
}

#[test]
fn server_through_a_client() {
    pytest("test_server.py");
}

#[test]
fn a_hit_has_its_place_its_text_and_its_procedure() {
    let atlas = Folder::project("atlas");
    let hit = "src/geometry.f90:56: square_area = self%side**2  [geometry::square_area]\n";
    assert_eq!(atlas.run("oxfort xref writes:square_area"), hit);
    let json: serde_json::Value =
        serde_json::from_str(&atlas.run("oxfort xref --json callers:fetch legacy include")).unwrap();
    let hit = serde_json::json!({
        "file": "legacy/tally.f", "line": 8, "column": 12, "text": "   10 CALL FETCH(SUM)", "procedure": "tally",
        "entities": [{"name": "fetch", "kind": "subroutine"}],
    });
    assert_eq!(json, serde_json::json!([hit]));
    assert_eq!(atlas.output("oxfort xref --json defs:nothing").stdout, b"[]\n");
}

#[test]
fn names_follow_scopes_and_renames() {
    expect(
        &Folder::project("atlas"),
        &[
            ("defs:radius", "main.f90:9 geometry.f90:14"),
            ("refs:atlas::radius", "main.f90:12 main.f90:13 main.f90:20 main.f90:23 main.f90:30"),
            ("refs:circle%radius", "main.f90:13 main.f90:20 geometry.f90:51 geometry.f90:67 geometry.f90:74"),
            ("refs:grow_circle::factor", "main.f90:14 geometry.f90:71 geometry.f90:74"),
            ("defs:enlarge", "main.f90:3 geometry.f90:34"),
            ("refs:grow", "main.f90:3 main.f90:14 main.f90:15"),
            ("'refs:real64 path:kinds'", "kinds.f90:2 kinds.f90:5 kinds.f90:8"),
            ("defs:field::pi", "kinds.f90:8"),
            ("defs:geometry::steps", ""),
            ("defs:hypot", ""),
            ("defs:largest", "comparison.f90:3"),
            ("refs:largest::circles", "comparison.f90:5 geometry.f90:40 geometry.f90:41"),
            ("'defs:GROW_*'", "geometry.f90:71 geometry.f90:77"),
        ],
    );
}

#[test]
fn calls_follow_generics_operators_and_bindings() {
    expect(
        &Folder::project("atlas"),
        &[
            ("callers:grow_circle", "main.f90:14"),
            ("callers:grow_square", "main.f90:15"),
            ("callers:join", "main.f90:16"),
            ("'refs:operator(+)'", "main.f90:16"),
            ("callers:circle_area", "comparison.f90:5 geometry.f90:62"),
            ("callers:square_area", "main.f90:30 geometry.f90:62"),
            ("callees:tally", "tally.f:8"),
            ("callees:report", "main.f90:30"),
            ("callees:circle_area", ""),
        ],
    );
}

#[test]
fn storage_macros_and_directives_are_followed() {
    expect(
        &Folder::project("atlas"),
        &[
            ("writes:ncalls", "tally.f:6 tally.f:21"),
            ("defs:accum", "state.inc:2 tally.f:18"),
            ("defs:/state/", "state.inc:3 tally.f:19"),
            ("defs:cells", "limits.h:1"),
            ("'refs:SQUARE path:field'", "field.F90:20"),
            ("writes:steps", "field.F90:22"),
            ("refs:steps", "limits.h:3 field.F90:22"),
            ("-DVERBOSE refs:steps", "limits.h:3 field.F90:22 field.F90:24"),
            ("refs:relax::total", "field.F90:7 field.F90:17 field.F90:18 field.F90:20"),
        ],
    );
}

#[test]
fn an_argument_is_written_if_the_callee_sets_it() {
    expect(
        &Folder::project("atlas"),
        &[
            ("writes:running", "main.f90:23"),
            ("writes:atlas::radius", "main.f90:12"),
            ("writes:atlas::source", "main.f90:25"),
            ("writes:atlas::total", "main.f90:26"),
            ("writes:figure path:app", "main.f90:16 main.f90:20"),
        ],
    );
}

#[test]
fn labels_are_followed() {
    let text = "      do 10 i = 1, 2\n      do 10 j = 1, 2\n      if (i > j) go to 10\n   10 print 20, 10\n   20 format (i3)\n      end\n";
    let answers = [("refs:10", "a.f:1 a.f:2 a.f:3"), ("defs:10", "a.f:4"), ("refs:20", "a.f:4")];
    expect(&Folder::with(&[("a.f", text)]), &answers);
}

#[test]
fn input_and_intrinsics_write() {
    let text = "real :: a, b, c\nnamelist /settings/ a\ndata c /1.0/\nread (5, nml=settings, iostat=i)\n\
                write (6, settings)\ncall cpu_time(b)\nassociate (d => c)\n d = b\nend associate\nend\n";
    let answers =
        [("writes:a", "a.f90:4"), ("writes:i", "a.f90:4"), ("writes:b", "a.f90:6"), ("writes:c", "a.f90:3 a.f90:7")];
    expect(&Folder::with(&[("a.f90", text)]), &answers);
}

#[test]
fn a_stand_in_for_an_intrinsic_module_serves_only_its_neighbours() {
    let user = "use iso_fortran_env, only: int8\nend\n";
    let folder = Folder::with(&[("demo/src/env.f90", "module iso_fortran_env\nend\n"), ("src/user.f90", user)]);
    assert_eq!(folder.output("oxfort xref refs:int8").stderr, b"");
}

#[test]
fn terms_combine_on_a_line() {
    expect(
        &Folder::project("atlas"),
        &[
            ("unused:", "main.f90:10 geometry.f90:7 geometry.f90:85"),
            ("'unused:geometry::*'", "geometry.f90:7 geometry.f90:85"),
            ("'refs:rings callers:grow_circle'", "main.f90:14"),
            ("'\"not the RADIUS\"'", "geometry.f90:62"),
            ("'refs:radius hypot'", "geometry.f90:67"),
            ("'path:src/*.F90 total ='", "field.F90:17 field.F90:20"),
            ("path:legacy", "tally.f:1"),
        ],
    );
}

#[test]
fn errors_hide_no_more_than_they_must() {
    let broken = "module broken\n use absent\n type :: box\n  type(lost) :: lid\n  integer :: depth\n end type\n\
                  integer :: count\n real(wp) :: table(limit)\n integer, parameter :: limit = 3\n this is no statement\nend\n";
    let user = "use broken\ntype(box) :: crate\ncall send(count, comm, crate%depth)\n\
                associate (alias => missing(1:2))\n count = alias + 1\nend associate\nend\n";
    let folder = Folder::with(&[("broken.f90", broken), ("user.f90", user)]);
    expect(
        &folder,
        &[
            ("refs:count", "user.f90:3 user.f90:5"),
            ("writes:count", "user.f90:3 user.f90:5"),
            ("refs:box%depth", "user.f90:3"),
            ("refs:limit", "broken.f90:8"),
            ("callers:send", "user.f90:3"),
            ("refs:absent", "broken.f90:2"),
        ],
    );
    assert!(folder.fail(1, "oxfort xref defs:send").contains("1 file has errors"));
}

#[test]
fn of_two_modules_with_one_name_the_nearer_is_meant() {
    let (module, user) = ("module config\ninteger :: level\nend\n", "use config\nlevel = 1\nend\n");
    let files =
        [("a/config.f90", module), ("a/one.f90", user), ("b/config.f90", module), ("b/two.f90", "use config\nend\n")];
    assert_eq!(
        Folder::with(&files).run("oxfort xref unused:level"),
        "b/config.f90:2: integer :: level  [config]  unused: level\n"
    );
}

#[test]
fn modules_in_a_circle_are_still_indexed() {
    let folder =
        Folder::with(&[("a.f90", "module a\nuse b\ninteger :: x\nend\n"), ("b.f90", "module b\nuse a\nend\n")]);
    expect(&folder, &[("defs:x", "a.f90:3"), ("refs:a", "b.f90:2")]);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let text = "integer :: count ! caf\u{e9}\n\tprint *, '\u{e9}', cou&\n&nt\nend\n";
    let latin_1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), text.replace('\n', "\r\n").into(), format!("\u{feff}{text}").into(), latin_1, utf_16] {
        let folder = Folder::with(&[]);
        folder.write("a.f90", bytes);
        assert_eq!(folder.run("oxfort xref refs:count"), "a.f90:2: print *, '\u{e9}', cou&  [main]\n");
        assert_eq!(found(&folder, "caf\u{e9}"), "a.f90:1");
    }
}

#[test]
fn a_fault_in_the_command_is_not_an_empty_result() {
    let atlas = Folder::project("atlas");
    assert!(atlas.fail(2, "oxfort xref").contains("usage:"));
    assert!(atlas.fail(2, "oxfort xref defs:").contains("needs a name"));
    assert!(atlas.fail(2, "oxfort xref defs:pi nowhere").contains("cannot read nowhere"));
    assert!(atlas.fail(2, "oxfort xref defs:pi include").contains("no Fortran file"));
    assert!(atlas.fail(2, "oxfort xref --html app/main.f90").contains("cannot write"));
}

#[test]
fn the_site_is_the_same_each_time() {
    Folder::project("atlas")
        .run("oxfort xref --explain --html one && oxfort xref --explain --html two && diff -r one two");
}
