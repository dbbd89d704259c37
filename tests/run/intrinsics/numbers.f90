! The operands are volatile, so that nothing is folded.
program numbers
  implicit none
  integer, volatile :: i = -7, j = 3
  real, volatile :: x = -2.5, y = 0.75
  real(selected_real_kind(18)), volatile :: long = 6
  real(16), volatile :: quad = 2
  complex(8), volatile :: z = (3, 4), vast = (1d300, 1d300)
  if (mod(i, j) /= -1 .or. modulo(i, j) /= 2 .or. modulo(j, i) /= -4) error stop 1
  if (mod(x, y) /= -0.25 .or. modulo(x, y) /= 0.5) error stop 2
  if (nint(x) /= -3 .or. floor(x) /= -3 .or. ceiling(x) /= -2 .or. aint(x) /= -2 .or. anint(x) /= -3) error stop 3
  if (sign(j, i) /= -3 .or. sign(x, y) /= 2.5 .or. dim(j, i) /= 10 .or. dim(x, y) /= 0) error stop 4
  if (max(i, j, 1) /= 3 .or. min(x, y) /= x) error stop 5
  if (j**j /= 27 .or. j**i /= 0 .or. (j - 4)**i /= -1 .or. x**(-2) /= 1/6.25 .or. z**j /= (-117, 44)) error stop 6
  if (abs(z) /= 5 .or. conjg(z) /= (3, -4) .or. vast/vast /= 1 .or. z/2 /= (1.5, 2)) error stop 7
  if (exponent(x) /= 2 .or. fraction(x) /= -0.625 .or. scale(y, j) /= 6 .or. set_exponent(y, j) /= 6) error stop 8
  if (spacing(y) /= epsilon(y)/2 .or. nearest(y, x) /= y - spacing(y) .or. rrspacing(y) /= 0.75*2**24) error stop 9
  if (exponent(long) /= 3 .or. abs(sqrt(quad)**2 - 2) > 1e-32_16) error stop 10
  if (sind(40*y) /= 0.5 .or. cosd(120*y) /= 0 .or. tand(60*y) /= 1) error stop 11
  if (ishft(i, -28) /= 15 .or. ishft(j, j*11 - 1) /= 0 .or. ishftc(j, -1, 4) /= 9 .or. ibits(i, 1, j) /= 4) error stop 12
  if (shifta(i, j) /= -1 .or. leadz(j) /= 30 .or. popcnt(i) /= 30 .or. maskl(j, 1) /= -32 .or. .not. bgt(i, j)) error stop 13
  if (dshiftl(j, i, 4) /= 63 .or. merge_bits(i, j, 6) /= 1 .or. ibclr(ibset(j, 4), 0) /= 18) error stop 14
end program
