! A bare address or value cannot stand for a dummy that is passed with its type or bounds.
program bare_addresses
  real :: x(3)
  call anything(3habc) ! expect-error
  call anything(%val(1)) ! expect-error
  call shaped(%ref(x)) ! expect-error
  call sized(%ref(x))
contains
  subroutine anything(a)
    class(*) :: a
  end subroutine
  subroutine shaped(a)
    real :: a(:)
  end subroutine
  subroutine sized(a)
    real :: a(*)
  end subroutine
end program
