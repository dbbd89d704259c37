//! Compiling on several threads: the same output with any number, and no more than make allows.

mod common;

use common::Folder;

/// Its routines share each sort of thing that the parts of a module can.
fn large_module(routines: usize) -> String {
    let routine = |number: usize| {
        let step = |step| format!("x = mod(x * {} + weights(1 + mod(x, 3)), {})\n", number + step, 1000 + step);
        format!(
            "subroutine r{number}(x)\ninteger :: x, shared\ncommon /block/ shared\ninteger, save :: calls = 0\n\
             calls = calls + 1\ntotal = total + calls\nshared = shared + 1\n{}{}end subroutine\n",
            (2..70).map(step).collect::<String>(),
            if !number.is_multiple_of(8) {
                format!("if (x > 500) call r{}(x)\n", number / 2)
            } else {
                "call box%bump(x)\n".into()
            }
        )
    };
    format!(
        "module large\ninteger, parameter :: weights(3) = [3, 5, 7]\ninteger :: total = 1\n\
         type counter\ninteger :: n = 0\ncontains\nprocedure :: bump\nend type\nclass(counter), allocatable :: box\n\
         contains\nsubroutine bump(it, x)\nclass(counter) :: it\ninteger :: x\nit%n = it%n + x\nend subroutine\n{}end\n",
        (0..routines).map(routine).collect::<String>()
    )
}

fn project(routines: usize) -> Folder {
    let calls: String = (0..routines).map(|number| format!("call r{number}(x)\n")).collect();
    let main = format!(
        "use large\ninteger :: x = 1, shared\ncommon /block/ shared\nallocate(box)\nshared = 0\n{calls}\
         print *, x, total, shared, box%n\nend\n"
    );
    Folder::with(&[("large.f90", &large_module(routines)), ("main.f90", &main)])
}

#[test]
fn the_output_is_the_same_with_any_number_of_threads() {
    for (flags, routines) in [("-O0 -g", 150), ("-O2 -fPIC", 16)] {
        let folder = project(routines);
        // Assembly is never divided.
        let whole = folder.run("oxfort -S large.f90 main.f90; oxfort large.s main.s; ./a.out");
        let outputs = [1, 5].map(|jobs| {
            folder.run(&format!("rm -f *.o *.mod; oxfort {flags} -fjobs={jobs} -c large.f90 main.f90"));
            ["large.o", "main.o", "large.mod"].map(|name| std::fs::read(folder.path(name)).unwrap())
        });
        assert!(outputs[0] == outputs[1], "{flags}");
        assert!(folder.run("readelf -sW large.o").matches("large.f90").count() > 1, "{flags}: it has several parts");
        assert_eq!(folder.run("oxfort large.o main.o; ./a.out"), whole, "{flags}");
    }
}

#[test]
fn make_gets_its_tokens_back() {
    let folder = project(2);
    folder.write("Makefile", "shared:\n\t+oxfort -c large.f90 main.f90\nunshared:\n\toxfort -c large.f90 main.f90\n");
    for goal in ["shared", "unshared"] {
        let printed = folder.run(&format!("rm -f *.o; env -u MAKEFLAGS make -s -j3 {goal} 2>&1; ls *.o"));
        assert_eq!(printed, "large.o\nmain.o\n");
    }
}

#[test]
fn a_faulty_file_leaves_the_others_their_objects() {
    let folder = Folder::with(&[("a.f90", "subroutine a\nend\n"), ("b.f90", "x = \nend\n"), ("c.f90", "end\n")]);
    folder.fail(1, "oxfort -c a.f90 b.f90 c.f90");
    assert_eq!(folder.run("ls *.o"), "a.o\nc.o\n");
}

#[test]
fn the_time_report_names_each_step() {
    let report = Folder::with(&[("a.f90", "print *, 1\nend\n")]).run("oxfort -O2 -ftime-report a.f90 2>&1");
    for step in ["parsing", "checking", "lowering", "running LLVM's passes", "making machine code", "linking", "in all"]
    {
        assert!(report.contains(step), "{report}");
    }
}
