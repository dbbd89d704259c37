module counter
  integer :: count = 0
contains
  subroutine bump
    count = count + 1
  end subroutine
end module
