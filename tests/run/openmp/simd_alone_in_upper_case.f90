! flags: -fopenmp-simd
! Without -fopenmp, the directives that are kept are kept in any case.
program simd_alone_in_upper_case
  implicit none
  integer :: i, total
  !$OMP DECLARE REDUCTION (plus: integer: omp_out = omp_out + omp_in)
  total = 0
  !$omp simd reduction(plus: total)
  do i = 1, 10
    total = total + i
  end do
  if (total /= 55) error stop 1
end program
