! Types with equal tables stay distinct, and a pointer to a TARGET dummy goes on working.
program identity
  implicit none
  type base
    integer :: n(2)
  end type
  type, extends(base) :: left
  end type
  type, extends(base) :: right
  end type
  class(base), allocatable :: a, b
  type(base) :: plain
  integer, pointer :: second
  allocate(left :: a)
  allocate(right :: b)
  if (same_type_as(a, b)) error stop 1
  plain%n = 0
  second => last_of(plain)
  second = 5
  if (plain%n(2) /= 5) error stop 2
contains
  function last_of(it)
    class(base), target :: it
    integer, pointer :: last_of
    last_of => it%n(2)
  end function
end program
