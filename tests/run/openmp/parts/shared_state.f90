module shared_state
  implicit none
  type span
    integer :: low = huge(1), high = -huge(1)
  end type
  integer :: calls = 0
  !$omp threadprivate(calls)
  !$omp declare reduction(widen : span : widen(omp_out, omp_in))
contains
  subroutine widen(whole, part)
    type(span), intent(inout) :: whole
    type(span), intent(in) :: part
    whole = span(min(whole%low, part%low), max(whole%high, part%high))
  end subroutine

  subroutine add_later(total, amount)
    integer :: total, amount
    !$omp task in_reduction(+:total)
    total = total + amount
    !$omp end task
  end subroutine

  subroutine fill(a)
    real :: a(:)
    integer :: i
    !$omp do
    do i = 1, size(a)
      a(i) = i
    end do
  end subroutine
end module
