! flags: -fopenmp -Werror=openmp-race
! env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
! Each of these looks like a race, and must get no warning.
program race_free
  implicit none
  integer :: a(40), b(40), i, half, found, total, x, y
  a = 1
  half = 20
  total = 0
  !$omp parallel do
  do i = 1, 39, 2
    a(i + 1) = a(i) + 1
  end do
  !$omp parallel do
  do i = 1, half
    a(i + 20) = a(i)
  end do
  !$omp simd safelen(4)
  do i = 5, 40
    a(i) = a(i - 4)
  end do
  !$omp parallel
  !$omp do
  do i = 1, 40
    b(i) = a(i)
    if (i == 7) found = i
  end do
  !$omp end do nowait
  !$omp do
  do i = 1, 40
    !$omp critical
    total = total + b(i)
    !$omp end critical
  end do
  !$omp single
  !$omp task depend(out: x)
  x = 1
  !$omp end task
  !$omp task depend(in: x) depend(out: y)
  y = x + 1
  !$omp end task
  !$omp task depend(in: y)
  x = x + y
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (total /= 60 .or. found /= 7 .or. x /= 3) error stop 1
end program

! No clause would give `never` a value, so this is a matter for -Wuninitialized.
subroutine not_a_race(a)
  real :: a(10), never
  integer :: i
  !$omp parallel do private(never)
  do i = 1, 10
    a(i) = never
  end do
end subroutine
