program rearranging
  implicit none
  integer :: a(2, 3) = reshape([1, 2, 3, 4, 5, 6], [2, 3]), two
  character(2) :: s(3) = ['ab', 'cd', 'ef']
  two = 2
  if (any([cshift(a, [1, -1], two)] /= [3, 6, 5, 2, 1, 4])) error stop 1
  if (any([eoshift(a, -1, [8, 9], two)] /= [8, 9, 1, 2, 3, 4]) .or. any(eoshift(s, two) /= ['ef', '  ', '  '])) error stop 2
  if (any([spread(a(:, 1), two - 1, two)] /= [1, 1, 2, 2]) .or. size(spread(s, 1, -two)) /= 0) error stop 3
  if (any([reshape(a, [two, 4], [0], [2, 1])] /= [1, 5, 2, 6, 3, 0, 4, 0])) error stop 4
  if (any(pack(a, a > 4, [0, 0, 9]) /= [5, 6, 9]) .or. any(pack(s, s /= 'cd') /= ['ab', 'ef'])) error stop 5
  if (any(unpack([7, 8], a(1, :) /= 3, -a(2, :)) /= [7, -4, 8])) error stop 6
  if (transfer(s(::two), 'abcd') /= 'abef' .or. size(transfer(s, [0])) /= 2 .or. transfer(real(two), 0) /= 2**30) error stop 7
  if (any(lbound(a(2:1, :)) /= 1) .or. any(ubound(a(:, ::two)) /= 2) .or. any(shape(transpose(a)) /= [3, 2])) error stop 8
end program
