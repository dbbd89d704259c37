program ieee_environment
  use, intrinsic :: ieee_arithmetic
  implicit none
  real, volatile :: zero = 0, three = 3, up, down
  type(ieee_status_type) :: saved
  type(ieee_round_type) :: mode
  logical :: flags(3)

  call ieee_get_status(saved)
  up = three/zero
  call ieee_get_flag(ieee_usual, flags)
  if (any(flags .neqv. [.false., .true., .false.])) error stop 1
  call ieee_set_rounding_mode(ieee_up)
  up = 1/three
  call ieee_set_rounding_mode(ieee_down)
  down = 1/three
  if (up <= down) error stop 2

  call ieee_set_status(saved)
  call ieee_get_flag(ieee_usual, flags)
  call ieee_get_rounding_mode(mode)
  if (any(flags) .or. mode /= ieee_nearest) error stop 3
end program
