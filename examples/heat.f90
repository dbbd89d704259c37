! Heat spreads through a square plate from one hot edge.
! Try: oxfort run -O2 --explain examples/heat.f90
program heat
  implicit none
  integer, parameter :: n = 64
  real :: t(n, n)
  integer :: step

  t = 0
  t(:, 1) = 100
  do step = 1, 6000
    t(2:n-1, 2:n-1) = (t(:n-2, 2:n-1) + t(3:, 2:n-1) + t(2:n-1, :n-2) + t(2:n-1, 3:))/4
    if (mod(step, 1500) == 0) print '(a, i4, a, f5.1)', 'after ', step, ' steps the centre is at ', t(n/2, n/2)
  end do
end program heat
