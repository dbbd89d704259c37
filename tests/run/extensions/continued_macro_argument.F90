! A macro's argument may hold a literal that is continued on the next line.
#define LENGTH(text) len(text)
program continued_macro_argument
  if (LENGTH("ab, &
      &c)") /= 6) error stop 1
end program
