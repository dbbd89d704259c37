! MATMUL of shapes that are known only at run time, around every size of tile. Small whole numbers make each sum exact.
program matrix_shapes
  implicit none
  integer, parameter :: sizes(*) = [0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 19, 33]
  integer :: i, j, k
  do i = 1, size(sizes)
    do j = 1, size(sizes)
      do k = 1, size(sizes), 2
        call check(sizes(i), sizes(k), sizes(j))
      end do
    end do
  end do
  call check(130, 120, 5)
contains
  subroutine check(rows, depth, columns)
    integer, intent(in) :: rows, depth, columns
    complex(8) :: a(rows + 1, depth), b(columns, depth), wanted(rows, columns)
    real(8) :: x(rows + 1, depth), y(depth, columns), sums(rows, columns)
    integer :: i, j, k
    a = reshape([(cmplx(mod(7*i, 11) - 5, mod(3*i, 7) - 3, 8), i = 1, size(a))], shape(a))
    b = reshape([(cmplx(mod(5*i, 13) - 6, mod(2*i, 5) - 2, 8), i = 1, size(b))], shape(b))
    x = a%re
    y = transpose(b%im)
    wanted = 0
    sums = 0
    do j = 1, columns
      do k = 1, depth
        do i = 1, rows
          wanted(i, j) = wanted(i, j) + a(i + 1, k)*b(j, k)
          sums(i, j) = sums(i, j) + x(i + 1, k)*y(k, j)
        end do
      end do
    end do
    if (any(matmul(a(2:, :), transpose(b)) /= wanted)) error stop 1
    if (any(matmul(cmplx(a(2:, :)), cmplx(transpose(b))) /= wanted)) error stop 2
    if (any(matmul(x(2:, :), y) /= sums)) error stop 3
    if (any(matmul(real(x(2:, :)), real(y)) /= sums)) error stop 4
  end subroutine
end program
