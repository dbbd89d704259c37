! flags: -O3 -ftree-parallelize-loops=3
! remark: parallel line 39
! remark: parallel line 48
! remark: parallel line 60
! remark: parallel line 69
! remark: parallel line 76
! remark: parallel line 85
! remark: hindered line 92
! remark: no-parallel line 92
! Loops on threads leave what the serial program would: arrays, last values, reductions and floating-point flags.
module work
  implicit none
contains
  pure integer function steps(start)
    integer, intent(in) :: start
    integer(8) :: value
    value = start
    steps = 0
    do while (value /= 1)
      value = merge(value/2, 3*value + 1, mod(value, 2_8) == 0)
      steps = steps + 1
    end do
  end function
end module

program threads
  use work
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer, parameter :: n = 400
  integer :: i, j, longest, order(n*n), place(n*n)
  integer(8) :: total
  real(8) :: a(n,n), b(n,n), c(n,n), t, energy, least
  real(8), volatile :: check
  logical :: seen, raised

  total = 0; longest = 0; least = 9; seen = .false.
  ! Private scalars, and the last values of those and of the indices.
  do j = 1, n
    do i = 1, n
      t = i + 0.5d0*j
      a(i,j) = t*t
    end do
  end do
  if (i /= n + 1 .or. j /= n + 1 .or. t /= 1.5d0*n .or. a(3,2) /= 16 .or. a(n,n) /= t*t) error stop 1

  ! A pure function, and reductions that no order can change.
  do i = 1, 99999
    j = steps(i)
    total = total + j
    longest = max(longest, j)
    if (1d0/i < least) least = 1d0/i
    if (j == 350) seen = .true.
  end do
  if (total /= 10753712 .or. longest /= 350 .or. least /= 1d0/99999 .or. .not. seen) error stop 2

  ! The terms of a real sum are found on threads, and added in order.
  energy = 0
  check = 0
  do j = 1, n
    t = 0
    do i = 1, j; t = t + 1/a(i,j); end do
    energy = energy + t
  end do
  do j = 1, n; t = 0; do i = 1, j; t = t + 1/a(i,j); end do; check = check + t; end do
  if (energy /= check) error stop 3

  ! Only the promise of DO CONCURRENT tells that these elements differ.
  do i = 1, n*n; order(i) = 1 + mod(7*i, n*n); place(i) = 0; end do
  do concurrent (i = 1:n*n)
    place(order(i)) = place(order(i)) + i
  end do
  do i = 1, n*n; if (place(order(i)) /= i) error stop 4; end do

  call ieee_set_flag(ieee_divide_by_zero, .false.)
  b = 1/(a - a(n,n))
  call ieee_get_flag(ieee_divide_by_zero, raised)
  if (.not. raised .or. ieee_is_finite(b(n,n))) error stop 5

  b = 0
  do i = 1, n; b(i,n + 1 - i) = 2; end do
  c = matmul(a, b)
  if (any(c /= 2*a(:,n:1:-1))) error stop 6
  c = 0
  do i = 1, n
    do j = 1, n
      c(:,j) = c(:,j) + a(:,i)*b(i,j)
    end do
  end do
  if (any(c /= 2*a(:,n:1:-1))) error stop 7

  do i = 2, n*n
    place(i) = place(i - 1) + 1
  end do
  if (place(n*n) /= place(1) + n*n - 1) error stop 8

  ! What DO CONCURRENT reduces does pass between its iterations.
  place = 0; energy = 0
  do concurrent (i = 1:n*n) reduce(+:place)
    place(1 + mod(order(i), 2)) = place(1 + mod(order(i), 2)) + 1
  end do
  do concurrent (i = 1:n*n)
    energy = energy + order(i)
  end do
  if (any(place(:2) /= n*n/2) .or. energy /= 0.5d0*n*n*(n*n + 1)) error stop 9

  ! A jump makes these loops something other than a product.
  a = 1; b = 1; c = 0
  do i = 1, n
    do j = 1, n
      c(:,j) = c(:,j) + a(:,i)*b(i,j)
      if (j >= i) exit
    end do
  end do
  if (c(1,1) /= n .or. c(n,n) /= 1) error stop 10
end program
