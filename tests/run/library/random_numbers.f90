! A seed repeats the sequence, for scalars and for sections.
program random_numbers
  implicit none
  integer, allocatable :: seed(:), back(:)
  real(8) :: whole(2000), first
  integer :: length, i

  call random_seed(size=length)
  seed = [(i, i=1, length)]
  allocate (back(length))
  call random_seed(put=seed)
  call random_seed(get=back)
  if (any(back /= seed)) error stop 1
  whole = -1
  call random_number(whole(::2))
  if (any(whole(2::2) /= -1) .or. any(whole(::2) < 0) .or. any(whole >= 1)) error stop 2
  if (abs(sum(whole(::2))/1000 - 0.5) > 0.05) error stop 3
  call random_seed(put=seed)
  call random_number(first)
  if (first /= whole(1)) error stop 4

  call srand(1)
  if (irand() /= 16807) error stop 5
end program
