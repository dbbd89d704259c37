module calls
  implicit none
  interface choose
    module procedure of_integer
  end interface
contains
  subroutine of_integer(i)
    integer, intent(out) :: i
    i = 0
  end subroutine
  subroutine takes(a, p)
    real :: a(4)
    real, pointer, optional :: p
  end subroutine
  subroutine caller(fixed)
    integer, intent(in) :: fixed
    real :: x(4), short(2)
    call of_integer(1)          ! expect-error
    call of_integer(fixed)      ! expect-error
    call of_integer(x(1))       ! expect-error
    call choose(x)              ! expect-error
    call takes()                ! expect-error
    call takes(x, q=x(1))       ! expect-error
    call takes(x, x(1))         ! expect-error
    call takes(short)           ! expect-error
    x = takes(x)                ! expect-error
  end subroutine
end module

subroutine outside(i)
  call outside_too(1.0)         ! expect-error
  call outside_too(1, 2)        ! expect-error
end subroutine

subroutine outside_too(i)
end subroutine
