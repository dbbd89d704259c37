! MODULO by a constant agrees with MODULO by a variable, for dividends of both signs.
program constant_modulo
  implicit none
  integer, volatile :: p(5) = [1, 7, 8, -8, huge(1)]
  integer :: i
  if (modulo(p(4) - 1, 8) /= 7 .or. modulo(p(4) - 1, 7) /= 5) error stop 1
  do i = -40, 40
    if (any([modulo(i, 1), modulo(i, 7), modulo(i, 8), modulo(i, -8), modulo(i, huge(1))] /= modulo(i, p))) error stop 2
    if (modulo(int(i, 1), 64_1) /= modulo(i, 8*p(3))) error stop 3
  end do
end program
