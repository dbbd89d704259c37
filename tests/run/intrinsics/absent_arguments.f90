! An optional argument of an intrinsic may be an absent dummy or an unallocated variable, of any kind.
program absent_arguments
  use iso_c_binding
  use ieee_arithmetic
  implicit none
  integer, target :: numbers(3) = [1, 2, 3]
  integer, allocatable :: none, result(:)
  real, allocatable :: no_part
  call parts([1d0, 2d0], [(1.0, 0.0), (2.0, 0.0)])
  call parts([1d0, 2d0], [(1.0, 3.0), (2.0, 4.0)], [3d0, 4d0])
  call greatest(2d0)
  call greatest(5d0, 5.0)
  call longest(2)
  call longest(8, 'zzzzzzzz')
  call lower_bound(1)
  call lower_bound(-4, [-4])
  call rounded(2.0)
  call rounded(1.0, ieee_down)
  if (any(cmplx(real(numbers), no_part) /= numbers)) error stop 7
  if (any(max(numbers, 2, none) /= [2, 2, 3])) error stop 8
  if (any(ishftc(numbers, 1, none) /= [2, 4, 6])) error stop 9
  result = add(numbers, result)
  if (any(result /= numbers)) error stop 10
contains
  subroutine parts(x, wanted, y)
    real(8), intent(in) :: x(:)
    complex, intent(in) :: wanted(:)
    real(8), intent(in), optional :: y(:)
    if (any(cmplx(x, y) /= wanted)) error stop 1
  end subroutine

  subroutine greatest(wanted, third)
    real(8), intent(in) :: wanted
    real, intent(in), optional :: third
    if (max(1d0, 2d0, third) /= wanted) error stop 2
  end subroutine

  subroutine longest(wanted, third)
    integer, intent(in) :: wanted
    character(8), intent(in), optional :: third
    if (len(max('a', 'bc', third)) /= wanted) error stop 3
    if (len(max(['a'], 'bc', third)) /= wanted) error stop 4
  end subroutine

  subroutine lower_bound(wanted, lower)
    integer, intent(in) :: wanted
    integer, intent(in), optional :: lower(1)
    integer, pointer :: view(:)
    call c_f_pointer(c_loc(numbers), view, [3], lower)
    if (lbound(view, 1) /= wanted) error stop 5
  end subroutine

  subroutine rounded(wanted, mode)
    real, intent(in) :: wanted
    type(ieee_round_type), intent(in), optional :: mode
    if (ieee_rint(1.5, mode) /= wanted) error stop 6
  end subroutine

  elemental integer function add(x, y)
    integer, intent(in) :: x
    integer, intent(in), optional :: y
    add = x
    if (present(y)) add = x + y
  end function
end program
