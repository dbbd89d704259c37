! A TYPE(*) dummy hands on the type of its actual argument, and a scalar counts as contiguous.
program assumed_type
  use iso_c_binding
  interface
    integer(c_int) function classify(x) bind(c)
      import
      type(*) :: x(..)
    end function
  end interface
  integer(c_short) :: shorts(6) = 0
  complex(c_double) :: pairs(2) = 0
  if (classify(pairs(1)) /= 2) error stop 1
  if (relay(pairs) /= 2) error stop 2
  if (relay(shorts(::2)) /= -1) error stop 3
contains
  integer function relay(x)
    type(*) :: x(:)
    relay = classify(x)
  end function
end program
