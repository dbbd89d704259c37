! flags: -fcheck=recursion -std=f2008
! expect-runtime-error
! Fortran 2008 asks for RECURSIVE.
subroutine descend(depth)
  if (depth < 3) call ask_again(depth + 1)
end subroutine

subroutine ask_again(depth)
  call descend(depth)
end subroutine

program recursion_before_2018
  call descend(1.0)
end program
