! env: GFORTRAN_UNFORMATTED_BUFFER_SIZE=64
! Seeded reads, writes and truncations of a stream, of sizes either side of its buffer's, against a copy in memory.
program buffer_model
  implicit none
  integer, parameter :: most = 1000
  integer(1) :: model(2*most), piece(150)
  integer(8) :: state = 12345
  integer :: unit, step, at, count, length, reported, status, i

  open (newunit=unit, status='scratch', access='stream')
  model = 0
  length = 0
  at = 1
  do step = 1, 20000
    if (below(3) == 0 .or. at > most) at = 1 + below(min(most, length + 20))
    count = 1 + below(merge(150, 12, below(4) == 0))
    select case (below(20))
    case (0)
      at = min(at, length + 1)
      write (unit, pos=at)
      endfile (unit)
      length = at - 1
      model(at:) = 0
    case (1)
      inquire (unit, size=reported)
      if (reported /= length) error stop 1
    case (2:10)
      piece(:count) = [(int(below(100), 1), i=1, count)]
      write (unit, pos=at) piece(:count)
      model(at:at + count - 1) = piece(:count)
      at = at + count
      length = max(length, at - 1)
    case default
      read (unit, pos=at, iostat=status) piece(:count)
      if (is_iostat_end(status) .neqv. at + count - 1 > length) error stop 2
      if (status == 0 .and. any(piece(:count) /= model(at:at + count - 1))) error stop 3
      at = at + count
    end select
  end do
contains
  integer function below(limit)
    integer, intent(in) :: limit
    state = mod(48271*state, 2147483647_8)
    below = int(mod(state, int(limit, 8)))
  end function
end program
