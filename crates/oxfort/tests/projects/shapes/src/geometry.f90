module geometry
  use iso_c_binding, only: c_double
  implicit none
  interface
    module function perimeter(sides)
      real(c_double), intent(in) :: sides(:)
      real(c_double) :: perimeter
    end function
  end interface
contains
  function area(side)
    real(c_double), intent(in) :: side
    real(c_double) :: area
    area = side**2
  end function

  subroutine report(side) bind(c)
    real(c_double), value :: side
    print '(a, f0.1)', 'area ', area(side)
  end subroutine
end module
