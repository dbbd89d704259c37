! A generic comes before the structure constructor of its name, also when it takes a target for a pointer.
module handles
  implicit none
  type handle
    integer :: value = 0
  end type
  interface handle
    module procedure from_pointer
  end interface
contains
  type(handle) function from_pointer(source)
    integer, pointer, intent(in) :: source
    from_pointer%value = source + 100
  end function
end module

program constructor_takes_target
  use handles
  implicit none
  integer, target :: one = 1
  type(handle) :: made
  made = handle(one)
  if (made%value /= 101) error stop 1
  made = handle(2)
  if (made%value /= 2) error stop 2
end program
