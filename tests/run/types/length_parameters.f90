program length_parameters
  implicit none
  type grid(k, n)
    integer, kind :: k = 4
    integer, len :: n
    real(k) :: cells(n, n + 1) = 1
    character(n) :: name
  end type
  type(grid(8, 2)) :: small
  type(grid(8, :)), allocatable :: other
  small%name = 'abc'
  if (small%name /= 'ab' .or. total(small) /= 8) error stop 1
  allocate(grid(8, 3) :: other)
  if (other%n /= 3 .or. len(other%name) /= 3 .or. total(other) /= 15) error stop 2
  other = small
  small%cells = 0
  if (other%n /= 2 .or. total(other) /= 8) error stop 3
contains
  integer function total(it)
    type(grid(8, *)), intent(in) :: it
    total = int(sum(it%cells)) + it%n
  end function
end program
