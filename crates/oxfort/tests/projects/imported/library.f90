! For gfortran to compile.
module base
  use iso_c_binding, only: c_ptr, c_null_ptr, c_loc, c_int
  implicit none
  integer, parameter :: answer = 42
  type point
    integer :: id = 3
    real(8) :: at(2) = 0.5d0
    character(3) :: tag = "a'b"
    type(c_ptr) :: handle = c_null_ptr
    type(point), pointer :: next => null()
  end type
  type, extends(point) :: heavy_point
    logical :: is_fixed = .true.
  end type
  type, bind(c) :: pair
    integer(c_int) :: first, second
  end type
  integer :: calls = 0
  interface operator(==)
    module procedure same_point
  end interface
contains
  elemental logical function same_point(a, b)
    type(point), intent(in) :: a, b
    same_point = a%id == b%id
  end function
end module

module library
  use base
  implicit none
  type(point), parameter :: origin = point(1, [1.5d0, -2d-3], 'x\')
  complex, parameter :: roots(-1:0) = [(1, 2), (0.1, -4)]
  real(16), parameter :: third = 1 / 3.0_16
  real, parameter :: least = tiny(1.0), minus_zero = -0.0
  real, allocatable :: grid(:, :)
  integer, pointer :: chosen(:) => null()
  integer, bind(c, name='Labelled') :: labelled = 7
  integer :: head, table(4), third_entry, loose(2), loose_end
  real(8) :: padded
  common /shared/ head, padded, table
  equivalence (table(3), third_entry), (loose(2), loose_end)
  namelist /counts/ calls
  procedure(twice), pointer :: hook => null()

  type shape
    integer :: sides
  contains
    procedure :: area
  end type
  type bag
    integer, allocatable :: items(:)
  end type
  class(*), allocatable :: anything

  interface total
    module procedure total_1, total_2, total_of_shape
  end interface
  interface operator(.plus.)
    module procedure plus
  end interface
  private :: total_1, total_2
contains
  integer function area(self)
    class(shape), intent(in) :: self
    area = self%sides
  end function
  integer function total_of_shape(it, extra)
    logical, intent(in) :: it
    class(*), optional :: extra
    total_of_shape = merge(1, 0, it .and. present(extra))
  end function
  pure integer function total_1(a)
    integer, intent(in) :: a(0:)
    total_1 = sum(a) + 1000 * a(0)
  end function
  integer function total_2(a, weights)
    integer, intent(in) :: a(:, :)
    integer, intent(in), optional :: weights(:)
    total_2 = sum(a)
    if (present(weights)) total_2 = sum(matmul(a, weights))
  end function
  integer function twice(n)
    integer, value :: n
    twice = 2 * n
  end function
  function plus(a, n) result(b)
    integer, intent(in) :: a(:), n
    integer :: b(size(a) + max(n, 0))
    b = n
    b(:size(a)) = a
  end function
  function padded_words(words, word)
    character(*), intent(in) :: words(:), word
    character(len(words) + len_trim(word)) :: padded_words(size(words))
    padded_words = words // word
  end function
  function greeting(name)
    character(*), intent(in) :: name
    character(:), allocatable :: greeting
    greeting = 'hello ' // name
  end function
  subroutine extend(text)
    character(:), allocatable, intent(inout) :: text
    if (.not. allocated(text)) text = '<'
    text = text // '>'
  end subroutine
  subroutine shout(words, last)
    character(*), intent(inout) :: words(:)
    character(*), intent(in) :: last
    words(size(words)) = last
  end subroutine
  function evens(n)
    integer, intent(in) :: n
    integer, allocatable :: evens(:)
    integer :: i
    evens = [(2 * i, i = 1, n)]
  end function
  subroutine remake(a)
    real, allocatable, intent(out) :: a(:, :)
    allocate(a(-1:1, 2), source=2.5)
  end subroutine
  subroutine point_at_ids(points, ids)
    type(point), target :: points(:)
    integer, pointer :: ids(:)
    ids => points%id
  end subroutine
  integer function last_of(p)
    integer, pointer :: p(:)
    last_of = p(ubound(p, 1))
  end function
  integer function rank_and_size(x)
    type(*) :: x(..)
    rank_and_size = 100 * rank(x) + size(x)
  end function
  integer function applied(f, p)
    procedure(twice) :: f
    type(pair), value :: p
    applied = f(p%first) + p%second
  end function
  real function grid_corner()
    grid_corner = grid(lbound(grid, 1), ubound(grid, 2)) + size(grid)
  end function
  subroutine set_state()
    integer, target, save :: pool(6) = [1, 2, 3, 4, 5, 6]
    calls = calls + 1
    head = 1; padded = 2; table = [3, 4, 5, 6]; loose = [7, 8]
    grid = reshape([1., 2., 3., 4., 5., 6.], [2, 3])
    chosen => pool(6:1:-2)
    hook => twice
  end subroutine
end module
