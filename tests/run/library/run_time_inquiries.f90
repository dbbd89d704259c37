! Intrinsics that are usually folded, with arguments that are not constant.
program run_time_inquiries
  implicit none
  integer, volatile :: ten = 10
  real(8), volatile :: x = 30
  character(8) :: text = 'ab,c;;d'
  integer :: position

  if (selected_int_kind(ten) /= 8 .or. selected_int_kind(10*ten) /= -1) error stop 1
  if (selected_real_kind(ten) /= 8 .or. selected_real_kind(10*ten, 1000*ten) /= -3) error stop 2
  if (abs(erfc_scaled(x) - 0.018795888861416751d0) > 1d-16) error stop 3
  if (any(abs(bessel_jn(1, 3, x) - bessel_jn([1, 2, 3], x)) > 1d-14)) error stop 4
  position = 3
  call split(text, ',;', position)
  if (position /= 5) error stop 5
  call split(text, ',;', position, back=.true.)
  if (position /= 3) error stop 6
end program
