program commands
  implicit none
  character(1) :: short
  integer :: length, status

  if (command_argument_count() /= 0) error stop 1
  call get_command_argument(0, short, length, status)
  if (length < 2 .or. status /= -1) error stop 2
  call get_command_argument(1, short, length, status)
  if (short /= '' .or. length /= 0 .or. status <= 0) error stop 3
  call get_environment_variable('OXFORT_NO_SUCH_VARIABLE', status=status)
  if (status /= 1) error stop 4
  call execute_command_line('exit 3', exitstat=status)
  if (status /= 3) error stop 5
end program
