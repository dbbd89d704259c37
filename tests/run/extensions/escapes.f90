! flags: -fbackslash
program escapes
  character(2, 4), parameter :: wide = 4_'\u20ac\xff'
  character(8) :: text
  if (ichar(wide(1:1)) /= 8364 .or. ichar(wide(2:2)) /= 255) error stop 1
  write (text, 10)
10 format ('a\tb')
  if (text /= 'a' // achar(9) // 'b') error stop 2
end program
