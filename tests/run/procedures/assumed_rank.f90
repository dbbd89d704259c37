program assumed_rank
  implicit none
  integer :: a(2:4, 2), i
  integer, allocatable :: b(:), s
  a = reshape([(i, i = 1, 6)], [3, 2])
  if (total(7) /= 7 .or. total(a(2, :)) /= 5 .or. total(a) /= 2321) error stop 1
  call make(b)
  call make(s)
  if (lbound(b, 1) /= -1 .or. any(b /= 3) .or. s /= 9) error stop 2
contains
  integer function total(x)
    integer, contiguous :: x(..)
    select rank (x)
    rank (0); total = x
    rank (1); total = sum(x)
    rank default; total = 1000*rank(x) + 100*size(x, 1) + 3*size(x) + sum(lbound(x)) + 1
    end select
  end function
  subroutine make(x)
    integer, allocatable, intent(out) :: x(..)
    select rank (x)
    rank (0); x = 9
    rank (1); allocate(x(-1:1), source=3)
    end select
  end subroutine
end program
