! flags: -O3
! Loops with no count over arrays of any stride, and tables whose entries are the least of their neighbours.
program searches
  implicit none
  real :: a(40)
  integer :: i
  a = [(real(i), i = 1, 40)]
  if (locate(a, 17.5) /= 17 .or. locate(a(::2), 17.5) /= 9 .or. locate(a(:0), 1.0) /= 0) error stop 1
  if (distance('kitten', 'sitting') /= 3 .or. distance('', 'abc') /= 3 .or. distance('flaw', 'lawn') /= 2) error stop 2
contains
  integer function locate(table, x) result(low)
    real, intent(in) :: table(:), x
    integer :: high
    low = 0
    high = size(table) + 1
    do while (high - low > 1)
      if (x >= table((low + high)/2)) then
        low = (low + high)/2
      else
        high = (low + high)/2
      end if
    end do
  end function

  integer function distance(p, q)
    character(*), intent(in) :: p, q
    integer :: d(0:len(p), 0:len(q)), i, j
    d(:, 0) = [(i, i = 0, len(p))]
    d(0, :) = [(j, j = 0, len(q))]
    do j = 1, len(q)
      do i = 1, len(p)
        d(i, j) = min(d(i - 1, j) + 1, 99, d(i, j - 1) + 1, d(i - 1, j - 1) + merge(0, 1, p(i:i) == q(j:j)))
      end do
    end do
    distance = d(len(p), len(q))
  end function
end program
