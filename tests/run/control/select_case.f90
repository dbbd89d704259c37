program select_case
  implicit none
  integer :: i
  if (any([(by_number(i), i = -2, 6, 2)] /= [1, 2, 3, 0, 4])) error stop 1
  if (any([by_name('ant'), by_name('bee  '), by_name('cow'), by_name('zebu')] /= [1, 2, 2, 0])) error stop 2
  i = 7
  select case (i > 100 .and. i < 0)
  case (.true.)
    error stop 3
  end select
contains
  integer function by_number(n)
    integer, intent(in) :: n
    select case (n)
    case (:-1); by_number = 1
    case (0); by_number = 2
    case (1:3, 5); by_number = 3
    case (6:); by_number = 4
    case default; by_number = 0
    end select
  end function
  integer function by_name(name)
    character(*), intent(in) :: name
    select case (trim(name) // '')
    case ('ant'); by_name = 1
    case ('b':'d'); by_name = 2
    case default; by_name = 0
    end select
  end function
end program
