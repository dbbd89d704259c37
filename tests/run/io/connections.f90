! OPEN, INQUIRE and CLOSE, and their errors.
program connections
  implicit none
  character(*), parameter :: name = 'connections.tmp'
  character(16) :: access, action, decimal
  character(100) :: message
  integer :: status, number
  logical :: exists, opened

  open (10, file=name, status='old', iostat=status, iomsg=message)
  if (status /= 2 .or. index(message, name) == 0) error stop 1
  open (10, file=name, status='new', action='write')
  write (10, '(a)') 'one'
  open (10, decimal='comma')
  inquire (file=name, number=number, access=access, action=action, decimal=decimal)
  if (number /= 10 .or. access /= 'SEQUENTIAL' .or. action /= 'WRITE' .or. decimal /= 'COMMA') error stop 2
  read (10, *, iostat=status) number
  if (status <= 0) error stop 3
  close (10)

  open (10, file=name, position='append')
  write (10, '(a)') 'two'
  inquire (10, size=number)
  if (number /= 8) error stop 4
  close (10, status='delete')
  inquire (file=name, exist=exists, opened=opened)
  if (exists .or. opened) error stop 5

  access = 'sideways'
  open (10, status='scratch', access=access, err=20)
  error stop 6
20 continue
end program
