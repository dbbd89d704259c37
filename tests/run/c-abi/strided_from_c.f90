! C may pass a strided descriptor where a dummy is contiguous. The procedure works on a copy, and copies it back.
subroutine shaped(a) bind(c)
  integer, contiguous, optional :: a(0:)
  if (.not. present(a)) return
  if (lbound(a, 1) /= 0 .or. any(a /= [1, 3, 5])) error stop 1
  call add_ten(a)
end subroutine

subroutine any_rank(a) bind(c)
  integer, contiguous :: a(..)
  select rank (a)
  rank (1)
    if (any(a /= [11, 13, 15])) error stop 2
    call add_ten(a)
  end select
end subroutine

subroutine strings(s) bind(c)
  character(*) :: s(3)
  if (len(s) /= 2 .or. any(s /= ['ab', 'ef', 'ij'])) error stop 3
  s(2) = 'XY'
end subroutine

subroutine add_ten(a)
  integer :: a(3)
  a = a + 10
end subroutine

program strided_from_c
  interface
    integer function drive() bind(c)
    end function
  end interface
  if (drive() /= 0) error stop 4
end program
