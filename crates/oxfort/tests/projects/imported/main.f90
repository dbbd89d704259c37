program main
  use relay
  use base
  use iso_c_binding
  implicit none
  type(heavy_point) :: heavy
  type(point), target :: points(3)
  integer, target :: a(3, 4)
  integer, pointer :: ids(:)
  integer :: i
  real, allocatable :: field(:, :)
  character(3) :: words(3) = ['abc', 'def', 'ghi']
  character(:), allocatable :: text
  character(40) :: line

  if (answer /= 42 .or. labelled /= 7 .or. third /= 1 / 3.0_16) error stop 1
  if (least /= tiny(1.0) .or. sign(1.0, minus_zero) > 0) error stop 2
  if (lbound(roots, 1) /= -1 .or. roots(0) /= (0.1, -4)) error stop 3
  if (any(origin%at /= [1.5d0, -2d-3]) .or. origin%tag /= 'x\' .or. c_associated(origin%handle)) error stop 4
  if (heavy%tag /= "a'b" .or. any(heavy%at /= 0.5) .or. associated(heavy%next) .or. .not. heavy%is_fixed) error stop 5
  if (.not. kept == heavy%point .or. kept .eq. origin) error stop 6

  a = reshape([(i, i = 1, 12)], shape=[3, 4])
  if (total(a(2, 4:1:-1)) /= 11026 .or. total(a(::2, :)) /= 52) error stop 7
  if (total(a, weights=a(1, :)) /= 6 + 15 * 4 + 24 * 7 + 33 * 10) error stop 8
  if (any((a(:, 2) .plus. 2) /= [4, 5, 6, 2, 2])) error stop 9
  if (any(padded_words(words(::2), 'xy  ') /= ['abcxy', 'ghixy'])) error stop 10
  if (greeting('you') // '|' /= 'hello you|') error stop 11
  call extend(text)
  call extend(text)
  if (text /= '<>>' .or. len(text) /= 3) error stop 12
  call shout(words(:)(2:), 'XYZ')
  if (any(words /= ['abc', 'def', 'gXY'])) error stop 13
  if (any(evens(3) /= [2, 4, 6]) .or. size(evens(0)) /= 0) error stop 14
  call remake(field)
  call remake(field)
  if (any(lbound(field) /= [-1, 1]) .or. sum(field) /= 15) error stop 15
  points%id = [10, 20, 30]
  call point_at_ids(points, ids)
  if (any(ids /= [10, 20, 30]) .or. last_of(ids) /= 30 .or. total(points%id) /= 10060) error stop 16
  if (rank_and_size(a(:2, :)) /= 208 .or. rank_and_size(1.0) /= 1) error stop 17
  if (applied(twice, pair(4, 1)) /= 9) error stop 18

  if (allocated(grid) .or. associated(chosen)) error stop 19
  call set_state()
  if (head /= 1 .or. padded /= 2 .or. third_entry /= 5 .or. loose_end /= 8 .or. hook(4) /= 8) error stop 20
  if (grid(2, 3) /= 6 .or. any(chosen /= [6, 4, 2])) error stop 21
  grid(1, 2:) = grid(1, :2)
  if (grid_corner() /= 3 + 6) error stop 22
  deallocate(grid)
  allocate(grid(0:1, 5), source=1.0)
  if (grid_corner() /= 11) error stop 23
  grid = field
  if (grid_corner() /= 8.5) error stop 24
  chosen => a(3, :)
  if (last_of(chosen) /= 12) error stop 25
  line = '&counts calls=9 /'
  read(line, counts)
  call set_state()
  if (calls /= 10) error stop 26
end program
