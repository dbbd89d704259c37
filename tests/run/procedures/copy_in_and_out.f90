program copy_in_and_out
  implicit none
  type pair
    integer :: key
    real :: weight
  end type
  type(pair) :: pairs(3)
  integer :: a(4, 3), i
  integer, external :: doubled_sum
  a = reshape([(i, i = 1, 12)], shape(a))
  call through(a(2, :))
  if (any(a(2, :) /= [4, 12, 20]) .or. a(3, 1) /= 3) error stop 1
  pairs = [(pair(i, 0.5), i = 1, 3)]
  call through(pairs%key)
  if (any(pairs%key /= [2, 4, 6]) .or. any(pairs%weight /= 0.5)) error stop 2
  ! The copy goes back before the result is stored.
  a(1, 1) = doubled_sum(a(1, :), 3)
  if (any(a(1, :) /= [30, 10, 18])) error stop 3
contains
  subroutine through(v)
    integer :: v(:), ignored
    ignored = doubled_sum(v, size(v))
  end subroutine
end program

integer function doubled_sum(v, n)
  integer :: v(n)
  v = 2*v
  doubled_sum = sum(v)
end function
