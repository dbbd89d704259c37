! A result's size may come from an automatic array that the function's internal procedure also names.
module result_sized_by_local_functions
  implicit none
contains
  recursive function countdown(n) result(values)
    integer, intent(in) :: n
    integer :: work(n)
    integer :: values(size(work))
    call fill()
    values = work
  contains
    recursive subroutine fill()
      work(1) = n
      if (n == 1) return
      if (size(countdown(n - 1)) /= n - 1) error stop 1
      work(2:) = countdown(n - 1)
    end subroutine
  end function
end module

program result_sized_by_local
  use result_sized_by_local_functions
  implicit none
  if (any(countdown(3) /= [3, 2, 1])) error stop 2
end program
