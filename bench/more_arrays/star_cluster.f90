! Direct gravitational forces in the style of a matrix language: outer differences by SPREAD, then sums by dimension.
program star_cluster
  implicit none
  integer, parameter :: dp = kind(1d0), n = 700
  real(dp), dimension(n) :: x, y, z, vx, vy, vz, mass
  integer :: i, step

  x = [(sin(1.1_dp*i), i = 1, n)]
  y = [(cos(2.3_dp*i), i = 1, n)]
  z = [(sin(0.7_dp*i*i), i = 1, n)]
  mass = [((1 + mod(i, 5))/(3.0_dp*n), i = 1, n)]
  vx = -0.3_dp*y
  vy = 0.3_dp*x
  vz = 0
  do step = 1, 300
    call kick(0.002_dp)
    x = x + 0.002_dp*vx
    y = y + 0.002_dp*vy
    z = z + 0.002_dp*vz
  end do
  print '(es22.14)', sum(mass*(vx**2 + vy**2 + vz**2))/2, dot_product(mass, x**2)
contains
  function differences(a) result(d)
    real(dp), intent(in) :: a(:)
    real(dp) :: d(size(a), size(a))
    d = spread(a, 1, size(a)) - spread(a, 2, size(a))
  end function differences

  subroutine kick(dt)
    real(dp), intent(in) :: dt
    real(dp), allocatable, dimension(:,:) :: dx, dy, dz, pull
    dx = differences(x)
    dy = differences(y)
    dz = differences(z)
    pull = dx**2 + dy**2 + dz**2 + 0.01_dp
    pull = spread(mass, 1, n)/(pull*sqrt(pull))
    vx = vx + dt*sum(pull*dx, dim=2)
    vy = vy + dt*sum(pull*dy, dim=2)
    vz = vz + dt*sum(pull*dz, dim=2)
  end subroutine kick
end program star_cluster
