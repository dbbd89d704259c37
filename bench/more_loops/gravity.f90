! Direct-sum gravity: the forces from all pairs, and the potential energy from each pair once.
program gravity
  implicit none
  integer, parameter :: n = 1500, steps = 60
  real(8) :: x(n), y(n), z(n), u(n), v(n), w(n), mass(n), energy
  integer :: i, step
  do i = 1, n
    x(i) = sin(1.7d0*i); y(i) = cos(2.3d0*i); z(i) = sin(0.37d0*i + 1); mass(i) = (1 + mod(i, 5))/(3d0*n)
  end do
  u = 0; v = 0; w = 0
  do step = 1, steps
    call kick(n, x, y, z, mass, u, v, w, 1d-3)
    x = x + 1d-3*u; y = y + 1d-3*v; z = z + 1d-3*w
    energy = potential(n, x, y, z, mass)
  end do
  print '(es22.14)', energy, sum(mass*(u*u + v*v + w*w))
contains
  subroutine kick(n, x, y, z, mass, u, v, w, dt)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n), z(n), mass(n), dt
    real(8), intent(inout) :: u(n), v(n), w(n)
    real(8) :: ax, ay, az, dx, dy, dz, r2, pull
    integer :: i, j
    do i = 1, n
      ax = 0; ay = 0; az = 0
      do j = 1, n
        dx = x(j) - x(i); dy = y(j) - y(i); dz = z(j) - z(i)
        r2 = dx*dx + dy*dy + dz*dz + 1d-2
        pull = mass(j)/(r2*sqrt(r2))
        ax = ax + pull*dx; ay = ay + pull*dy; az = az + pull*dz
      end do
      u(i) = u(i) + dt*ax; v(i) = v(i) + dt*ay; w(i) = w(i) + dt*az
    end do
  end subroutine
  real(8) function potential(n, x, y, z, mass)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), y(n), z(n), mass(n)
    integer :: i, j
    potential = 0
    do i = 1, n
      do j = i + 1, n
        potential = potential - mass(i)*mass(j)/sqrt((x(j) - x(i))**2 + (y(j) - y(i))**2 + (z(j) - z(i))**2 + 1d-2)
      end do
    end do
  end function
end program
