//! Build tools, told nothing but `FC`. `scripts/test` installs them.

mod common;

use common::{Folder, OPEN_MPI_RUN};

const AREA: &str = "area 9.0\n";

/// Builds the project `shapes`, then runs the program that Fortran links and the one that C links.
fn build(commands: &str, directory: &str) -> Folder {
    let folder = Folder::project("shapes");
    folder.run(&format!("export FC=oxfort; {commands}"));
    assert_eq!(folder.run(&format!("{directory}/shapes; {directory}/from_c")), AREA.repeat(2));
    folder
}

/// Changes the body of a module's procedure, and returns what the build then says.
fn rebuild(folder: &Folder, command: &str, program: &str) -> String {
    let log = folder.run(&format!("sed -i 's/side\\*\\*2/side**3/' src/geometry.f90; {command}"));
    assert_eq!(folder.run(program), "area 27.0\n");
    log
}

#[test]
fn make() {
    let (folder, make) = (Folder::project("shapes"), "make -j4 -f plain.mk FC=oxfort");
    assert_eq!(folder.run(&format!("{make} > log; ./shapes")), AREA);
    assert!(!rebuild(&folder, make, "./shapes").contains("main.F90"));
    let log = folder.run(&format!("sed -i '3a integer :: added' src/geometry.f90; {make}; {make}"));
    assert!(log.contains("main.F90") && log.contains("edges.f90"), "{log}");
}

fn cmake(generator: &str) {
    let folder = build(&format!("cmake -G '{generator}' -B build; cmake --build build -j4"), "build");
    let log = rebuild(&folder, "cmake --build build", "build/shapes");
    assert!(log.contains("geometry.f90.o") && !log.contains("main.F90.o"), "{log}");
}

#[test]
fn cmake_with_make() {
    cmake("Unix Makefiles");
}

#[test]
fn cmake_with_ninja() {
    cmake("Ninja");
}

#[test]
fn cmake_finds_libraries() {
    let folder = Folder::project("libraries");
    folder.run("FC=oxfort cmake -G Ninja -B build -DMPI_EXECUTABLE_SUFFIX=.openmpi; cmake --build build");
    assert!(
        folder
            .run("cat build/names.h")
            .contains("FortranCInterface_MODULE(mod_name,name, mod_NAME,NAME) __##mod_name##_MOD_##name")
    );
    assert_eq!(folder.run(&format!("build/solve; {OPEN_MPI_RUN} build/ranks")), " 1.0 2.0\nMPI_COMM_WORLD 3\n");
}

#[test]
fn meson() {
    build("meson setup build; meson compile -C build", "build");
}

#[test]
fn autoconf_with_libtool() {
    build("autoreconf --install; ./configure; make -j4", ".");
}

#[test]
fn fpm() {
    let folder = Folder::project("shapes");
    for compiler in ["oxfort", "oxfort-gfortran"] {
        assert!(folder.run(&format!("FPM_FC={compiler} fpm run")).ends_with(AREA));
    }
}

#[test]
fn bash_completes_options() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packaging/completions/oxfort.bash");
    let complete = format!(". {script}; COMP_WORDS=(oxfort -fno-autom) COMP_CWORD=1; _oxfort; echo ${{COMPREPLY[@]}}");
    assert_eq!(Folder::with(&[]).run(&format!("bash -c '{complete}'")), "-fno-automatic\n");
}

#[test]
fn f2py() {
    let text = "
module series
  real(8), allocatable :: kept(:)
contains
  subroutine accumulate(x, n, sums)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: sums(n)
    sums = [(sum(x(:i)), i = 1, n)]
    kept = 2 * x
    print '(a)', 'from Fortran'
  end subroutine
end module
";
    let folder = Folder::with(&[("series.f90", text)]);
    folder.run("FC=oxfort f2py --backend meson -c series.f90 -m sums");
    let script = "from sums import series as s; print(s.accumulate([1, 2, 3]), s.kept, file=open('out', 'w'))";
    assert_eq!(folder.run(&format!("python3 -c \"{script}\"; cat out")), "from Fortran\n[1. 3. 6.] [2. 4. 6.]\n");
}
