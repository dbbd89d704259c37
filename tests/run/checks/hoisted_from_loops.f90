! flags: -fcheck=bounds,pointer
! remark: versioned line 11
! A guard that is too wary must fall back on the checked loop, and must not read what the loop would not.
program hoisted_from_loops
  implicit none
  real, allocatable :: a(:, :)
  integer :: i, j, n
  n = 6 + command_argument_count()
  allocate(a(0:n, n))
  a = 0
  do j = 1, n
    do i = 0, n
      a(i, j) = i + j
    end do
  end do
  do i = 0, n
    if (i > 0) a(i - 1, 1) = a(i, 2)
  end do
  do i = 0, huge(i) - 1
    if (a(i, 3) > 5) exit
  end do
  if (i /= 3 .or. a(0, 1) /= 3) error stop 1
  call visit(a(:, 2))
  if (a(n, 2) /= -1) error stop 2
contains
  subroutine visit(v, extra)
    real :: v(:)
    real, allocatable, optional :: extra(:)
    real, pointer :: nowhere(:) => null()
    integer :: k
    do k = 1, size(v)
      if (present(extra)) v(k) = extra(k)
      if (associated(nowhere)) v(k) = nowhere(k)
      v(k) = -1
    end do
    do k = 1, -n
      v(k + 100) = nowhere(k)
    end do
  end subroutine
end program
