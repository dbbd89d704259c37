! Conjugate gradients for Poisson's equation. The matrix is a defined operator, written with EOSHIFT.
module poisson
  implicit none
  integer, parameter :: dp = kind(1d0)
  interface operator(.laplacian.)
    module procedure apply
  end interface
contains
  pure function apply(u) result(au)
    real(dp), intent(in) :: u(:,:)
    real(dp) :: au(size(u, 1), size(u, 2))
    au = 4*u - eoshift(u, 1, dim=1) - eoshift(u, -1, dim=1) - eoshift(u, 1, dim=2) - eoshift(u, -1, dim=2)
  end function apply

  subroutine solve(b, x, iterations)
    real(dp), intent(in) :: b(:,:)
    real(dp), intent(inout) :: x(:,:)
    integer, intent(in) :: iterations
    real(dp), allocatable, dimension(:,:) :: r, p, q
    real(dp) :: rho, previous, alpha
    integer :: k
    r = b - .laplacian. x
    p = r
    rho = sum(r*r)
    do k = 1, iterations
      q = .laplacian. p
      alpha = rho/sum(p*q)
      x = x + alpha*p
      r = r - alpha*q
      previous = rho
      rho = sum(r*r)
      p = r + (rho/previous)*p
    end do
  end subroutine solve
end module poisson

program poisson_cg
  use poisson
  implicit none
  integer, parameter :: n = 300
  real(dp) :: b(n, n), x(n, n), total
  integer :: i, j, source

  total = 0
  do source = 1, 3
    forall (i = 1:n, j = 1:n) b(i, j) = exp(-((i - 70*source)**2 + (j - 120)**2)/400.0_dp)
    x = 0
    call solve(b, x, 900)
    total = total + sum(x)
  end do
  print '(es16.7)', total, maxval(x)
end program poisson_cg
