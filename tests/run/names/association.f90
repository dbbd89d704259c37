! USE and host association, renames, and generics that are merged across modules and hosts.
module first
  implicit none
  integer :: counter = 1, hidden = 2
  private :: hidden
  interface describe
    module procedure of_integer
  end interface
contains
  integer function of_integer(i)
    integer, intent(in) :: i
    of_integer = i + hidden
  end function
end module

module second
  use first, only: tally => counter
  implicit none
  interface describe
    module procedure of_real
  end interface
  interface abs
    module procedure abs_logical
  end interface
contains
  integer function of_real(x)
    real, intent(in) :: x
    of_real = 100 + int(x)
  end function
  integer function abs_logical(l)
    logical, intent(in) :: l
    abs_logical = merge(1, 0, l)
  end function
end module

program association
  use first, total => counter
  use second
  counter = 7.5 ! The rename frees the name, which is implicitly real.
  hidden = 0.5
  total = 3
  if (tally /= 3 .or. counter /= 7.5) error stop 1
  if (describe(1) /= 3 .or. describe(2.0) /= 102) error stop 2
  if (abs(.true.) /= 1 .or. abs(-4) /= 4) error stop 3
  n = 5
  call inner
  if (n /= 6) error stop 4
contains
  subroutine inner
    interface describe
      integer function of_text(s)
        character(*), intent(in) :: s
      end function
    end interface
    if (describe('abc') /= 3 .or. describe(1) /= 3) error stop 5
    n = n + 1
  end subroutine
end program

integer function of_text(s)
  character(*), intent(in) :: s
  of_text = len(s)
end function
