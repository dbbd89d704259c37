! Enumeration types, TYPEOF, vectors of bounds and subscripts, and conditional expressions.
program fortran_2023
  implicit none
  enumeration type :: colour
    enumerator :: red, green, blue
  end enumeration type
  type(colour) :: c
  integer :: a([2, 0]:[3, 2]), place(2)
  typeof(a) :: total
  c = next(red)
  if (c /= green .or. c >= huge(c) .or. int(colour(3)) /= 3) error stop 1
  select case (c)
  case (green:)
  case default
    error stop 2
  end select
  if (any(lbound(a) /= [2, 0]) .or. any(shape(a) /= [2, 3])) error stop 3
  a = 1
  place = [3, 1]
  a(@place) = 5
  total = (a(3, 1) > 1 ? sum(a(@[3, 0]:[3, 2])) : -1)
  if (total /= 7) error stop 4
end program
