! flags: -std=f95
subroutine standard(a)
  integer, allocatable :: a(:)          ! expect-error
  integer, allocatable :: scalar        ! expect-error
end subroutine
