! Conditional arguments of functions that are elemental, or that return pointers.
program conditional_arguments
  implicit none
  integer, target :: a(3) = [1, 2, 3], b(3) = [4, 5, 6]
  character(2), target :: first = 'ab', second = 'cd'
  integer, pointer :: numbers(:)
  character(2), pointer :: text
  logical :: is_first = .false.
  if (any(twice((is_first ? a : b)) /= [8, 10, 12])) error stop 1
  if (any(1 + twice((.not. is_first ? a : b)) /= [3, 5, 7])) error stop 2
  numbers => same((is_first ? a : b))
  if (.not. associated(numbers, b)) error stop 3
  text => same_text((is_first ? first : second))
  if (.not. associated(text, second)) error stop 4
contains
  elemental integer function twice(x)
    integer, intent(in) :: x
    twice = 2 * x
  end function

  function same(x)
    integer, target, intent(in) :: x(:)
    integer, pointer :: same(:)
    same => x
  end function

  function same_text(x)
    character(2), target, intent(in) :: x
    character(2), pointer :: same_text
    same_text => x
  end function
end program
