program quiet_comparisons
  use ieee_arithmetic
  implicit none
  real(16), volatile :: nan, one = 1, zero = 0
  real, volatile :: short_nan
  logical :: raised
  nan = ieee_value(nan, ieee_quiet_nan)
  short_nan = ieee_value(short_nan, ieee_quiet_nan)
  if (ieee_quiet_le(nan, one) .or. ieee_quiet_gt(one, nan) .or. ieee_quiet_lt(short_nan, 1.0)) error stop 1
  if (ieee_quiet_eq(nan, nan) .or. .not. ieee_quiet_ne(nan, nan)) error stop 2
  if (.not. (ieee_quiet_lt(-one, zero) .and. ieee_quiet_ge(-zero, zero) .and. ieee_quiet_gt(-one, -2 * one))) error stop 3
  call ieee_get_flag(ieee_invalid, raised)
  if (raised) error stop 4
  if (ieee_quiet_le(ieee_value(nan, ieee_signaling_nan), one)) error stop 5
  call ieee_get_flag(ieee_invalid, raised)
  if (.not. raised) error stop 6
  call ieee_set_flag(ieee_invalid, .false.)
end program
