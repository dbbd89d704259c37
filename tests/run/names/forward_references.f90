! A declaration may depend on procedures and types that come later.
module forward
  implicit none
  type node
    type(payload), pointer :: item => null()
  end type
  type payload
    type(node) :: owner
    integer :: weight = 4
  end type
  integer, parameter :: primes(0:*) = [2, 3, 5, 7]
  real, parameter :: largest = huge(largest)
contains
  function padded(s) result(r)
    character(*), intent(in) :: s
    character(width(s)) :: r
    r = s
  end function
  pure integer function width(s)
    character(*), intent(in) :: s
    width = len(s) + primes(1)
  end function
  subroutine sizes(b, a, n)
    integer :: n
    integer :: a(n), b(size(a) + 1)
    b = size(b)
  end subroutine
end module

program forward_references
  use forward
  implicit none
  type(payload), target :: p
  integer :: a(2), b(3)
  p%owner%item => p
  if (p%owner%item%weight /= 4) error stop 1
  if (len(padded('ab')) /= 5) error stop 2
  if (lbound(primes, 1) /= 0 .or. ubound(primes, 1) /= 3) error stop 3
  if (largest /= huge(1.0)) error stop 4
  call sizes(b, a, 2)
  if (any(b /= 3)) error stop 5
  associate (extents => shape(a))
    if (size(reshape(b, extents)) /= 2) error stop 6
  end associate
end program
