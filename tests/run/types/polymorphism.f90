module shapes
  implicit none
  type, abstract :: figure
    integer :: id = 0
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    elemental integer function measure(self)
      import
      class(figure), intent(in) :: self
    end function
  end interface
  type, extends(figure) :: square
    integer :: side = 2
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: tiled
    integer, allocatable :: tiles(:)
  contains
    procedure :: area => tiled_area
  end type
contains
  elemental integer function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  elemental integer function tiled_area(self)
    class(tiled), intent(in) :: self
    tiled_area = self%square%area()*sum(self%tiles)
  end function
end module

program polymorphism
  use shapes
  implicit none
  class(figure), allocatable, target :: many(:), copy(:)
  class(*), allocatable :: anything
  integer, pointer :: ids(:)
  allocate(many(0:2), source=tiled(1, 3, [1, 2]))
  ids => many%id
  ids = [4, 5, 6]
  copy = many(2:0:-1)
  if (any(copy%area() /= 27) .or. any(copy%id /= [6, 5, 4]) .or. .not. same_type_as(copy, many)) error stop 1
  many = [square(7, 5)]
  if (size(many) /= 1 .or. many(1)%area() /= 25 .or. .not. extends_type_of(copy, many)) error stop 2
  anything = 'text'
  if (describe(anything) /= 4) error stop 3
  anything = copy(1)
  if (describe(anything) /= -3 .or. describe(8_8) /= 8 .or. describe(1.0) /= 0) error stop 4
contains
  integer function describe(it)
    class(*), intent(in) :: it
    select type (it)
    type is (character(*)); describe = len(it)
    type is (integer(8)); describe = int(it)
    class is (square); describe = -it%side
    class default; describe = 0
    end select
  end function
end program
