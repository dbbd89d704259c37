module results
  implicit none
  type big
    real(8) :: cells(40)
    integer, allocatable :: tail(:)
  end type
contains
  function ramp(n, like)
    integer, intent(in) :: n, like(n, *)
    integer :: ramp(0:size(like, 1) + n - 1), i
    ramp = [(i, i = 1, size(ramp))]
  end function
  function twice(s)
    character(*), intent(in) :: s
    character(2*len_trim(s)) :: twice
    twice = trim(s) // s
  end function
  elemental function bracketed(s)
    character(*), intent(in) :: s
    character(len(s) + 2) :: bracketed
    bracketed = '<' // s // '>'
  end function
  function evens(v)
    integer, intent(in) :: v(:)
    integer, allocatable :: evens(:)
    allocate(evens(5:4 + count(mod(v, 2) == 0)))
    evens(:) = pack(v, mod(v, 2) == 0)
  end function
  type(big) function filled(x)
    real(8), intent(in) :: x
    filled%cells = x
    filled%tail = [1, 2]
  end function
  function largest(v)
    integer, target :: v(:)
    integer, pointer :: largest
    largest => v(maxloc(v, 1))
  end function
end module

program function_results
  use results
  implicit none
  integer, target :: a(4) = [3, 8, 5, 2]
  integer, allocatable :: b(:)
  character(:), allocatable :: names(:)
  type(big) :: x
  if (any(ramp(2, a) /= [1, 2, 3, 4])) error stop 1
  if (twice('ab  ') /= 'abab' .or. len(twice('ab  ')) /= 4) error stop 2
  names = bracketed(['a', 'b'])
  if (len(names) /= 3 .or. names(2) /= '<b>') error stop 3
  b = evens(a)
  if (lbound(b, 1) /= 1 .or. any(b /= [8, 2])) error stop 4
  x = filled(2d0)
  x = filled(x%cells(1) + size(x%tail))
  if (any(x%cells /= 4) .or. any(x%tail /= [1, 2])) error stop 5
  largest(a) = 0
  if (any(a /= [3, 0, 5, 2])) error stop 6
end program
