//! A compiled program as a process: its exit status, its standard streams and its environment variables.

mod common;

use common::Folder;

fn compiled(program: &str) -> Folder {
    let folder = Folder::with(&[("p.f90", program)]);
    folder.run("oxfort p.f90");
    folder
}

#[test]
fn each_way_to_end_has_its_status_and_keeps_the_output() {
    let folder = compiled(
        "real, allocatable :: a(:)\nread *, way\nprint '(a)', 'kept'\nselect case (nint(way))\n\
         case (1); stop 'text'\ncase (2); stop 3\ncase (3); error stop 3\ncase (4); error stop\n\
         case (5); allocate (a(2_8**58))\ncase (6); read *, way\ncase (7); call abort\nend select\nend\n",
    );
    for (way, status) in [0, 0, 3, 3, 1, 1, 2, 128 + libc::SIGABRT].into_iter().enumerate() {
        let printed = folder.run(&format!("echo {way} | ./a.out >out || status=$?; cat out; echo ${{status:-0}}"));
        assert_eq!(printed, format!("kept\n{status}\n"), "{way}");
    }
}

#[test]
fn variables_change_list_output_and_messages() {
    let folder = compiled("print *, 1_1, 2_1\nread *, i\nend\n");
    let run = |setting: &str| folder.run(&format!("echo 1 | {setting} ./a.out"));
    assert_eq!(run(""), "    1    2\n");
    assert_eq!(run("GFORTRAN_OPTIONAL_PLUS=y"), "   +1   +2\n");
    assert_eq!(run("GFORTRAN_LIST_SEPARATOR=' ,'"), "    1 ,   2\n");
    assert_eq!(folder.fail(2, "GFORTRAN_SHOW_LOCUS=n ./a.out </dev/null"), "Fortran runtime error: End of file\n");
}

#[test]
fn variables_number_the_preconnected_units() {
    let folder = compiled("read (7, *) i\nwrite (8, '(i0)') i\nwrite (9, '(i0)') -i\nend\n");
    let settings = "GFORTRAN_STDIN_UNIT=7 GFORTRAN_STDOUT_UNIT=8 GFORTRAN_STDERR_UNIT=9";
    assert_eq!(folder.run(&format!("echo 4 | {settings} ./a.out 2>err; cat err")), "4\n-4\n");
}

#[test]
fn variables_turn_off_buffering() {
    let folder = compiled("print '(a)', 'out'\nwrite (0, '(a)') 'err'\nend\n");
    let run = |setting: &str| folder.run(&format!("{setting} ./a.out >log 2>&1; cat log"));
    assert_eq!(run(""), "err\nout\n");
    assert_eq!(run("GFORTRAN_UNBUFFERED_ALL=y"), "out\nerr\n");
    assert_eq!(run("GFORTRAN_UNBUFFERED_PRECONNECTED=y"), "out\nerr\n");
}

#[test]
fn a_variable_overrides_the_byte_order() {
    let folder = compiled("do n = 20, 21\nopen (n, access='stream', convert='swap')\nwrite (n) 16961_2\nend do\nend\n");
    let run = "GFORTRAN_CONVERT_UNIT='big_endian;native:10-20,25' ./a.out; cat fort.20 fort.21";
    assert_eq!(folder.run(run), "ABBA");
}

#[test]
fn asking_about_standard_output_leaves_a_shared_log_whole() {
    let folder = compiled("print '(a)', 'a'\ninquire (6, size=n)\nprint '(a)', 'b'\nend\n");
    assert_eq!(folder.run("echo earlier >log; ./a.out >>log; cat log"), "earlier\na\nb\n");
}

#[test]
fn a_pipe_cannot_be_read_again() {
    let folder = compiled("rewind 5\nread *, i\nrewind 5\nread *, j\nprint '(2i2)', i, j\nend\n");
    assert_eq!(folder.run("seq 2 >in; ./a.out <in"), " 1 1\n");
    let report = folder.fail(2, "seq 2 | ./a.out");
    assert!(report.contains("line 3") && report.contains("Cannot REWIND a pipe"), "{report}");
}

#[test]
fn output_survives_a_crash_and_a_full_disk_is_an_error() {
    let crash = "integer, pointer, volatile :: p\nnullify(p)\nprint '(a)', 'before'\np = 1\nend\n";
    let folder = Folder::with(&[("crash.f90", crash), ("full.f90", "print *, 1\nend\n")]);
    assert_eq!(folder.output("oxfort run crash.f90").stdout, b"before\n");
    assert!(folder.fail(2, "oxfort full.f90; ./a.out > /dev/full").contains("No space left"));
}
