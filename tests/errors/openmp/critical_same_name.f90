! flags: -fopenmp
! A critical region inside one of the same name deadlocks.
subroutine twice(n)
  integer :: n
  !$omp critical (gate) ! expect-error
  n = n + 1
  !$omp critical (gate) ! expect-error
  n = n + 1
  !$omp end critical (gate)
  !$omp end critical (gate)
end subroutine
