//! A program behaves alike whether it is linked in process or, given a linker option, by the system's linker.

mod common;

use common::Folder;

const BOTH_WAYS: [&str; 2] = ["oxfort", "oxfort -fuse-ld=bfd"];

#[test]
fn only_a_program_made_of_fortran_sources_is_linked_in_process() {
    let folder = Folder::with(&[("p.f90", "print '(a)', 'ran'; end")]);
    let linker = |command: &str| {
        assert_eq!(folder.run(&format!("{command}; ./a.out")), "ran\n");
        folder.run("readelf -p .comment a.out").contains("Wild")
    };
    assert!(linker("oxfort p.f90"));
    assert!(!linker("oxfort p.f90 -lm"));
    assert!(!linker("oxfort -c p.f90; oxfort p.o"));
}

#[test]
fn a_common_block_has_its_largest_size_and_its_initial_values() {
    let folder = Folder::with(&[
        (
            "main.f90",
            "common /wide/ i; common /given/ j; common /next/ k; k = 5; call fill; print '(3i2)', i, j, k; end",
        ),
        ("fill.f90", "subroutine fill; common /wide/ n(1000); n = 3; end"),
        ("data.f90", "block data; common /given/ j; data j /4/; end"),
    ]);
    for oxfort in BOTH_WAYS {
        assert_eq!(folder.run(&format!("{oxfort} -w main.f90 fill.f90 data.f90; ./a.out")), " 3 4 5\n");
    }
}

#[test]
fn every_missing_procedure_is_named_and_no_program_is_left() {
    let folder = Folder::with(&[("p.f90", "call first\nend\nsubroutine unused\ncall other\nend"), ("a.out", "old")]);
    for oxfort in BOTH_WAYS {
        let messages = folder.fail(1, &format!("{oxfort} -g p.f90"));
        for wanted in ["p.f90:1: undefined reference to `first_'", "p.f90:4: undefined reference to `other_'"] {
            assert!(messages.contains(wanted), "{messages}");
        }
        assert!(!folder.path("a.out").exists());
    }
}

#[test]
fn a_program_needs_exactly_one_main_program() {
    let folder = Folder::with(&[("s.f90", "subroutine s; end"), ("p.f90", "end"), ("q.f90", "end")]);
    assert!(folder.fail(1, "oxfort s.f90").contains("no file has a main program"));
    let messages = folder.fail(1, "oxfort p.f90 q.f90");
    assert!(["main", "p.f90", "q.f90"].iter().all(|word| messages.contains(word)), "{messages}");
}

#[test]
fn an_output_that_is_no_ordinary_file_is_written_through() {
    let folder = Folder::with(&[("p.f90", "print '(a)', 'ran'; end")]);
    let command = "mkfifo pipe; cat pipe > copy & oxfort p.f90 -o pipe; wait; test -p pipe; chmod +x copy; ./copy";
    assert_eq!(folder.run(command), "ran\n");
}

#[test]
fn linking_twice_gives_the_same_bytes() {
    let folder = Folder::with(&[("p.f90", "print *, sin(1.0); end")]);
    assert_eq!(folder.run("oxfort -g p.f90 -o one; oxfort -g p.f90 -o two; cmp one two && echo same"), "same\n");
}

#[test]
fn a_library_that_is_opened_later_shares_the_programs_units() {
    let main = "use iso_c_binding
        interface
          type(c_ptr) function dlopen(name, mode) bind(c); import; character name(*); integer, value :: mode; end
          type(c_funptr) function dlsym(in, name) bind(c); import; type(c_ptr), value :: in; character name(*); end
        end interface
        procedure(), pointer :: part
        open(10, file='log'); write(10, '(a)') 'program'
        call c_f_procpointer(dlsym(dlopen('./libpart.so' // char(0), 2), 'part_' // char(0)), part)
        call part
        end";
    let folder = Folder::with(&[("main.f90", main), ("part.f90", "subroutine part; write(10, '(a)') 'library'; end")]);
    folder.run("oxfort -shared -fPIC part.f90 -o libpart.so");
    for oxfort in BOTH_WAYS {
        assert_eq!(folder.run(&format!("{oxfort} main.f90; ./a.out; cat log")), "program\nlibrary\n");
    }
}
