! Data files as editors and other systems save them.
program saved_files
  implicit none
  character, parameter :: lf = achar(10), cr = achar(13)
  character(*), parameter :: mark = char(239)//char(187)//char(191)
  character(40) :: line
  integer :: unit, i, j
  real :: x
  namelist /run/ i, j

  ! A byte-order mark before a number is passed over, but characters are read as they are.
  call save(mark//'2*7 1.5'//lf)
  read (unit, *) i, j, x
  if (i /= 7 .or. j /= 7 .or. x /= 1.5) error stop 1
  rewind (unit)
  read (unit, '(a)') line
  if (line /= mark//'2*7 1.5') error stop 2
  read (line, *) i
  if (i /= 7) error stop 3
  call save(mark//' 12345'//lf)
  read (unit, '(1x, i2, i3)') i, j
  if (i /= 12 .or. j /= 345) error stop 4
  call save(mark//lf//' 8'//lf)
  open (unit, encoding='utf-8')
  read (unit, *) i
  if (i /= 8) error stop 5
  call save(mark//'&run i=3 /')
  read (unit, run)
  if (i /= 3) error stop 6

  call check_backspace(lf)
  call check_backspace(cr)
  call check_backspace(cr//lf)

  ! A record that is added after a last line with no ending is a line of its own.
  call save('1')
  read (unit, *) i
  read (unit, *, iostat=j) i
  backspace (unit)
  write (unit, '(i1)') 2
  rewind (unit)
  read (unit, *) i, j
  if (i /= 1 .or. j /= 2) error stop 7

  ! A whole file in one variable, and an end with no blank before it.
  line = '&run i=4 ! the first'//lf//' j=5 /'
  read (line, run)
  if (i /= 4 .or. j /= 5) error stop 8
  line = '$run i=6$end'
  read (line, run)
  if (i /= 6) error stop 9
contains
  subroutine save(bytes)
    character(*), intent(in) :: bytes
    unit = 10
    close (unit)
    open (unit, file='saved', access='stream', status='replace')
    write (unit) bytes
    close (unit)
    open (unit, file='saved')
  end subroutine

  subroutine check_backspace(ending)
    character(*), intent(in) :: ending
    integer :: record
    call save('1'//ending//'2'//ending//'3')
    read (unit, '(i1)') i, i, i
    do record = 3, 1, -1
      backspace (unit)
      read (unit, '(i1)') i
      if (i /= record) error stop 10
      backspace (unit)
    end do
  end subroutine
end program
