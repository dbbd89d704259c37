! Overriding, generic bindings, the passed object, and constructors of extended types.
module shapes
  implicit none
  type, abstract :: figure
    integer :: id = 0
    procedure(measure), pointer :: hook => null()
  contains
    procedure(measure), deferred :: area
    procedure, pass(self) :: scaled
    procedure, nopass :: family
    generic :: operator(*) => scaled
  end type
  abstract interface
    integer function measure(self)
      import
      class(figure), intent(in) :: self
    end function
  end interface
  type, extends(figure) :: square
    integer :: side
  contains
    procedure :: area
  end type
  interface square
    module procedure from_text
  end interface
contains
  integer function area(self)
    class(square), intent(in) :: self
    area = self%side**2
  end function
  integer function scaled(factor, self)
    integer, intent(in) :: factor
    class(figure), intent(in) :: self
    scaled = factor * self%area()
  end function
  integer function family()
    family = 42
  end function
  integer function doubled(self)
    class(figure), intent(in) :: self
    doubled = 2 * self%area()
  end function
  type(square) function from_text(s)
    character(*), intent(in) :: s
    from_text = square(side=len(s))
  end function
end module

program bindings
  use shapes
  implicit none
  class(figure), allocatable :: f
  type(square) :: s
  s = square(7, doubled, 3)
  if (s%id /= 7 .or. s%hook() /= 18) error stop 1
  f = square('abcd')
  if (f%area() /= 16 .or. 2 * f /= 32 .or. f%scaled(3) /= 48) error stop 2
  if (f%family() /= 42) error stop 3
  select type (f)
  class is (figure)
    error stop 4
  class is (square)
    if (f%side /= 4) error stop 5
  end select
end program
