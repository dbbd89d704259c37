! Implicit vertical mixing in each column of a grid, with work arrays for the tridiagonal solver.
module columns
  implicit none
  type state
    integer :: levels, cells
    real(8), allocatable :: t(:,:), k(:,:)
  end type
contains
  subroutine mix(s)
    type(state), intent(inout) :: s
    real(8) :: upper(s%levels), right(s%levels), pivot
    integer :: cell, l, n
    n = s%levels
    do cell = 1, s%cells
      pivot = 1/(1 + s%k(1,cell))
      upper(1) = -s%k(1,cell)*pivot
      right(1) = s%t(1,cell)*pivot
      do l = 2, n
        pivot = 1/(1 + s%k(l-1,cell) + s%k(l,cell) + s%k(l-1,cell)*upper(l-1))
        upper(l) = -s%k(l,cell)*pivot
        right(l) = (s%t(l,cell) + s%k(l-1,cell)*right(l-1))*pivot
      end do
      s%t(n,cell) = right(n)
      do l = n - 1, 1, -1
        s%t(l,cell) = right(l) - upper(l)*s%t(l+1,cell)
      end do
    end do
  end subroutine
end module

program column_physics
  use columns
  implicit none
  type(state) :: s
  integer :: cell, l, step
  s%levels = 72 + command_argument_count(); s%cells = 5000
  allocate(s%t(s%levels,s%cells), s%k(s%levels,s%cells))
  do cell = 1, s%cells
    do l = 1, s%levels
      s%t(l,cell) = 280 + 10*sin(0.1d0*l + cell); s%k(l,cell) = merge(0d0, 0.2d0 + 0.1d0*cos(0.01d0*cell*l), l == s%levels)
    end do
  end do
  do step = 1, 250; call mix(s); end do
  print '(es22.14)', sum(s%t), sum((s%t - 280)**2)
end program
