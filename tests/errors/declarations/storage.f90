subroutine storage(dummy)
  real :: a(4), b(4), c, d, e(2), f(3)
  common /one/ c
  common /two/ d
  common /three/ dummy                       ! expect-error
  equivalence (c, d)                         ! expect-error
  equivalence (a(1), b(1)), (a(2), b(3))     ! expect-error
  equivalence (c, f(2))                      ! expect-error
  data e(3) /1.0/                            ! expect-error
  data e(1) /'text'/                         ! expect-error
end subroutine

subroutine one                               ! expect-error
end subroutine
