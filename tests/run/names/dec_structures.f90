! flags: -fdec
program dec_structures
  structure /word/
    integer :: tag /7/
    union
      map
        integer(4) :: whole
      end map
      map
        integer(2) :: low, high
      end map
    end union
  end structure
  record /word/ word
  word.whole = 65536 * 3 + 2
  if (word.tag /= 7 .or. word.low /= 2 .or. word.high /= 3) error stop 1
  if ((12 .and. 10) /= 8) error stop 2
end program
