! Successive over-relaxation of Poisson's equation in place, with the greatest change of each sweep.
program over_relaxation
  implicit none
  integer, parameter :: n = 400, sweeps = 900
  real(8), allocatable :: u(:,:), f(:,:)
  real(8) :: change, worst
  integer :: i, j, sweep
  allocate(u(0:n+1,0:n+1), f(n,n))
  u = 0
  do j = 1, n; do i = 1, n; f(i,j) = 1d-4*sin(0.02d0*i)*cos(0.03d0*j); end do; end do
  do sweep = 1, sweeps
    worst = 0
    do j = 1, n
      do i = 1, n
        change = 1.8d0*(0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1) + f(i,j)) - u(i,j))
        u(i,j) = u(i,j) + change
        worst = max(worst, abs(change))
      end do
    end do
  end do
  print '(es22.14)', worst, sum(u*u)
end program
