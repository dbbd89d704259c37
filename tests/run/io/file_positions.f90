! Non-advancing, direct and stream access, and the end of a file.
program file_positions
  implicit none
  character(8) :: text
  integer :: unit, status, count, position, i, values(5)

  open (newunit=unit, status='scratch')
  write (unit, '(a)', advance='no') 'ab'
  write (unit, '(t2,a)') 'c'
  write (unit, '(i0)') 1, 2, 3
  rewind (unit)
  read (unit, '(a)', advance='no', size=count, iostat=status) text
  if (.not. is_iostat_eor(status) .or. count /= 4 .or. text /= 'ab c') error stop 1
  read (unit, *, end=10) (values(i), i=1, 5)
  error stop 2
10 if (i /= 4) error stop 3
  backspace (unit)
  backspace (unit)
  backspace (unit)
  write (unit, *) 9
  rewind (unit)
  read (unit, '(/)')
  read (unit, *) i
  read (unit, *, iostat=status) count
  if (i /= 9 .or. .not. is_iostat_end(status)) error stop 4
  close (unit)

  open (newunit=unit, status='scratch', access='direct', form='formatted', recl=4)
  write (unit, '(i3)', rec=2) 20, 30
  write (unit, '(i1)', rec=1) 1
  read (unit, '(i4)', rec=1) values(:3)
  inquire (unit, nextrec=i)
  if (any(values(:3) /= [1, 20, 30]) .or. i /= 4) error stop 5
  read (unit, '(i4)', rec=9, iostat=status) i
  if (status <= 0) error stop 6
  close (unit)

  open (newunit=unit, status='scratch', access='stream', form='formatted')
  write (unit, '(a)') 'first'
  inquire (unit, pos=position)
  write (unit, '(a)') 'second'
  read (unit, '(a)', pos=position) text
  inquire (unit, size=count)
  if (position /= 7 .or. text /= 'second' .or. count /= 13) error stop 7
  close (unit)
end program
