program operations
  implicit none
  character(6) :: s
  character(:), allocatable :: d
  character(3) :: list(3)
  character(kind=4, len=3) :: wide
  integer :: i
  s = 'abcdef'
  s(2:) = s(:4)
  if (s /= 'aabcd') error stop 1
  if (index(s, 'a', .true.) /= 2 .or. scan(s, 'dc') /= 4 .or. verify(s, 'ab') /= 4 .or. adjustr(s) /= ' aabcd') error stop 2
  d = ''
  do i = 1, 3
    d = d // repeat(achar(96 + i), i)
  end do
  d = d(2:)
  if (d /= 'bbccc' .or. len(d) /= 5 .or. len(d(4:2)) /= 0) error stop 3
  list = [(d(i:i + 1), i = 1, 3)]
  list = list(3:1:-1)(1:1) // list
  if (any(list /= ['cbb', 'bbc', 'bcc'])) error stop 4
  if (max(s, d, 'b') /= d .or. 'a' > 'a' // achar(200) .or. ichar(achar(200 + i - i)) /= 200) error stop 5
  wide = d(2:3)
  if (wide /= 4_'bc' .or. len_trim(wide) /= 2) error stop 6
end program
