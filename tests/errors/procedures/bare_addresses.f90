! A bare address or value cannot stand for a dummy that is passed with its type, its bounds or its allocation.
program bare_addresses
  real :: x(3)
  call anything(3habc) ! expect-error
  call anything(%val(1)) ! expect-error
  call shaped(%ref(x)) ! expect-error
  call sized(%ref(x))
  call pointed(%ref(x(1))) ! expect-error
  call allocated_one(%val(1.0)) ! expect-error
  call text(4habcd) ! expect-error
contains
  subroutine pointed(a)
    real, pointer :: a
  end subroutine
  subroutine allocated_one(a)
    real, allocatable :: a
  end subroutine
  subroutine text(a)
    character(:), allocatable :: a
  end subroutine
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
