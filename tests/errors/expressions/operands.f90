program operands
  implicit none
  type point
    real :: x, y
  end type
  type(point) :: p
  integer :: v(3), w(4), m(2, 2)
  character(4) :: s
  logical :: l
  v = v + w             ! expect-error
  v = m                 ! expect-error
  l = l == l            ! expect-error
  s = 1                 ! expect-error
  v(1, 2) = 0           ! expect-error
  v = [1, 2.0, 3]       ! expect-error
  s = s(2:7)            ! expect-error
  p = point(1.0)        ! expect-error
  p%z = 1               ! expect-error
  v = w(1:3:0)          ! expect-error
  v = 3000000000        ! expect-error
  v = undeclared        ! expect-error
end program
