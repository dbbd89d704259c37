! Each set of kind values makes a type of its own.
module vectors
  implicit none
  type vector(k, n)
    integer, kind :: k = 4, n = k / 2
    real(k) :: x(n) = 1
  end type
  type, extends(vector) :: tagged(t)
    integer, kind :: t = 1
    integer(t) :: tag = 5
  end type
  interface width
    module procedure narrow, wide
  end interface
contains
  integer function narrow(v)
    class(vector), intent(in) :: v
    narrow = size(v%x)
  end function
  integer function wide(v)
    class(vector(8)), intent(in) :: v
    wide = 100 + v%n
  end function
end module

program kind_parameters
  use vectors
  implicit none
  type(vector) :: a
  type(tagged(k=8, t=2)) :: b
  if (width(a) /= 2 .or. width(b) /= 104) error stop 1
  if (kind(b%x) /= 8 .or. kind(b%tag) /= 2 .or. b%tag /= 5) error stop 2
  a = vector(4, 2)([3.0, 4.0])
  if (sum(a%x) /= 7) error stop 3
end program
