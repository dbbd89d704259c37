! flags: -fcoarray=single
! Length parameters and cobounds keep the values that they had on entry, wherever they are needed later.
module specified_on_entry_types
  implicit none
  type :: vector(n)
    integer, len :: n
    integer :: items(n)
  end type
  type :: holder(m)
    integer, len :: m
    type(vector(2 * m)), allocatable :: inner
  end type
contains
  subroutine late(n, coarray)
    integer, intent(inout) :: n
    real :: coarray[n, *]
    type(vector(n)), allocatable :: first, second
    type(holder(n)) :: outer
    n = 99
    allocate (first, outer%inner)
    if (first%n /= 3 .or. size(first%items) /= 3) error stop 1
    if (size(outer%inner%items) /= 6) error stop 2
    if (ucobound(coarray, 1) /= 3) error stop 3
    call inside()
  contains
    subroutine inside()
      allocate (second)
      if (size(second%items) /= 3) error stop 4
      if (ucobound(coarray, 1) /= 3) error stop 5
    end subroutine
  end subroutine
end module

program specified_on_entry
  use specified_on_entry_types
  implicit none
  real :: coarray[*]
  integer :: n = 3
  call late(n, coarray)
end program
