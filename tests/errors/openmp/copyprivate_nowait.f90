! flags: -fopenmp
! copyprivate relies on the barrier that nowait removes.
subroutine broadcast()
  integer :: x
  !$omp parallel private(x)
  !$omp single
  x = 1
  !$omp end single copyprivate(x) nowait ! expect-error
  !$omp end parallel
end subroutine
