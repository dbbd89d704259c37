! flags: -fopenmp
! teams is outermost on the host, or sits directly in target.
subroutine league()
  !$omp parallel ! expect-error
  !$omp teams ! expect-error
  call work()
  !$omp end teams
  !$omp end parallel
end subroutine
