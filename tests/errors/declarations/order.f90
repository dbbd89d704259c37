! flags: -std=f2018
subroutine bounds(n, a)
  implicit none
  real :: a(n)   ! expect-error
  integer :: n
end
subroutine group
  namelist /g/ q   ! expect-error
  integer :: q
end
subroutine constant
  real :: a(k)   ! expect-error
  integer, parameter :: k = 3
end
subroutine confirmed(a, n)
  real :: a(n)
  common /c/ x
  integer :: n, x
end
subroutine limits
  i = 5
  print *, [(i, i = 1, i)]   ! expect-error
end
block data
  integer :: lost   ! expect-error
  data lost /1/
end
