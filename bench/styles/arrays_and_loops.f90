! Each kernel is written with array syntax and again as careful loops. Prints the least CPU time of each, and their ratio.
module kernels
  implicit none
  integer, parameter :: dp = kind(1d0)
  character(*), parameter :: names(*) = [character(12) :: 'chain', 'stencil', 'where', 'column sums', 'cshift', 'outer']
contains
  subroutine with_arrays(kernel, a, b, c, v)
    integer, intent(in) :: kernel
    real(dp), contiguous, intent(inout) :: a(:, :), b(:, :), c(:, :), v(:)
    integer :: n
    n = size(a, 1)
    select case (kernel)
    case (1)
      c = 0.5_dp*(a + b)
      a = 0.5_dp*a + 0.25_dp*c*c
    case (2)
      a(2:n-1, 2:n-1) = 0.25_dp*(a(1:n-2, 2:n-1) + a(3:n, 2:n-1) + a(2:n-1, 1:n-2) + a(2:n-1, 3:n))
    case (3)
      where (a > b)
        c = a - b
      elsewhere
        c = 2*b
      end where
    case (4)
      v = sum((a - b)**2, dim=2)
    case (5)
      c = cshift(a, 1, 1) + cshift(a, -1, 2)
    case (6)
      c = a - spread(v, 2, n)*spread(v, 1, n)
    end select
  end subroutine

  subroutine with_loops(kernel, a, b, c, v)
    integer, intent(in) :: kernel
    real(dp), contiguous, intent(inout) :: a(:, :), b(:, :), c(:, :), v(:)
    real(dp) :: before(size(a, 1)), current(size(a, 1))
    integer :: i, j, n, west
    n = size(a, 1)
    select case (kernel)
    case (1)
      do j = 1, n
        do i = 1, n
          c(i, j) = 0.5_dp*(a(i, j) + b(i, j))
          a(i, j) = 0.5_dp*a(i, j) + 0.25_dp*c(i, j)*c(i, j)
        end do
      end do
    case (2)
      do i = 1, n
        before(i) = a(i, 1)
      end do
      do j = 2, n - 1
        do i = 1, n
          current(i) = a(i, j)
        end do
        do i = 2, n - 1
          a(i, j) = 0.25_dp*(current(i-1) + current(i+1) + before(i) + a(i, j+1))
          before(i) = current(i)
        end do
      end do
    case (3)
      do j = 1, n
        do i = 1, n
          c(i, j) = merge(a(i, j) - b(i, j), 2*b(i, j), a(i, j) > b(i, j))
        end do
      end do
    case (4)
      do i = 1, n
        v(i) = 0
      end do
      do j = 1, n
        do i = 1, n
          v(i) = v(i) + (a(i, j) - b(i, j))**2
        end do
      end do
    case (5)
      do j = 1, n
        west = merge(n, j - 1, j == 1)
        do i = 1, n - 1
          c(i, j) = a(i+1, j) + a(i, west)
        end do
        c(n, j) = a(1, j) + a(n, west)
      end do
    case (6)
      do j = 1, n
        do i = 1, n
          c(i, j) = a(i, j) - v(i)*v(j)
        end do
      end do
    end select
  end subroutine
end module

program arrays_and_loops
  use kernels
  implicit none
  integer, parameter :: n = 300, calls = 400, rounds = 7
  real(dp), allocatable :: a(:, :), b(:, :), c(:, :), v(:)
  real(dp) :: least(2), started, finished
  integer :: kernel, round, style, k
  allocate(a(n, n), b(n, n), c(n, n), v(n))
  do kernel = 1, size(names)
    least = huge(least)
    do round = 1, rounds
      do style = 1, 2
        call random_number(a)
        call random_number(b)
        call random_number(v)
        call cpu_time(started)
        do k = 1, calls
          if (style == 1) call with_arrays(kernel, a, b, c, v)
          if (style == 2) call with_loops(kernel, a, b, c, v)
        end do
        call cpu_time(finished)
        least(style) = min(least(style), finished - started)
      end do
    end do
    print '(a, 2f8.4, f7.2)', names(kernel), least, least(1)/least(2)
  end do
end program
