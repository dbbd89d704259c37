! flags: -fcheck=undefined
! Valid uses of storage that has no value, and values that look like it. The C file is built without the check.
module nothing_undefined_parts
  use iso_c_binding
  implicit none
  type record
    integer :: set, unset
    character(3) :: name
  end type
  integer(c_int8_t), target :: shared(40)
  interface
    subroutine fill(bytes, count, value) bind(c)
      import
      type(*) :: bytes(*)
      integer(c_int), value :: count, value
    end subroutine
    subroutine count_up(address, count) bind(c)
      import
      type(c_ptr), value :: address
      integer(c_int), value :: count
    end subroutine
  end interface
contains
  subroutine set_first(a)
    real :: a(*)
    a(1) = 1
  end subroutine
  elemental integer function first(a, ignored)
    integer, intent(in) :: a, ignored
    first = a
  end function
end module

program nothing_undefined
  use nothing_undefined_parts
  implicit none
  integer, parameter :: pattern = -134744073
  integer :: i, k, never, words(4), from_c(6), listed, named
  integer(1) :: byte, read_byte
  real :: grid(3, 3), masked(4), doubled(4)
  real, allocatable :: model
  character :: letter
  character(30) :: text
  type(record) :: one, other
  logical :: found
  namelist /group/ named

  k = pattern
  words = k
  byte = -9
  letter = achar(247)
  if (k /= pattern .or. any(words /= pattern) .or. byte /= -9 .or. iachar(letter) /= 247) error stop 1

  call fill(from_c(2), 20, 247)
  if (any(from_c(2:) /= pattern)) error stop 2
  call count_up(c_loc(shared), 40)
  if (any(shared /= [(i, i = -20, 19)])) error stop 3

  write (text, *) pattern, -9
  read (text, *) listed, read_byte
  write (text, '(a)') '&group named=7/'
  read (text, group)
  if (listed /= pattern .or. read_byte /= -9 .or. named /= 7) error stop 4

  one%set = 1
  other = one
  call set_first(grid(2, :))
  if (other%set /= 1 .or. grid(2, 1) /= 1) error stop 5

  masked(::2) = 3
  where ([.true., .false., .true., .false.]) doubled = 2 * masked
  found = .false.
  if (found .and. never > 0) error stop 6
  if (merge(never, 2, found) /= 2 .or. any(first([1, 2], never) /= [1, 2]) .or. doubled(3) /= 6) error stop 7
  allocate(model, mold=grid(1, 1))
  inquire (iolength=k) never, grid
  if (size(grid) + storage_size(never) + transfer(1, never) /= 42 .or. k /= 40) error stop 8
end program
