! Cholesky's factorisation by inner products, and Gaussian elimination by rank-one updates, as textbooks write them.
program factorise
  implicit none
  integer, parameter :: n = 700, repeats = 5
  real(8), allocatable :: a(:,:), r(:,:), g(:,:)
  real(8) :: s
  integer :: i, j, k, repeat
  allocate(a(n,n), r(n,n), g(n,n))
  do repeat = 1, repeats
    do j = 1, n; do i = 1, n; a(i,j) = 1d0/(repeat + abs(i - j)) + merge(2, 0, i == j); end do; end do
    r = 0
    do i = 1, n
      s = a(i,i)
      do k = 1, i - 1; s = s - r(k,i)**2; end do
      r(i,i) = sqrt(s)
      do j = i + 1, n
        s = a(i,j)
        do k = 1, i - 1; s = s - r(k,i)*r(k,j); end do
        r(i,j) = s/r(i,i)
      end do
    end do
    g = a
    do k = 1, n - 1
      do i = k + 1, n; g(i,k) = g(i,k)/g(k,k); end do
      do i = k + 1, n
        do j = k + 1, n
          g(i,j) = g(i,j) - g(i,k)*g(k,j)
        end do
      end do
    end do
  end do
  print '(es22.14)', sum(r), sum(g)
end program
