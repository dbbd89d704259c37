! Every value of the widest kinds survives list-directed output and input.
program extended_kinds
  implicit none
  integer, parameter :: quad = selected_real_kind(33), long = selected_real_kind(18)
  character(200) :: text
  integer(16) :: whole
  real(quad) :: third
  real(long) :: least

  write (text, *) -huge(whole), 1/3.0_quad, tiny(least)
  read (text, *) whole, third, least
  if (whole /= -huge(whole) .or. third /= 1/3.0_quad .or. least /= tiny(least)) error stop 1
  write (text, '(i0,1x,f0.30)') 2_16**100, 2/3.0_quad
  if (text /= '1267650600228229401496703205376 .666666666666666666666666666667') error stop 2
end program
