! flags: -fcheck=all
! Since Fortran 2018 a procedure needs no prefix to be entered again, and each call has variables of its own.
module unmarked
  implicit none
  integer, parameter :: large = 40000
contains
  subroutine ping(depth, outer)
    integer, intent(in) :: depth, outer(large)
    integer :: own(large), words(large), halves(2, large / 2)
    equivalence (words, halves)
    own = depth
    words = -depth
    if (depth < 4) call pong(depth + 1, own)
    if (any(own /= depth) .or. any(outer /= depth - 1)) error stop 1
    if (any(halves /= -depth)) error stop 2
    call check_host
  contains
    subroutine check_host
      if (own(large) /= depth .or. words(1) /= -depth) error stop 3
    end subroutine
  end subroutine

  subroutine pong(depth, outer)
    integer, intent(in) :: depth, outer(large)
    call ping(depth, outer)
  end subroutine

  integer function total(depth)
    integer, intent(in) :: depth
    total = 0
    if (depth == 0) return
    block
      integer, target :: own(large)
      integer, pointer :: last
      last => own(large)
      own = depth
      total = through(depth - 1)
      total = total + last
      if (own(1) == depth) return
    end block
    error stop 4
  end function

  integer function through(depth)
    integer, intent(in) :: depth
    through = total(depth)
  end function
end module

program recursion_by_default
  use unmarked
  implicit none
  integer :: start(large) = 0, round
  do round = 1, 2
    call ping(1, start)
    if (total(5) /= 15) error stop 5
  end do
end program
