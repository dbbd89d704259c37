! Shallow water on a staggered grid: sections of a derived type's components, with work arrays for the fluxes.
module basin_model
  implicit none
  type basin
    real, allocatable :: h(:,:), u(:,:), v(:,:)
  end type basin
contains
  subroutine advance(b, dt)
    type(basin), intent(inout) :: b
    real, intent(in) :: dt
    real, allocatable :: east(:,:), north(:,:)
    integer :: m, n
    m = size(b%h, 1)
    n = size(b%h, 2)
    allocate(east(m+1, n), north(m, n+1))
    b%u(2:m, :) = 0.9995*b%u(2:m, :) - dt*9.81*(b%h(2:m, :) - b%h(1:m-1, :))
    b%v(:, 2:n) = 0.9995*b%v(:, 2:n) - dt*9.81*(b%h(:, 2:n) - b%h(:, 1:n-1))
    east = 0
    north = 0
    east(2:m, :) = b%u(2:m, :)*merge(b%h(1:m-1, :), b%h(2:m, :), b%u(2:m, :) > 0)
    north(:, 2:n) = b%v(:, 2:n)*merge(b%h(:, 1:n-1), b%h(:, 2:n), b%v(:, 2:n) > 0)
    b%h = b%h - dt*(east(2:, :) - east(:m, :) + north(:, 2:) - north(:, :n))
  end subroutine advance
end module basin_model

program shallow_water
  use basin_model
  implicit none
  integer, parameter :: m = 900, n = 700
  type(basin) :: lake
  integer :: i, j, step

  allocate(lake%h(m, n), lake%u(m+1, n), lake%v(m, n+1))
  forall (i = 1:m, j = 1:n) lake%h(i, j) = 1 + 0.2*exp(-((i - 300)**2 + (j - 400)**2)/3000.0)
  lake%u = 0
  lake%v = 0
  do step = 1, 900
    call advance(lake, 0.05)
  end do
  print '(es14.4)', sum(dble(lake%h)), maxval(lake%h)
end program shallow_water
