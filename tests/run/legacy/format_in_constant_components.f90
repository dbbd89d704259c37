! flags: -std=legacy
! The numbers that hold a format may be any constant array.
program format_in_constant_components
  type box
    integer :: words(1)
  end type
  type(box), parameter :: boxes(2) = [box(transfer('(i3,', 0)), box(transfer('"!")', 0))]
  character(4) :: text
  write (text, boxes%words(1)) 42
  if (text /= ' 42!') error stop 1
end program
