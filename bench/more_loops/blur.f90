! A convolution of an image with a kernel of run-time size, through pointers that are exchanged after each pass.
program blur
  implicit none
  integer, parameter :: n = 800, passes = 30
  real, pointer :: from(:,:), to(:,:), spare(:,:)
  real, allocatable :: weight(:,:)
  real :: total
  integer :: i, j, p, q, radius, pass
  radius = 3 + command_argument_count()
  allocate(from(n,n), to(n,n), weight(-radius:radius,-radius:radius))
  do q = -radius, radius; do p = -radius, radius; weight(p,q) = (4 - abs(p))*(4 - abs(q))/256.0; end do; end do
  do j = 1, n; do i = 1, n; from(i,j) = mod(i*i + 7*j, 256); to(i,j) = from(i,j); end do; end do
  do pass = 1, passes
    do j = 1 + radius, n - radius
      do i = 1 + radius, n - radius
        total = 0
        do q = -radius, radius
          do p = -radius, radius
            total = total + weight(p,q)*from(i+p,j+q)
          end do
        end do
        to(i,j) = total
      end do
    end do
    spare => from; from => to; to => spare
  end do
  print '(es22.14)', sum(real(from, 8))
end program
