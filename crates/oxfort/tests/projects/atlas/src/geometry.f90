!> Plane figures.
module geometry
  use kinds, only: dp, pi
  implicit none

  type, abstract :: shape
    character(:), allocatable :: label
  contains
    procedure(measure), deferred :: area
    procedure :: describe
  end type shape

  type, extends(shape) :: circle
    real(dp) :: radius = 1  !! From the centre to the edge.
  contains
    procedure :: area => circle_area
    procedure, private :: join
    generic :: operator(+) => join
  end type circle

  type, extends(shape) :: square
    real(dp) :: side = 1
  contains
    procedure :: area => square_area
  end type square

  abstract interface
    pure real(dp) function measure(self)
      import :: dp, shape
      class(shape), intent(in) :: self
    end function measure
  end interface

  interface grow
    module procedure grow_circle, grow_square
  end interface grow

  interface
    !> The figure with the largest area.
    module function largest(circles) result(best)
      type(circle), intent(in) :: circles(:)
      integer :: best
    end function largest
  end interface

contains

  !> In the square of the unit of length.
  pure real(dp) function circle_area(self)
    class(circle), intent(in) :: self
    circle_area = pi * self%radius**2
  end function circle_area

  pure real(dp) function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function square_area

  subroutine describe(self, unit)
    class(shape), intent(in) :: self
    integer, intent(in) :: unit
    write (unit, '(a, f8.3)') 'area <b>is</b> ', self%area()  ! The area, not the radius.
  end subroutine describe

  type(circle) function join(left, right)
    class(circle), intent(in) :: left, right
    join = circle(radius=hypot(left%radius, right%radius))
  end function join

  !> Makes a circle larger.
  subroutine grow_circle(figure, factor)
    type(circle), intent(inout) :: figure
    real(dp), intent(in) :: factor  !! By how much.
    figure%radius = figure%radius * factor
  end subroutine grow_circle

  subroutine grow_square(figure, factor, limit)
    type(square), intent(inout) :: figure
    real(dp), intent(in) :: factor
    real(dp), intent(in), optional :: limit
    figure%side = figure%side * factor
    if (present(limit)) figure%side = min(figure%side, limit)
  end subroutine grow_square

  subroutine forgotten()
    call forgotten()
  end subroutine forgotten
end module geometry
