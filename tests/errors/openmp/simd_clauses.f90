! flags: -fopenmp
subroutine simd_clauses(a, x, n)
  integer :: n, i
  real :: a(n), x
  !$omp declare simd(other) ! expect-error
  !$omp declare simd uniform(n) linear(n) ! expect-error
  !$omp declare simd simdlen(0) ! expect-error
  !$omp simd aligned(x:32) ! expect-error
  do i = 1, n
    a(i) = x
  end do
end subroutine
