! flags: -O3 -ffp-contract=off
! remark: jammed line 20
! remark: jammed line 30
! remark: tiled line 42
! remark: distributed line 52
! remark: versioned line 60
! remark: interchanged line 60
! remark: fused line 76
! remark: interchanged line 85
! Each loop here is changed in another way. The main program checks it against a formula, or a loop that cannot be.
module kernels
  implicit none
  integer, parameter :: n = 203
contains
  ! Each column needs the one before, a row further on.
  subroutine relax(u, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: u(m,m)
    integer :: i, j
    do j = 2, m - 1
      do i = 2, m - 1
        u(i,j) = (u(i-1,j) + u(i+1,j-1) + u(i-1,j+1))/4
      end do
    end do
  end subroutine
  subroutine solve(a, x, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: a(m,m), x(m)
    integer :: i, j
    do j = 1, m
      do i = 1, j - 1
        x(j) = x(j) - a(i,j)*x(i)/256
      end do
      x(j) = x(j)/(1 + a(j,j))
    end do
  end subroutine
  subroutine flip(a, b, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: a(m,m), b(m,m)
    integer :: i, j
    do j = 1, m
      do i = 1, m
        b(j,i) = b(j,i) + a(i,j)
      end do
    end do
  end subroutine
  real(8) function length(x, m)
    integer, intent(in) :: m
    real(8), intent(in) :: x(m)
    integer :: i
    length = 0
    do i = 1, m
      if (x(i) < 0.1d0) cycle
      length = length + sqrt(x(i))
    end do
  end function
  subroutine by_rows(p, q)
    real(8), pointer, intent(in) :: p(:,:), q(:,:)
    integer :: i, j
    do i = 1, size(p, 1)
      do j = 1, size(p, 2)
        p(i,j) = q(i,j) + 1
      end do
    end do
  end subroutine
  subroutine smooth(u, v, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: u(m,m), v(m,m)
    integer :: i, j
    do j = 2, m - 1
      do i = 1, m
        v(i,j) = u(i,j-1) + u(i,j+1)
      end do
    end do
    ! It has to stay one column behind.
    do j = 2, m - 1
      do i = 1, m
        u(i,j) = v(i,j)/2
      end do
    end do
  end subroutine
  subroutine cubes(a)
    real(8), intent(inout) :: a(n,n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        if (a(i,j) < 0.5d0) cycle
        a(i,j) = cube(a(i,j))
      end do
    end do
  end subroutine
  pure real(8) function cube(x)
    real(8), intent(in) :: x
    cube = x*x*x
  end function
end module

program reordered
  use kernels
  implicit none
  real(8), target :: a(n,n), b(n,n), x(n)
  real(8), volatile :: want(n,n), y(n), s
  real(8), pointer :: p(:,:), q(:,:)
  integer :: i, j
  call random_number(a); call random_number(x)
  want = a; b = a
  do j = 2, n - 1; do i = 2, n - 1; want(i,j) = (want(i-1,j) + want(i+1,j-1) + want(i-1,j+1))/4; end do; end do
  call relax(b, n)
  if (any(b /= want)) error stop 1
  s = 0
  do i = 1, n; if (x(i) >= 0.1d0) s = s + sqrt(x(i)); end do
  if (length(x, n) /= s) error stop 2
  y = x
  do j = 1, n; do i = 1, j - 1; y(j) = y(j) - a(i,j)*y(i)/256; end do; y(j) = y(j)/(1 + a(j,j)); end do
  call solve(a, x, n)
  if (any(x /= y)) error stop 3
  b = 1
  call flip(a, b, n)
  if (any(b /= 1 + transpose(a))) error stop 4
  p => b; q => a
  call by_rows(p, q)
  if (any(b /= a + 1)) error stop 5
  ! Now each row reads what the next stores, a column back.
  want = b
  do i = 1, n - 1; do j = 2, n; want(i,j) = want(i+1,j-1) + 1; end do; end do
  p => b(:n-1,2:); q => b(2:,:n-1)
  call by_rows(p, q)
  if (any(b /= want)) error stop 6
  want = a
  want(:,2:n-1) = (a(:,:n-2) + a(:,3:))/2
  call smooth(a, b, n)
  if (any(a /= want)) error stop 7
  want = merge(a, a*a*a, a < 0.5d0)
  call cubes(a)
  if (any(a /= want)) error stop 8
end program
