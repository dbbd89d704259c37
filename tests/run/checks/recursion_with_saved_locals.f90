! flags: -fcheck=recursion -std=f2018 -fno-automatic
! expect-runtime-error
! Both calls would have the same local variables.
subroutine descend(depth)
  if (depth < 3) call ask_again(depth + 1)
end subroutine

subroutine ask_again(depth)
  call descend(depth)
end subroutine

program recursion_with_saved_locals
  call descend(1.0)
end program
