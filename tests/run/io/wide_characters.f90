! Kind 4 in internal units and in UTF-8 files.
program wide_characters
  implicit none
  integer, parameter :: ucs4 = selected_char_kind('iso_10646')
  character(3, ucs4) :: word, back
  character(8, ucs4) :: line
  integer :: unit, bytes, number

  word = char(int(z'e9'), ucs4)//char(int(z'20ac'), ucs4)//ucs4_'z'
  write (line, '(a,i3)') word, 42
  if (line /= word//ucs4_' 42') error stop 1
  read (line, *) back, number
  if (back /= word .or. number /= 42) error stop 2

  open (newunit=unit, status='scratch', encoding='utf-8')
  write (unit, '(a,i2)') word, 7
  inquire (unit, size=bytes)
  rewind (unit)
  read (unit, '(a3,i2)') back, number
  if (bytes /= 9 .or. back /= word .or. number /= 7) error stop 3
end program
