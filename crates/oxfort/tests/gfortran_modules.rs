//! Modules that gfortran compiled: one of our own, and Debian's MPI, netCDF and HDF5.

mod common;

use common::{Folder, MPICH_RUN, OPEN_MPI_RUN};

fn library() -> Folder {
    let folder = Folder::project("imported");
    folder.run("gfortran -w -c library.f90");
    folder
}

#[test]
fn constants_types_procedures_and_variables_are_shared() {
    let folder = library();
    for level in ["-O0", "-O2"] {
        folder
            .run(&format!("oxfort {level} -c user.f90; oxfort {level} main.f90 user.o library.o -lgfortran; ./a.out"));
    }
}

#[test]
fn what_cannot_be_shared_is_named() {
    let folder = library();
    for (statement, name, reason) in [
        ("type(shape) :: x", "shape", "bound procedures"),
        ("type(bag) :: x", "bag", "allocatable or pointer component"),
        ("print *, allocated(anything)", "anything", "polymorphic"),
        ("print *, total(.true.)", "total_of_shape", "polymorphic"),
        ("call other(evens)", "evens", "not passed on"),
    ] {
        folder.write("bad.f90", format!("use library\n{statement}\nend\n"));
        let messages = folder.fail(1, "oxfort -c bad.f90");
        for part in ["bad.f90:2:", &format!("`{name}`"), reason, "rebuild that library"] {
            assert!(messages.contains(part), "no {part} in {messages}");
        }
    }
}

#[test]
fn other_versions_and_damaged_files_are_refused() {
    let folder = library();
    folder.run("zcat base.mod > text; echo 'use base; end' > p.f90");
    folder.run("sed \"1s/'1.'/'14'/\" text | gzip > base.mod");
    assert!(folder.fail(1, "oxfort -c p.f90").contains("version of gfortran"));
    folder.run("head -20 text | gzip > base.mod");
    assert!(folder.fail(1, "oxfort -c p.f90").contains("is damaged"));
}

#[test]
fn a_type_that_holds_itself_is_damage() {
    let module = "module m\ntype a\ninteger i\nend type\ntype b\ntype(a) x\nend type\nend\n";
    let folder = Folder::with(&[("m.f90", module), ("p.f90", "use m\ntype(b) p, q\np = q\nend\n")]);
    folder.run("gfortran -c m.f90; zcat m.mod | tr '\\n' ' ' > text");
    folder.run(
        r#"b=$(grep -oP "\d+(?= +'B' +'m')" text); echo >> text
        sed -E "s/('x' +\( *DERIVED +)[0-9]+/\1$b/; s/m.f90 /m.f90\n/" text | gzip > m.mod"#,
    );
    assert!(folder.fail(1, "timeout 20 oxfort -c p.f90").contains("`m.mod` is damaged"));
}

#[test]
fn a_bound_that_names_its_own_array_is_followed_once() {
    let module = "module m\ncontains\nfunction f(n, k)\ninteger n, k(n), f(n)\nf = k\nend function\nend\n";
    let folder = Folder::with(&[("m.f90", module), ("p.f90", "use m\nprint *, f(1, [2])\nend\n")]);
    folder.run("gfortran -c m.f90; zcat m.mod | tr '\\n' ' ' > text");
    folder.run(
        r#"k=$(grep -oP "\d+(?= +'k' +'')" text); echo >> text
        sed -E "s/(VARIABLE +\( *INTEGER[^)]*\) *\) +0 +)[0-9]+/\1$k/g; s/m.f90 /m.f90\n/" text | gzip > m.mod"#,
    );
    assert_eq!(folder.run("timeout 20 oxfort -c p.f90; ls p.o"), "p.o\n");
}

fn two_ranks(compile: &str, launch: &str) {
    let folder = Folder::project("libraries");
    for flags in ["", "-DF08"] {
        assert_eq!(folder.run(&format!("{compile} -O2 {flags} ranks.F90; {launch} ./a.out")), "MPI_COMM_WORLD 3\n");
    }
}

#[test]
fn open_mpi() {
    two_ranks("OMPI_FC=oxfort mpif90.openmpi", OPEN_MPI_RUN);
}

#[test]
fn mpich() {
    two_ranks("MPICH_FC=oxfort mpif90.mpich", MPICH_RUN);
}

#[test]
fn netcdf_is_written_and_read_back() {
    let output = Folder::project("libraries")
        .run("oxfort -O2 $(nf-config --fflags) netcdf_file.f90 $(nf-config --flibs); ./a.out");
    assert_eq!(output, " 0.25 0.75 1.25 1.75 2.25 2.75 kelvin\nNetCDF: Variable not found\n");
}

#[test]
fn hdf5_is_written_and_read_back() {
    let output =
        Folder::project("libraries").run("HDF5_FC=oxfort HDF5_FLINKER=oxfort h5fc -shlib -O2 hdf5_file.f90; ./a.out");
    assert_eq!(output, " 0.25 0.50 0.75 1.00 1.25 1.50 7 8 9 0\n");
}
