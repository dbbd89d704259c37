program io
  character(8) :: text
  type holder
    integer, allocatable :: a(:)
  end type
  type(holder) :: h
  open (1, stauts='old')                 ! expect-error
  open (1, status='ancient')             ! expect-error
  open (file='a')                        ! expect-error
  write (*, '(i2') 1                     ! expect-error
  write (*, 20) 1                        ! expect-error
  write (text, *, rec=1) 1               ! expect-error
  write (*, *, advance='no') 1           ! expect-error
  read (*, *) 1                          ! expect-error
  print *, h                             ! expect-error
20 continue
end program
