! A named constant gives its bounds to an allocatable of another type, but not to the result of REAL.
program bounds_of_converted_constant
  implicit none
  integer, parameter :: whole(0:2) = [1, 2, 3]
  real, parameter :: copied(3) = whole
  type :: bag
    real, allocatable :: items(:)
  end type
  real, allocatable :: reals(:)
  type(bag) :: made
  reals = whole
  made = bag(whole)
  if (lbound(reals, 1) /= 0 .or. reals(2) /= 3) error stop 1
  if (lbound(made%items, 1) /= 0) error stop 2
  if (lbound(real(whole), 1) /= 1 .or. lbound(whole + 0.0, 1) /= 1) error stop 3
  if (lbound(copied, 1) /= 1 .or. copied(1) /= 1) error stop 4
end program
