module buffers
  implicit none
  type buffer(n)
    integer, len :: n
    integer :: cells(n) = 0
  end type
  type(buffer(3)) :: shared
contains
  integer function bump()
    type(buffer(2)), save :: own
    own%cells = own%cells + 1
    shared%cells = shared%cells + own%n
    bump = sum(own%cells)
  end function
end module

program saved_parameters
  use buffers
  implicit none
  type(buffer(3)) :: copy
  integer :: first, second
  first = bump()
  second = bump()
  if (first /= 2 .or. second /= 4) error stop 1
  copy = shared
  shared = buffer(3)([1, 2, 3])
  if (any(copy%cells /= 4) .or. sum(shared%cells) /= 6) error stop 2
end program
