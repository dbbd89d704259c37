! flags: -fopenmp
! EXIT cannot end a loop that a do directive shares out.
subroutine search(a)
  real :: a(100)
  integer :: i
  !$omp parallel do ! expect-error
  do i = 1, 100
    if (a(i) < 0) exit ! expect-error
    a(i) = sqrt(a(i))
  end do
end subroutine
