! flags: -fopenmp
! A worksharing region cannot be closely nested in another.
subroutine fill(a)
  real :: a(8, 8)
  integer :: i, j
  !$omp parallel do ! expect-error
  do j = 1, 8
    !$omp do ! expect-error
    do i = 1, 8
      a(i, j) = 0
    end do
  end do
end subroutine
