//! Objects, libraries and data files that gfortran made, and the reverse.

mod common;

use common::Folder;

const RECORDS: &str = "
program records
  real(8) :: x(3) = [1.5d0, -2d0, 1d300], y(3)
  complex :: z
  character(5) :: word, mode
  logical :: flag
  call get_command_argument(1, mode)
  open(10, file='sequential', form='unformatted')
  open(11, file='direct', access='direct', recl=24)
  open(12, file='stream', access='stream', convert='big_endian')
  if (mode == 'write') then
    write(10) x, 'hello'
    write(10)
    write(10) (1.0, 2.0), .true.
    write(11, rec=3) x
    write(12) 7, x
  else
    read(10) y(:2)
    backspace 10
    read(10) y, word
    read(10)
    read(10) z, flag
    if (any(x /= y) .or. word /= 'hello' .or. z /= (1, 2) .or. .not. flag) error stop 1
    read(11, rec=3) y
    if (any(x /= y)) error stop 2
    read(12, pos=5) y
    if (any(x /= y)) error stop 3
  end if
end program
";

#[test]
fn unformatted_files_go_both_ways() {
    let folder = Folder::with(&[("records.f90", RECORDS)]);
    for flags in ["", "-frecord-marker=8", "-fmax-subrecord-length=8"] {
        folder.run(&format!("oxfort {flags} records.f90 -o ours; gfortran {flags} records.f90 -o theirs"));
        let exchange = |writer, reader| {
            folder.run(&format!(
                "./{writer} write; ./{reader} read; cksum sequential direct stream; rm sequential direct stream"
            ))
        };
        assert_eq!(exchange("ours", "theirs"), exchange("theirs", "ours"));
    }
}

#[test]
fn calls_the_systems_lapack() {
    let text = "
real(8) :: a(2, 2) = reshape([2, 1, 1, 2], [2, 2]), w(2), work(9)
complex(8) :: z(2) = [(1, 2), (3, 4)]
complex(8), external :: zdotc
call dsyev('N', 'Upper', 2, a, 2, w, work, 9, info)
print '(i0, 4f5.1)', info, w, zdotc(2, z, 1, z, 1)
end
";
    assert_eq!(Folder::with(&[("p.f90", text)]).run("oxfort run p.f90 -llapack -lblas"), "0  1.0  3.0 30.0  0.0\n");
}

#[test]
fn objects_call_each_other() {
    let library = "
character(*) function label(prefix, n, z)
  character(*) prefix
  complex, value :: z
  optional n
  common /shared/ count
  count = count + aimag(z)
  label = prefix
  if (present(n)) label = repeat(prefix, n)
end
subroutine choose(k, *, *)
  return k
end
";
    let main = "
interface
  character(6) function label(prefix, n, z)
    character(*) prefix
    complex, value :: z
    optional n
  end
end interface
common /shared/ count
count = 1
if (label('ab', 2, (0.0, 2.0)) /= 'abab') stop 1
if (label('c', z=(0.0, 4.0)) /= 'c') stop 2
if (count /= 7) stop 4
call choose(2, *10, *20)
10 stop 3
20 end
";
    let folder = Folder::with(&[("library.f90", library), ("main.f90", main)]);
    folder.run("gfortran -w -c library.f90; oxfort -O2 main.f90 library.o -lgfortran; ./a.out");
    folder.run("gfortran -w -c main.f90; oxfort -O2 main.o library.f90 -lgfortran; ./a.out");
}
