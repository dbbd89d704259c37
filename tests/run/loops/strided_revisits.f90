! flags: -O3 -ffp-contract=off
! The outer loop becomes a vector loop with a stride of two, in which each iteration comes back to what it stored.
program strided_revisits
  implicit none
  integer, parameter :: m = 41
  real(8) :: a(m+2, m+2), b(m+2, m+2), c(m+2, m+2), expected(m+2, m+2), x(m+2)
  call random_number(a)
  call random_number(b)
  call random_number(c)
  call random_number(x)
  expected = c
  call as_written(a, b, expected, x, m)
  call reordered(a, b, c, x, m)
  if (any(c /= expected)) error stop 1
contains
  subroutine as_written(a, b, c, x, m)
    integer :: m, i, j, k
    real(8), volatile :: a(m+2, *), b(m+2, *), c(m+2, *), x(*)
    include 'parts/strided_nest.inc'
  end subroutine
end program

subroutine reordered(a, b, c, x, m)
  real(8) :: a(m+2, *), b(m+2, *), c(m+2, *), x(*)
  include 'parts/strided_nest.inc'
end subroutine
