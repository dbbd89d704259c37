program gnu_files
  implicit none
  character(*), parameter :: old = 'gnu_files.tmp', new = 'gnu_files.new'
  character :: letter
  integer :: values(13), status

  open (10, file=old, status='replace')
  call fputc(10, 'a')
  call fputc(10, 'b')
  call fseek(10, -1, 1)
  if (ftell(10) /= 1) error stop 1
  call fgetc(10, letter)
  if (letter /= 'b') error stop 2
  call fgetc(10, letter, status)
  if (status /= -1) error stop 3
  close (10)

  call rename(old, new)
  call chmod(new, 'u=rw,go=')
  call stat(new, values, status)
  if (status /= 0 .or. values(8) /= 2 .or. iand(values(3), int(o'777')) /= int(o'600')) error stop 4
  if (unlink(new) /= 0) error stop 5
  if (access(new, 'r') == 0) error stop 6
end program
