! flags: -O3 -ffp-contract=off
! remark: product line 41
! remark: product line 50
! remark: product line 61
! remark: product line 70
! remark: product line 81
! remark: no-product line 91
! Each form of a product gives the bits that its loops define. The references go through a volatile sum.
program products
  implicit none
  integer, parameter :: m = 101, n = 67, l = 300
  real(8) :: a(m,l), b(l,n), c(m,n), want(m,n), z(l,n), cov(n,n), mean(n), t, alpha
  real :: p(l,l), q(l,l), r(l,l)
  real(8), volatile :: s
  real, volatile :: single
  integer :: i, j, k
  call random_number(a); call random_number(b); call random_number(z); call random_number(p); call random_number(q)
  call random_number(mean); call random_number(alpha)
  do j = 1, n
    do i = 1, m
      s = 2*alpha
      do k = 1, l
        s = s - a(i,k)*(alpha*b(k,j))
      end do
      want(i,j) = s
    end do
  end do
  c = 2
  call by_columns
  if (any(c /= want)) error stop 1
  c = 2*alpha
  call by_terms
  if (any(c /= want)) error stop 2
  c = 2
  call by_elements
  if (any(c /= want)) error stop 3
  call others
contains
  subroutine by_columns
    real(8) :: t
    do j = 1, n
      c(:,j) = alpha*c(:,j)
      do k = 1, l
        t = alpha*b(k,j)
        c(:,j) = c(:,j) - a(:,k)*t
      end do
    end do
  end subroutine
  subroutine by_terms
    do k = 1, l
      do j = 1, n
        do i = 1, m
          c(i,j) = c(i,j) - a(i,k)*(alpha*b(k,j))
        end do
      end do
    end do
    if (any([i, j, k] /= [m, n, l] + 1)) error stop 4
  end subroutine
  subroutine by_elements
    real(8) :: t
    do i = 1, m
      do j = 1, n
        t = alpha*c(i,j)
        do k = 1, l; t = t - a(i,k)*(alpha*b(k,j)); end do
        c(i,j) = t
      end do
    end do
  end subroutine
  subroutine others
    do i = 1, n
      do j = i, n
        t = 0
        do k = 1, l
          t = t + (z(k,i) - mean(i))*(z(k,j) - mean(j))
        end do
        cov(i,j) = t/l
        cov(j,i) = t/l
      end do
    end do
    r = 1
    do j = 1, l
      do i = 1, l
        do k = 1, l
          r(i,j) = r(i,j) + p(k,i)*q(k,j) + q(k,i)*p(k,j)
        end do
      end do
    end do
    call check_others
    ! Later sums read what earlier ones have stored.
    cov = 1d0/64
    do j = 1, n
      do i = 1, n
        do k = 1, n
          cov(i,j) = cov(i,j) + cov(i,k)*z(k,j)/64
        end do
      end do
    end do
    if (cov(1,n) <= cov(1,1)/2) error stop 7
  end subroutine
  subroutine check_others
    do j = 1, n
      do i = 1, j
        s = 0
        do k = 1, l; s = s + (z(k,i) - mean(i))*(z(k,j) - mean(j)); end do
        if (cov(i,j) /= s/l .or. cov(j,i) /= s/l) error stop 5
      end do
    end do
    do j = 1, l, 7
      do i = 1, l
        single = 1
        do k = 1, l; single = single + p(k,i)*q(k,j) + q(k,i)*p(k,j); end do
        if (r(i,j) /= single) error stop 6
      end do
    end do
  end subroutine
end program
