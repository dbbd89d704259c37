#include "limits.h"
module field
  use kinds
  implicit none
  integer :: steps = 0
contains
  subroutine relax(u, source, total)
    real(dp), intent(inout) :: u(CELLS)
    real(dp), intent(in) :: source(CELLS)
    real(dp), intent(out) :: total
    integer :: i

    do i = 1, CELLS
      u(i) = u(i) + 2 * source(i)
    end do
    u = u(nint(source)) + u
    total = 0
    !$omp parallel do reduction(+: total) shared(u)
    do i = 1, CELLS
      total = total + SQUARE(u(i))
    end do
    COUNT_STEP
#ifdef VERBOSE
    print *, steps
#endif
  end subroutine relax
end module field
