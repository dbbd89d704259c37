! A function in a designator runs once, and a VALUE dummy is copied before anything changes its actual argument.
module evaluated_once_types
  implicit none
  type :: bag
    integer, allocatable :: items(:)
  end type
  type :: box
    integer :: item
  end type
  interface assignment(=)
    module procedure put
  end interface
  integer :: calls = 0
contains
  integer function one()
    calls = calls + 1
    one = 1
  end function

  elemental subroutine put(to, item)
    type(box), intent(out) :: to
    integer, intent(in) :: item
    to%item = item
  end subroutine

  elemental subroutine add(total, item)
    integer, intent(inout) :: total
    integer, intent(in), optional :: item
    if (present(item)) total = total + item
  end subroutine

  subroutine reverse(to, from)
    type(bag), intent(out) :: to
    type(bag), value :: from
    to%items = from%items(size(from%items):1:-1)
  end subroutine
end module

program evaluated_once
  use evaluated_once_types
  implicit none
  type(bag) :: bags(1)
  type(box) :: boxes(3)
  real, allocatable :: reals(:)
  integer :: numbers(2) = 0
  allocate (bags(1)%items(0:1), source=[1, 2])
  reals = bags(one())%items
  if (calls /= 1 .or. lbound(reals, 1) /= 0) error stop 1
  boxes(one():) = 3
  if (calls /= 2 .or. any(boxes%item /= 3)) error stop 2
  numbers = max(numbers, 0, bags(one())%items)
  if (calls /= 3 .or. any(numbers /= [1, 2])) error stop 3
  call add(numbers, bags(one())%items)
  if (calls /= 4 .or. any(numbers /= [2, 4])) error stop 4
  bags(1) = bag([1, 2])
  call reverse(bags(1), bags(1))
  if (any(bags(1)%items /= [2, 1])) error stop 5
end program
