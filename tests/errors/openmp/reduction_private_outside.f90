! flags: -fopenmp
! A worksharing reduction needs a variable that is shared in the enclosing parallel region.
subroutine add_up()
  integer :: i, total
  !$omp parallel private(total) ! expect-error
  total = 0
  !$omp do reduction(+:total) ! expect-error
  do i = 1, 10
    total = total + i
  end do
  !$omp end parallel
end subroutine
