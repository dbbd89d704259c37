#define SIDE 1.5d0
program main
  use geometry
  implicit none
  interface
    real(c_double) function doubled(x) bind(c)
      import
      real(c_double), value :: x
    end function
  end interface
  call report(doubled(SIDE))
  if (perimeter([1d0, 2d0, 3d0]) /= 6) error stop
end program
