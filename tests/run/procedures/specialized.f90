! flags: -O3
! Copies of a procedure for the functions and constants that it is given share its saved variables.
module solvers
  implicit none
  integer :: calls
contains
  recursive integer function total(f, low, high) result(sum)
    procedure(square) :: f
    integer, intent(in) :: low, high
    if (low == high) then
      sum = f(low)
    else
      sum = total(f, low, (low + high)/2) + total(f, (low + high)/2 + 1, high)
    end if
  end function

  integer function square(x)
    integer, intent(in) :: x
    square = x*x
  end function

  integer function cube(x)
    integer, intent(in) :: x
    cube = x*x*x
  end function

  recursive integer function ways(n) result(count)
    integer, intent(in) :: n
    count = 1
    if (n > 1) count = ways(n - 1) + ways(n - 2)
  end function

  integer function trace(n, a, shift)
    integer, intent(in) :: n, a(n, n)
    integer(8), intent(in), optional :: shift
    integer, save :: seen = 0
    integer :: i
    seen = seen + 1
    calls = seen
    trace = 0
    do i = 1, n
      trace = trace + a(i, i)
      if (present(shift)) trace = trace + int(shift)
    end do
  end function
end module

program specialized
  use solvers
  implicit none
  integer :: a(49), i, found(7)
  a = [(i, i = 1, 49)]
  if (total(square, 1, 10) /= 385) error stop 1
  if (total(cube, 1, 10) /= 3025) error stop 2
  if (ways(20) /= 10946) error stop 3
  found(1) = trace(0, a)
  found(2) = trace(2, a)
  found(3) = trace(2, a, -3_8)
  found(4) = trace(3, a)
  found(5) = trace(4, a)
  found(6) = trace(5, a)
  found(7) = trace(7, a, 1_8)
  if (any(found /= [0, 5, -1, 15, 34, 65, 182]) .or. calls /= 7) error stop 4
end program
