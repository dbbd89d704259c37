module purity
  integer :: total
contains
  subroutine noisy
  end subroutine
  pure subroutine quiet(n)
    integer, intent(in) :: n
    integer :: kept = 0            ! expect-error
    total = n                      ! expect-error
    print *, n                     ! expect-error
    call noisy                     ! expect-error
    stop                           ! expect-error
  end subroutine
  pure integer function loose(n)   ! expect-error
    loose = n
  end function
  elemental subroutine each(a)     ! expect-error
    real, intent(in) :: a(2)
  end subroutine
end module
