! flags: -funsigned
! Each operation is checked on variables and on constants, which are folded.
program unsigned_integers
  implicit none
  unsigned(1), volatile :: a, b
  unsigned(16), volatile :: big, half
  unsigned(8), volatile :: wide(3)
  real(8), volatile :: x
  character(40) :: text
  a = 200u
  b = 100u
  if (a + b /= 44u .or. 200u_1 + 100u_1 /= 44u) error stop 1
  if (b - a /= 156u .or. -b /= 156u .or. a * a /= 64u .or. 3u_1**6u_1 /= 217u) error stop 2
  if (a / b /= 2u .or. mod(a, 7u_1) /= 4u .or. mod(200u_1, 7u_1) /= 4u) error stop 3
  if (a < b .or. 200u_1 < 100u_1 .or. max(a, b) /= 200u) error stop 4
  if (3u_1**a /= 3u_1**200u_1) error stop 13
  if (int(a) /= 200 .or. real(a) /= 200 .or. uint(-1, 2) /= 65535u) error stop 5
  big = huge(big)
  half = shiftl(1u_16, 127)
  if (big / half /= 1u .or. big / 3u * 3u /= big .or. mod(big, half) /= half - 1u) error stop 6
  x = 2.0_8**127 + 2.0_8**100
  if (real(uint(x, 16), 8) /= x .or. uint(2.0_8**127, 16) /= half) error stop 7
  wide = [1u_8, huge(wide), 5u_8]
  if (maxloc(wide, 1) /= 2 .or. minval(wide) /= 1u .or. sum(wide) /= 5u) error stop 8
  if (.not. out_of_range(a, 0_1) .or. out_of_range(b, 0_1) .or. .not. out_of_range(-x, a)) error stop 9
  write (text, '(i0)') wide(2)
  if (text /= '18446744073709551615') error stop 10
  read (text, *) big
  if (big /= wide(2)) error stop 11
  select case (a)
  case (128u_1:)
  case default
    error stop 12
  end select
end program
