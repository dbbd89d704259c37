! A generic comes before the structure constructor of its name, also when it takes a target for a pointer, or a bare
! external. One that lacks a pointer or an allocatable argument gives way, to a constructor or to an intrinsic.
module handles
  implicit none
  type handle
    integer :: value = 0
  end type
  interface handle
    module procedure from_pointer, from_procedure
  end interface
  interface sum
    module procedure sum_allocated
  end interface
contains
  type(handle) function from_procedure(maker)
    external :: maker
    call maker(from_procedure%value)
  end function

  integer function sum_allocated(values)
    integer, allocatable, intent(in) :: values(:)
    sum_allocated = -size(values)
  end function

  type(handle) function from_pointer(source)
    integer, pointer, intent(in) :: source
    from_pointer%value = source + 100
  end function
end module

program generic_or_constructor
  use handles
  implicit none
  integer, target :: one = 1
  type(handle) :: made
  integer, allocatable :: values(:)
  external :: make_seven
  made = handle(one)
  if (made%value /= 101) error stop 1
  made = handle(2)
  if (made%value /= 2) error stop 2
  made = handle(make_seven)
  if (made%value /= 7) error stop 3
  values = [3, 4]
  if (sum(values) /= -2 .or. sum([3, 4]) /= 7) error stop 4
end program

subroutine make_seven(value)
  integer :: value
  value = 7
end subroutine
