! flags: -fno-range-check
program large_literals
  implicit none
  integer(8), parameter :: wide = 5000000000
  integer(8) :: assigned
  integer :: narrow
  integer, volatile :: five = 5
  assigned = 2147483648
  narrow = 4294967295
  if (wide /= 5000000000_8 .or. assigned /= 2_8**31) error stop 1
  if (narrow /= -1 .or. iand(five, 4294967295) /= 5) error stop 2
end program
