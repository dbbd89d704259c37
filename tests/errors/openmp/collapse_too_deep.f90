! flags: -fopenmp
! collapse(3) needs three nested loops.
subroutine fill(a)
  real :: a(8, 8)
  integer :: i, j
  !$omp parallel do collapse(3) ! expect-error
  do j = 1, 8
    do i = 1, 8
      a(i, j) = 0
    end do
  end do
end subroutine
