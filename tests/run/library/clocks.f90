program clocks
  implicit none
  character(8) :: date, expected
  integer :: values(8), rate
  integer(8) :: before, after, fine_rate
  real :: seconds

  call system_clock(before, fine_rate)
  call date_and_time(date, values=values)
  write (expected, '(i4,2i2.2)') values(:3)
  if (date /= expected) error stop 1
  call cpu_time(seconds)
  call system_clock(count_rate=rate)
  call system_clock(after)
  if (seconds < 0 .or. after < before .or. rate /= 1000 .or. fine_rate /= 10**9) error stop 2
end program
