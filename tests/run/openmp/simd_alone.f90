! flags: -fopenmp-simd
! remark: independent line 11
! Only the simd directives count, and no runtime is linked.
program simd_alone
  implicit none
  integer :: i, where(100), marks(100), total, running
  where = [(101 - i, i = 1, 100)]
  marks = 0; total = 0; running = 0
  !$ error stop 1
  !$omp parallel num_threads(2)
  !$omp simd reduction(+:total) &
  !$omp& aligned(marks:4)
  do i = 1, 100
    marks(where(i)) = marks(where(i)) + i
    total = total + i
  end do
  !$omp end simd
  !$omp end parallel
  if (any(marks /= where) .or. total /= 5050) error stop 2
  !$omp simd reduction(inscan, +:running)
  do i = 1, 100
    running = running + i
    !$omp scan inclusive(running)
    marks(i) = running
  end do
  !$omp end simd
  if (marks(4) /= 10 .or. running /= 5050) error stop 3
end program
