! A write that fails is an error, at once or when the buffer is flushed.
program full_device
  implicit none
  integer :: unit, written, flushed

  open (newunit=unit, file='/dev/full', action='write')
  write (unit, *, iostat=written) 'lost'
  flush (unit, iostat=flushed)
  if (written <= 0 .and. flushed <= 0) error stop 1
end program
