! Reads and writes that jump about in a file, while it grows from less than a buffer to more.
program direct_jumps
  implicit none
  integer :: model(6000), record(8), unit, last, step, at
  open(newunit=unit, status='scratch', access='direct', recl=32)
  do last = 1, size(model)
    model(last) = last
    write(unit, rec=last) spread(last, 1, 8)
    do step = 1, 3
      at = 1 + mod(7919*(last + step)*step, last)
      read(unit, rec=at) record
      if (any(record /= model(at))) error stop 1
      if (step == 2) then
        model(at) = -last
        write(unit, rec=at) spread(-last, 1, 8)
      end if
    end do
  end do
  read(unit, rec=size(model) + 1, iostat=step) record
  if (step == 0) error stop 2
end program
