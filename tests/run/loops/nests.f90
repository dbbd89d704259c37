! Nests that are reordered keep the order of each sum, and the last value of each scalar.
! flags: -O3 -ffp-contract=off
! remark: interchanged line 16
! remark: jammed line 32
! remark: jammed line 33
! remark: ordered line 45
! remark: no-interchanged line 45
module nests
  implicit none
contains
  subroutine multiply(n, a, b, c, s)
    integer, intent(in) :: n
    real, intent(in) :: a(n, n), b(n, n)
    real, intent(inout) :: c(n, n), s
    integer :: i, j, k
    do i = 1, n
      do j = 1, n
        s = 0
        do k = 1, n
          s = s + a(i, k)*b(k, j)
        end do
        c(i, j) = s
      end do
    end do
  end subroutine multiply

  subroutine accumulate(n, a, b, c)
    integer, intent(in) :: n
    real, intent(in) :: a(n, n), b(n, n)
    real, intent(inout) :: c(n, n)
    integer :: i, j, k
    do j = 1, n
      do k = 1, n
        do i = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine accumulate

  subroutine skew(n, a)
    integer, intent(in) :: n
    real, intent(inout) :: a(n, n)
    integer :: i, j
    do i = 2, n
      do j = 1, n - 1
        a(i, j) = a(i-1, j+1)
      end do
    end do
  end subroutine skew
end module nests

program reordered
  use nests
  implicit none
  integer, parameter :: n = 263
  real :: a(n, n), b(n, n), c(n, n), d(n, n), s
  real, volatile :: ordered
  integer :: i, j, k

  forall (i = 1:n, j = 1:n)
    a(i, j) = 1.0/(i + 2*j)
    b(i, j) = mod(i*j, 11) - 4.7
  end forall
  call multiply(n, a, b, c, s)
  d = 0
  call accumulate(n, a, b, d)
  if (any(c /= d) .or. s /= c(n, n)) error stop 1
  do j = 1, n, 131
    do i = 1, n
      ordered = 0
      do k = 1, n
        ordered = ordered + a(i, k)*b(k, j)
      end do
      if (c(i, j) /= ordered) error stop 2
    end do
  end do
  call skew(n, a)
  if (a(5, 1) /= 1.0/11) error stop 3
end program reordered
