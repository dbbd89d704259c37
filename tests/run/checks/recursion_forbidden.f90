! flags: -fcheck=recursion
! expect-runtime-error
! NON_RECURSIVE forbids what Fortran 2018 allows by default.
non_recursive subroutine descend(depth)
  if (depth < 3) call ask_again(depth + 1)
end subroutine

subroutine ask_again(depth)
  call descend(depth)
end subroutine

program recursion_forbidden
  call descend(1.0)
end program
