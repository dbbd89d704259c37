! Each call has its own index, so none changes that of a running loop.
integer :: visits = 0
call visit(2)
if (visits /= 13) error stop
contains
  recursive subroutine visit(depth)
    integer :: depth, j
    visits = visits + 1
    do j = 1, merge(3, 0, depth > 0)
      call visit(depth - 1)
    end do
  end subroutine
end
