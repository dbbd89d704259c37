! flags: -fopenmp
! env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
! A main program that starts with a directive, and a task that writes to a dummy after its procedure has returned.
!$omp parallel
!$omp single
call check
!$omp end single
!$omp end parallel
end

subroutine check
  integer :: value, i
  do i = 1, 100
    value = 0
    call set_later(value, i)
    !$omp taskwait
    if (value /= i) error stop 1
  end do
end subroutine

subroutine set_later(value, new)
  integer :: value, new
  !$omp task shared(value)
  value = new
  !$omp end task
end subroutine
