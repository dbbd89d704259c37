! The program goes on while the command runs: each waits for a file that the other makes.
program background_command
  implicit none
  integer :: status, unit
  logical :: answered

  call execute_command_line('until [ -e asked ]; do sleep 0.01; done; touch answered', wait=.false., cmdstat=status)
  if (status /= 0) error stop 1
  open (newunit=unit, file='asked')
  close (unit)
  call execute_command_line('until [ -e answered ]; do sleep 0.01; done')
  inquire (file='answered', exist=answered)
  if (.not. answered) error stop 2
end program
