program loop_limits
  implicit none
  integer(1) :: small
  integer(8) :: big, count
  integer :: i, n
  n = 0
  do small = -100_1, 100_1
    n = n + 1
  end do
  if (n /= 201) error stop 1
  count = 0
  do big = 0, huge(big)
    count = count + 1
    if (count == 5) exit
  end do
  if (big /= 4) error stop 2
  count = 0
  do big = -huge(big), huge(big) - 5, huge(big)
    count = count + 1
  end do
  if (count /= 2) error stop 3
  n = 3
  do i = n, 1, -1
    n = n + 1
  end do
  if (n /= 6 .or. i /= 0) error stop 4
  do i = 5, 4
    error stop 5
  end do
  if (i /= 5) error stop 6
end program
