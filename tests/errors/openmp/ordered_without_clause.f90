! flags: -fopenmp
! An ordered block needs the ordered clause on its loop.
subroutine list()
  integer :: i
  !$omp parallel do ! expect-error
  do i = 1, 10
    !$omp ordered ! expect-error
    print *, i
    !$omp end ordered
  end do
end subroutine
