! A submodule sees its ancestors' private names, and implements their separate procedures.
module counter
  implicit none
  private
  public :: bump, current
  integer :: total = 10
  interface
    module subroutine bump(by)
      integer, intent(in) :: by(:)
    end subroutine
    integer module function current()
    end function
  end interface
end module

submodule (counter) middle
  integer, parameter :: scale = 2
contains
  module procedure bump
    total = total + scale * sum(by)
  end procedure
end submodule

submodule (counter:middle) leaf
contains
  integer module function current()
    current = total + scale
  end function
end submodule

program submodules
  use counter
  call bump([1, 2])
  if (current() /= 18) error stop 1
end program
