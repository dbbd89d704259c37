! Groups, reversion, colons, tabs and the input of fields.
program format_control
  implicit none
  character(12) :: lines(3), text
  character(2) :: pieces(3) = ['(i', '4.', '3)']
  integer :: i, j, status
  real :: x, y
  logical :: flag

  write (lines, '("a",i1,2(1x,i1))') (i, i=1, 6)
  if (any(lines /= [character(12) :: 'a1 2 3', ' 4 5', ' 6'])) error stop 1
  if (i /= 7) error stop 2
  write (text, '(*(i0,:,","))') 10, -2, 3
  if (text /= '10,-2,3') error stop 3
  write (text, '(t5,a,tl6,a,tr4,a)') 'cd', 'a', 'e'
  if (text /= 'a   ce') error stop 4
  write (text, pieces) 7
  if (text /= ' 007') error stop 5
  write (text, '(z4.4,b4,o4)') 255, 5, 8
  if (text /= '00FF 101  10') error stop 6

  text = '1 2 1234 .t'
  read (text, '(bz,i4,f4.2,l4)') i, x, flag
  if (i /= 1020 .or. x /= 12.34 .or. .not. flag) error stop 7
  text = '1.5+2   25'
  read (text, '(1p,f6.0,f4.0,i8)') x, y, j
  if (x /= 150 .or. y /= 2.5 .or. j /= 0) error stop 8
  read (text, '(i4)', iostat=status) i
  if (status /= 5010) error stop 9
  write (text, '(i4)', iostat=status) x
  if (status /= 5006) error stop 10
  write (text, '(i13)', iostat=status) i
  if (status /= -2) error stop 11
end program
