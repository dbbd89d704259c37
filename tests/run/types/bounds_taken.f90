! An implicit conversion keeps the bounds of a whole array, and an intrinsic function does not.
program bounds_taken
  implicit none
  type box
    integer(8), allocatable :: cells(:)
  end type
  integer :: a(5:6) = [1, 2]
  integer, allocatable :: none(:)
  real, allocatable :: implicit(:), explicit(:)
  type(box) :: b
  implicit = a
  explicit = real(a)
  if (lbound(implicit, 1) /= 5 .or. lbound(explicit, 1) /= 1) error stop 1
  b = box(a)
  if (lbound(b%cells, 1) /= 5 .or. any(b%cells /= a)) error stop 2
  b = box(none)
  if (allocated(b%cells)) error stop 3
end program
