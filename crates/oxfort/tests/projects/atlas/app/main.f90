program atlas
  use kinds, only: dp
  use geometry, only: shape, circle, square, largest, enlarge => grow
  use field
  implicit none
  class(shape), allocatable :: figure
  type(circle) :: rings(2)
  type(square) :: tile
  real(dp) :: radius, running, u(64), source(64), total
  integer :: spare

  radius = 2
  rings = [circle(radius=radius), circle(radius=1.0_dp)]
  call enlarge(rings(2), factor=3.0_dp)
  call enlarge(tile, 2.0_dp)
  figure = rings(1) + rings(2)
  call figure%describe(6)
  select type (figure)
  type is (circle)
    figure%radius = radius
  end select
  call reset
  call tally(radius, running)
  u = 1
  source = 1
  call relax(u, source, total)
  call report
contains
  subroutine report
    print '(i0, 3f10.2)', largest(rings), running, tile%area(), radius
  end subroutine report
end program atlas
