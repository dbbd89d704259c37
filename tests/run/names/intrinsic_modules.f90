! Procedures of the intrinsic modules that have a meaning of their own, and STAT= in an image selector.
program intrinsic_modules
  use iso_c_binding
  use ieee_arithmetic
  implicit none
  character(kind=c_char), target :: letters(5) = ['a', 'b', 'c', c_null_char, 'e']
  character(:, c_char), pointer :: text
  real, volatile :: nan
  integer :: everywhere[*] = 4, status
  logical :: raised, holds
  call c_f_strpointer(letters, text)
  if (len(text) /= 3 .or. text /= 'abc') error stop 1
  call c_f_strpointer(c_loc(letters), text, 2)
  if (len(text) /= 2 .or. text /= 'ab') error stop 2
  nan = ieee_value(1.0, ieee_quiet_nan)
  call ieee_set_flag(ieee_invalid, .false.)
  holds = ieee_signaling_eq(nan, 1.0)
  call ieee_get_flag(ieee_invalid, raised)
  if (holds .or. .not. raised) error stop 3
  status = -1
  if (everywhere[1, stat=status] /= 4) error stop 4
  if (status /= 0) error stop 5
end program
