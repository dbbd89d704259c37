! Many temporaries alive at once, of lengths on both sides of what a thread keeps room for.
program short_temporaries
  implicit none
  integer :: n, i
  do n = 0, 200, 5
    if (nested(repeat('abc', n), 9) /= repeat('(', 9)//repeat('abc', n)//repeat(')', 9)) error stop 1
    associate (text => repeat('xyz', n))
      if (len(text) /= 3*n .or. any([(text(3*i - 2:3*i) /= 'xyz', i = 1, n)])) error stop 2
    end associate
  end do
contains
  recursive function nested(text, depth) result(whole)
    character(*), intent(in) :: text
    integer, intent(in) :: depth
    character(len(text) + 2*depth) :: whole
    if (depth == 0) then
      whole = text
    else
      whole = nested('('//text//')', depth - 1)
      if (whole(depth + 1:depth + len(text)) /= text) error stop 3
    end if
  end function
end program
