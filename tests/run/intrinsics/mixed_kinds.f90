! An argument whose kind is free keeps its value, though the first argument's kind cannot hold it.
program mixed_kinds
  use ieee_arithmetic
  implicit none
  integer :: wide = 200
  integer(8) :: wider = -2_8**40
  integer(16) :: widest = 2_16**70
  integer(1) :: ones = -1
  real :: x = 1
  real(8) :: above = 1 + 1d-12, below = -1d-300
  integer, pointer :: p
  if (sign(1_1, wide) /= 1 .or. sign(1_1, 200) /= 1) error stop 1
  if (sign(1, wider) /= -1 .or. sign(1, -2_8**40) /= -1) error stop 2
  if (sign(x, below) /= -1 .or. sign(1.0, -1d300) /= -1) error stop 3
  if (ieee_next_after(x, above) /= nearest(x, 1.0)) error stop 4
  if (ieee_copy_sign(x, -1d300) /= -1) error stop 5
  if (scale(x, -widest) /= 0) error stop 6
  if (.not. bgt(256, ones) .or. .not. bge(ones, 255) .or. .not. blt(ones, z'100')) error stop 7
  if (.not. bgt(256, -1_1) .or. .not. ble(-1_1, 255_8)) error stop 8
  allocate (p)
  if (associated(p, null(p))) error stop 9
  deallocate (p)
end program
