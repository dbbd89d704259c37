module shared_values
  integer :: i = 1
  integer :: j = 2   ! expect-error
  equivalence (i, j)
end
module solver
contains
  subroutine start() bind(c, name='Solver')   ! expect-error
  end
end
subroutine shared_values_user(b)
  b(c) = 0   ! expect-error
end
program main
  print *, main   ! expect-error
  call main   ! expect-error
end
