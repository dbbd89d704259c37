! flags: -fcoarray=single
program cobounds
  implicit none
  integer, allocatable :: a(:)[:, :]
  integer :: n
  n = 3
  allocate(a(2)[2:n, -1:*])
  associate (b => a)
    if (any(lcobound(b) /= [2, -1]) .or. ucobound(b, 1) /= 3 .or. any(this_image(b) /= [2, -1])) error stop 1
    if (image_index(b, [2, -1]) /= 1 .or. image_index(b, [3, -1]) /= 0) error stop 2
  end associate
end program
