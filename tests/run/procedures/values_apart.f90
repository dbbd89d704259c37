program values_apart
  implicit none
  character(8) :: s
  integer :: total, zero, a(3)
  s = 'abc'
  call overwrite(trim(s))
  associate (before => trim(s))
    s = 'changed'
    if (before /= '-abc') error stop 1
  end associate
  total = 0
  if (any(running([1, 2, 3], total) /= [1, 3, 6])) error stop 2
  zero = 0
  a = 1
  where (a > 1) a = 1/zero
  if (len(sized(a)) /= 6) error stop 3
contains
  subroutine overwrite(value)
    character(*), intent(in) :: value
    s = '-'
    s(2:) = value
  end subroutine
  impure elemental integer function running(x, sum)
    integer, intent(in) :: x
    integer, intent(inout) :: sum
    sum = sum + x
    running = sum
  end function
  function sized(v)
    integer, intent(in) :: v(:)
    real :: local(2*size(v))
    character(size(local)) :: sized
    sized = ''
  end function
end program
