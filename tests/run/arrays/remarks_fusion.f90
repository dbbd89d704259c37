! Statements that share loops, arrays that shrink to registers, and results that are built where they belong.
! remark: contracted line 23
! remark: versioned line 23
! remark: fused line 24
! remark: no-temporary line 29
! remark: fused line 30
! remark: fused line 31
! remark: fused line 33
! remark: in-place line 59
! remark: no-temporary line 59
! remark: in-place line 60
! remark: no-temporary line 60
! remark: no-temporary line 61
! remark: inlined line 62
! remark: no-temporary line 62
module kernels
  implicit none
contains
  subroutine square_of_sum(a, b, c)
    real, intent(in) :: a(:), b(:)
    real, intent(out) :: c(:)
    real :: t(size(a))
    t = a + b
    c = t*t
  end subroutine square_of_sum

  subroutine fold(a)
    real, intent(inout) :: a(:)
    where (a < 0)
      a = -a
      a = 2*a
    elsewhere
      a = 0
    end where
  end subroutine fold

  pure function ramp(n, step) result(r)
    integer, intent(in) :: n
    real, intent(in) :: step
    real :: r(n)
    integer :: i
    do i = 1, n
      r(i) = i*step
    end do
  end function ramp

  function staged(x) result(r)
    real, intent(in) :: x(:)
    real :: r(size(x)), work(40000)
    work(:size(x)) = x
    r = work(size(x):1:-1)
  end function staged

  subroutine products(a, x, y, c, m, total)
    real, intent(in) :: a(:,:), x(:)
    real, allocatable, intent(inout) :: y(:), c(:,:)
    integer, intent(in) :: m
    real, intent(out) :: total
    c = matmul(transpose(a), a)
    y = pack(x, x > 2)
    total = sum(pack(x, x > 2)**2)
    c(:, 1) = ramp(m, 0.5)
  end subroutine products
end module kernels

program remarks_fusion
  use kernels
  implicit none
  real :: a(6), b(6), c(12), m(3, 2), total
  real, allocatable :: y(:), g(:,:)

  a = [1, -2, 3, -4, 5, -6]
  b = 1
  c = 0
  call square_of_sum(a, b, c(::2))
  if (any(c /= [4, 0, 1, 0, 16, 0, 9, 0, 36, 0, 25, 0])) error stop 1
  m = reshape(a, [3, 2])
  call products(m, a, y, g, 2, total)
  if (any(y /= [3, 5]) .or. total /= 34) error stop 2
  if (any(g /= reshape([0.5, 1.0, -32.0, 77.0], [2, 2]))) error stop 3
  if (any(staged(a) - staged(b) /= [-7, 4, -5, 2, -3, 0])) error stop 4
  call fold(a)
  if (any(a /= [0, 4, 0, 8, 0, 12])) error stop 5
end program remarks_fusion
