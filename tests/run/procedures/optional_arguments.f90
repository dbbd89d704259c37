program optional_arguments
  implicit none
  integer, allocatable :: none(:)
  integer, pointer :: nowhere => null()
  integer :: a(6) = [1, 2, 3, 4, 5, 6]
  if (outer() /= 0) error stop 1
  if (outer(a(::2)) /= 9) error stop 2
  if (outer(none, nowhere) /= 0) error stop 3
  if (outer(a(:3), 10, 'abc') /= 19) error stop 4
  if (any(shifted(a(:2)) /= [1, 2]) .or. any(pass_on(a(:2), a(3:4)) /= [4, 6])) error stop 5
  if (any(pass_on(a(:2)) /= [1, 2])) error stop 6
contains
  integer function outer(v, k, s)
    integer, optional :: v(:), k
    character(*), optional :: s
    outer = inner(v, k, s)
  end function
  integer function inner(v, k, s)
    integer, optional :: v(3)
    integer, optional, value :: k
    character(*), optional :: s
    inner = 0
    if (present(v)) inner = sum(v)
    if (present(k)) inner = inner + k
    if (present(s)) inner = inner + len(s)
  end function
  elemental integer function shifted(x, by)
    integer, intent(in) :: x
    integer, intent(in), optional :: by
    shifted = x
    if (present(by)) shifted = x + by
  end function
  function pass_on(x, by)
    integer, intent(in) :: x(:)
    integer, intent(in), optional :: by(:)
    integer :: pass_on(size(x))
    pass_on = shifted(x, by)
  end function
end program
