! An implied DO means the same whether or not it can become a section.
program implied_do
  implicit none
  character(40) :: text
  integer :: a(3, 3), chain(4), i, j, n

  a = reshape([(i, i=1, 9)], [3, 3])
  write (text, '(*(i1))') ((a(i, j), j=3, 1, -1), i=1, 2), (a(i, i), i=1, 3), (a(j, 1), j=2, 1)
  if (text /= '741852159' .or. i /= 4 .or. j /= 2) error stop 1

  text = '2 5 6 7'
  read (text, *) n, (a(i, 1), i=1, n), chain(i)
  if (any(a(:, 1) /= [5, 6, 3]) .or. chain(3) /= 7) error stop 2

  ! The first value read changes the column of the others.
  a = 1
  text = '2 8 9'
  read (text, *) (a(i, a(1, 1)), i=1, 3)
  if (any(a(:, 2) /= [1, 8, 9])) error stop 3

  read (text, *) chain([4, 1, 2])
  if (any(chain /= [8, 9, 7, 2])) error stop 4
end program
