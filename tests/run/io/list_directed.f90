! Separators, repeats, null values and gfortran's layout.
program list_directed
  implicit none
  character(100) :: text
  character(20) :: lines(2)
  character(6) :: word, other
  integer :: values(6), status
  complex :: z
  logical :: flag

  write (text, *) 1, 'a', 'b', .true., 1.5, 1d100
  if (text /= '           1 ab T   1.50000000       1.0000000000000000E+100') error stop 1
  write (text, *, delim='apostrophe') "it's", (1.0, -2.0)
  if (text /= " 'it''s'            (1.00000000,-2.00000000)") error stop 2

  values = -1
  text = '2*7, ,1* 4 / 9'
  read (text, *) values
  if (any(values /= [7, 7, -1, -1, 4, -1])) error stop 3
  lines = [character(20) :: 'bare "a ""b" ( 1.5,', ' -2e1 ) .false.']
  read (lines, *) word, other, z, flag
  if (word /= 'bare' .or. other /= 'a "b' .or. z /= (1.5, -20) .or. flag) error stop 4
  text = '(1,5;2)'
  read (text, *, decimal='comma') z
  if (z /= (1.5, 2)) error stop 5

  text = '1 2'
  read (text, *, iostat=status) values
  if (.not. is_iostat_end(status)) error stop 6
  text = '2147483648'
  read (text, *, iostat=status) values(1)
  if (status /= 5010) error stop 7
end program
