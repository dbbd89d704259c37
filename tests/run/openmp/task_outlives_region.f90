! flags: -fopenmp
! env: OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
! Tasks that run at a region's closing barrier still see the variables that the region shares.
program task_outlives_region
  implicit none
  integer :: results(100)
  call fill(7, results)
  if (any(results /= 7)) error stop 1
  call fill_in_callee(8, results)
  if (any(results /= 8)) error stop 2
contains
  subroutine fill_in_callee(value, results)
    integer, intent(in) :: value
    integer, intent(out) :: results(100)
    !$omp parallel
    !$omp masked
    call spawn(value, results)
    !$omp end masked
    !$omp end parallel
  end subroutine

  subroutine spawn(value, results)
    integer, intent(in) :: value
    integer, intent(out) :: results(100)
    integer :: i
    do i = 1, 100
      !$omp task shared(value, results)
      call linger()
      results(i) = value
      !$omp end task
    end do
  end subroutine

  subroutine fill(value, results)
    integer, intent(in) :: value
    integer, intent(out) :: results(100)
    integer :: i
    !$omp parallel
    !$omp masked
    do i = 1, 50
      !$omp task
      call linger()
      results(i) = value
      !$omp end task
    end do
    !$omp taskloop nogroup grainsize(1)
    do i = 51, 100
      call linger()
      results(i) = value
    end do
    !$omp end masked
    !$omp end parallel
  end subroutine

  subroutine linger()
    integer(8) :: start, now, rate
    call system_clock(start, rate)
    do
      call system_clock(now)
      if (now - start > rate / 5000) exit
    end do
  end subroutine
end program
