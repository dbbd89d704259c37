! flags: -std=legacy
! What old programs and their data rely on.
program legacy_connections
  implicit none
  character(10) :: text
  integer :: i, j, status

  ! The first transfer decides the form of a unit that was never opened.
  endfile (71)
  rewind (71)
  write (71) 5
  rewind (71)
  read (71) i
  if (i /= 5) error stop 1
  close (71, status='delete')

  open (72, status='scratch')
  write (72, '(a)') '1,23'//achar(13)//'4'//achar(13)
  write (72, '(i2,$)') 5, 6
  rewind (72)
  read (72, '(2i5)') i, j
  if (i /= 1 .or. j /= 23) error stop 2
  read (72, '(bz,i3)') i
  read (72, '(a)') text
  if (i /= 400 .or. text /= ' 5 6') error stop 3
  read (72, *, iostat=status) i
  if (status /= -1) error stop 4
end program
