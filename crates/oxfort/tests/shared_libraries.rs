//! One set of units for a process, however its parts were linked and loaded.

mod common;

use common::Folder;

const LOADER: &str = r#"
#include <dlfcn.h>
void load(const char *library, const char *name) {
  ((void (*)(void))dlsym(dlopen(library, RTLD_NOW | RTLD_LOCAL), name))();
}
"#;

const MAIN: &str = "
interface
  subroutine load(library, name) bind(c)
    character library(*), name(*)
  end
end interface
print '(a)', 'start'
FIRST
call load('./libsecond.so' // char(0), 'second_' // char(0))
print '(a)', 'end'
end
";

/// The second library writes to a unit that the first has opened.
fn libraries() -> Folder {
    let first = "subroutine first; open(10, file='log'); write(10, '(a)') 'one'; print '(a)', 'first'; end";
    let second = "subroutine second; write(10, '(a)') 'two'; print '(a)', 'second'; end";
    let folder = Folder::with(&[("first.f90", first), ("second.f90", second), ("loader.c", LOADER)]);
    folder.run("for name in first second; do oxfort -shared -fPIC $name.f90 -o lib$name.so; done");
    folder
}

#[test]
fn a_program_shares_units_with_its_libraries() {
    let folder = libraries();
    for (first, inputs) in [
        ("call first", "-L. -lfirst -Wl,-rpath,."),
        ("call first", "first.f90"),
        ("call load('./libfirst.so' // char(0), 'first_' // char(0))", ""),
    ] {
        folder.write("main.f90", MAIN.replace("FIRST", first));
        let output = folder.run(&format!("oxfort main.f90 loader.c {inputs}; ./a.out > out; cat out log; rm log"));
        assert_eq!(output, "start\nfirst\nsecond\nend\none\ntwo\n");
    }
}

#[test]
fn libraries_that_c_opens_share_units() {
    let folder = libraries();
    let main = r#"int main(void) { load("./libfirst.so", "first_"); load("./libsecond.so", "second_"); }"#;
    folder.write("main.c", [LOADER, main].concat());
    assert_eq!(folder.run("cc main.c; ./a.out > out; cat out log"), "first\nsecond\none\ntwo\n");
}

#[test]
fn libgfortran_works_in_the_same_process() {
    let theirs = "subroutine theirs; open(10, file='theirs'); write(10, *) 1; close(10); end";
    let main = "open(10, file='ours'); call theirs; write(10, *) 2; end";
    let folder = Folder::with(&[("theirs.f90", theirs), ("main.f90", main)]);
    folder.run("gfortran -shared -fPIC theirs.f90 -o libtheirs.so; oxfort main.f90 ./libtheirs.so; ./a.out");
    assert_eq!(folder.run("cat theirs ours | tr -d ' '"), "1\n2\n");
}

#[test]
fn the_runtime_is_unpacked_once_by_many_and_only_to_a_private_place() {
    let folder = Folder::with(&[("p.f90", "print '(i0)', 7; end")]);
    let many = "seq 6 | xargs -P6 -I@ sh -c 'oxfort p.f90 -o p@ && ./p@'";
    assert_eq!(folder.run(&format!("export XDG_CACHE_HOME=$PWD/fresh; {many}")), "7\n".repeat(6));
    assert_eq!(folder.run("stat -c %a fresh/oxfort; ls fresh/oxfort/*/*.a | wc -l"), "700\n1\n");
    let open = "mkdir -p open/oxfort; chmod 777 open/oxfort; XDG_CACHE_HOME=$PWD/open oxfort run p.f90; ls open/oxfort";
    assert_eq!(folder.run(open), "7\n");
}

#[test]
fn cc_links_with_the_library_from_the_search_path() {
    let folder = Folder::with(&[("p.f90", "print '(i0)', 7; end")]);
    let folders = "$(oxfort -print-search-dirs | sed -n '/^libraries: =/{s//-L/; s/:/ -L/g; p}')";
    assert_eq!(folder.run(&format!("oxfort -c p.f90; cc p.o {folders} -loxfort_runtime -lm; ./a.out")), "7\n");
}
