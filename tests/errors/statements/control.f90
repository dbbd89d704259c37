program control
  integer :: i, a(3)
  integer, pointer :: p
  integer, allocatable :: b(:)
  do i = 1, 3
    i = 2                                ! expect-error
  end do
  exit                                   ! expect-error
  go to 99                               ! expect-error
  go to 10                               ! expect-error
  block
10  continue
  end block
  if (i) stop                            ! expect-error
  select case (i)
  case (1:5)
  case (5)                               ! expect-error
  end select
  p => i                                 ! expect-error
  allocate (a(3))                        ! expect-error
  allocate (b(2, 2))                     ! expect-error
  where (a > 0) i = 1                    ! expect-error
  do concurrent (i = 1:3) default(none)
    a(i) = 0                             ! expect-error
  end do
end program
