program reductions
  use ieee_arithmetic
  implicit none
  integer :: a(2, 3) = reshape([4, -1, 7, 7, 0, 2], [2, 3]), dim
  real :: x(3), nan
  character(3) :: words(3) = ['pea', 'ash', 'yew']
  dim = 2
  if (any(sum(a, dim) /= [11, 8]) .or. any(product(a, dim - 1, a /= 0) /= [-4, 49, 2])) error stop 1
  if (any(maxloc(a) /= [1, 2]) .or. any(maxloc(a, back=.true.) /= [2, 2]) .or. any(minloc(a, dim) /= [3, 1])) error stop 2
  if (any(findloc(a, 7) /= [1, 2]) .or. any(findloc(a, 9) /= 0) .or. findloc(words, 'ash ', 1) /= 2) error stop 3
  if (maxval(a, a > 9) /= -huge(0) - 1 .or. any(count(a > 0, dim) /= [2, 2]) .or. iany(a(1, :)) /= 7) error stop 4
  if (maxval(words) /= 'yew' .or. minloc(words, 1) /= 2) error stop 5
  nan = ieee_value(nan, ieee_quiet_nan)
  x = [nan, 2.0, 1.0]
  if (maxval(x) /= 2 .or. minloc(x, 1) /= 3 .or. .not. ieee_is_nan(maxval(x(:1))) .or. maxval(x(:0)) /= -huge(x)) error stop 6
  x = [3e30, 4e30, 0.0]
  if (abs(norm2(x)/5e30 - 1) > 1e-6) error stop 7
  if (any(matmul(a, [1, 1, 1]) /= [11, 8]) .or. dot_product([(0, 1)], [cmplx(0, a(1, 1))]) /= 4) error stop 8
  if (.not. any(matmul(a > 5, transpose(a > 5)))) error stop 9
end program
