module targets
  implicit none
  integer, target :: table(6) = [1, 2, 3, 4, 5, 6]
  integer, pointer :: evens(:) => table(2::2)
end module

program pointers
  use targets
  implicit none
  integer, pointer :: p(:), square(:, :)
  integer :: status
  character(40) :: message
  real, allocatable :: vast(:, :)
  if (any(evens /= [2, 4, 6]) .or. .not. associated(evens, table(2:6:2)) .or. associated(evens, table(2:4))) error stop 1
  p(0:) => evens(3:1:-1)
  if (p(0) /= 6 .or. ubound(p, 1) /= 2) error stop 2
  square(0:1, 1:3) => table
  if (square(1, 2) /= 4 .or. .not. is_contiguous(square) .or. is_contiguous(p)) error stop 3
  p => table(3:2)
  if (.not. associated(p) .or. associated(p, p)) error stop 4
  allocate(vast(2_8**40, 2_8**40), stat=status, errmsg=message)
  if (status == 0 .or. allocated(vast)) error stop 5
  deallocate(vast, stat=status)
  if (status == 0) error stop 6
end program
