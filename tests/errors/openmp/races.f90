! flags: -fopenmp -Werror=openmp-race
! with: parts/counter.f90
! One case of each finding.
subroutine races(a, b, n)
  use counter
  integer :: n, i, first, own
  real :: a(n), b(n), scratch, total
  !$omp parallel do
  do i = 1, n
    scratch = a(i) ! expect-error
    b(i) = scratch
  end do
  !$omp parallel do
  do i = 1, n
    total = total + a(i) ! expect-error
  end do
  !$omp parallel do
  do i = 3, n
    a(i) = a(i - 2) ! expect-error
  end do
  own = 0
  !$omp parallel do private(own)
  do i = 1, n
    b(i) = own ! expect-error
  end do
  !$omp parallel
  call bump ! expect-error
  !$omp end parallel
  !$omp parallel
  call remember
  !$omp end parallel
  !$omp parallel private(own)
  !$omp masked
  first = 1
  !$omp end masked
  own = first ! expect-error
  !$omp end parallel
  !$omp task shared(first)
  first = 2
  !$omp end task
  own = first ! expect-error
  !$omp taskwait
end subroutine

subroutine remember
  integer :: visits = 0
  visits = visits + 1 ! expect-error
end subroutine
