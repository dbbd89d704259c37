! MATMUL on each side of the sizes at which the runtime changes method. Whole numbers keep every sum exact.
program matrix_products
  implicit none
  integer, parameter :: sizes(5) = [0, 1, 3, 6, 37]
  integer :: i, j, k

  do i = 1, 5
    do j = 1, 5
      do k = 1, 5
        call check(sizes(i), sizes(j), sizes(k))
      end do
    end do
  end do
contains
  subroutine check(rows, inner, columns)
    integer, intent(in) :: rows, inner, columns
    real(8) :: a(rows, inner), b(inner, columns), expected(rows, columns)
    complex :: z(rows, inner)
    integer :: m, n

    a = reshape([(mod(7*m, 11) - 5, m=1, size(a))], shape(a))
    b = reshape([(mod(5*m, 13) - 6, m=1, size(b))], shape(b))
    do concurrent (m=1:rows, n=1:columns)
      expected(m, n) = sum(a(m, :)*b(:, n))
    end do
    if (any(matmul(a, b) /= expected)) error stop 1
    if (any(matmul(transpose(b), transpose(a)) /= transpose(expected))) error stop 2
    if (any(matmul(a(rows:1:-1, :), b) /= expected(rows:1:-1, :))) error stop 3
    z = cmplx(a, -a)
    if (any(matmul(z, cmplx(0, b)) /= cmplx(expected, expected))) error stop 4
    if (rows == 0 .or. columns == 0) return
    if (any(matmul(a, b(:, 1)) /= expected(:, 1)) .or. any(matmul(a(1, :), b) /= expected(1, :))) error stop 5
  end subroutine
end program
