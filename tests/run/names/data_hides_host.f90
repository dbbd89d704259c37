! A variable that DATA initializes is local, though the host declares the name.
program data_hides_host
  integer :: number
  number = 5
  if (next_number() /= 2) error stop 1
  if (number /= 5) error stop 2
contains
  function next_number()
    data number /1/
    number = number + 1
    next_number = number
  end function
end program
