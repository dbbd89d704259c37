! `half` is a specific of `part`, and also the name of a generic that it does not belong to.
module wrappers
  implicit none
  interface part
    real function half(x)
      real, intent(in) :: x
    end function
  end interface
  interface half
    integer function whole_half(n)
      integer, intent(in) :: n
    end function
  end interface
contains
  subroutine check_inside
    if (part(5.0) /= 2.5 .or. half(5) /= 2) error stop 1
  end subroutine
end module

program generic_named_like_an_external
  use wrappers
  implicit none
  call check_inside
  if (part(3.0) /= 1.5 .or. half(7) /= 3) error stop 2
end program

real function half(x)
  real, intent(in) :: x
  half = x / 2
end function

integer function whole_half(n)
  integer, intent(in) :: n
  whole_half = n / 2
end function
