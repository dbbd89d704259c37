! flags: -O3
! As in FFTPACK, one array arrives as two dummies, and each loop sees what the loop before it stored.
program shared_dummies
  implicit none
  real :: work(40, 30), source(40, 30), copy(40, 30), rest(40, 30)
  procedure(), pointer :: call_it
  external :: stages
  integer, volatile :: rows = 40, columns = 30
  work = 1; source = 2; copy = 0; rest = 0
  call_it => stages
  call call_it(rows, columns, work, work, source, copy, rest)
  if (any(copy /= 3)) stop 1
  if (any(rest /= 2)) stop 2
  if (any(work /= -2)) stop 3
end program

subroutine stages(m, n, one, same, source, copy, rest)
  implicit none
  integer :: m, n, i, j
  real :: one(m, n), same(m, n), source(m, n), copy(m, n), rest(m, n)
  do j = 1, n
    do i = 1, m
      one(i, j) = one(i, j) + source(i, j)
    end do
  end do
  if (m > 2) then
    do j = 1, n
      do i = 1, m
        copy(i, j) = same(i, j)
      end do
    end do
  end if
  do j = 1, n
    do i = 1, m
      rest(i, j) = source(i, j)
      one(i, j) = -source(i, j)
    end do
  end do
end subroutine
