! flags: -fopenmp
! A COMMON block is threadprivate as a whole, never member by member.
subroutine member()
  integer :: a, b
  common /pair/ a, b
  !$omp threadprivate(a) ! expect-error
  a = b
end subroutine
