! flags: -fmax-subrecord-length=16
! Record markers, subrecords, byte order and damaged files.
program unformatted_records
  implicit none
  character(*), parameter :: name = 'unformatted_records.tmp'
  type :: pair
    integer(1) :: tag
    real(8) :: value
  end type
  type(pair) :: pairs(2)
  integer :: unit, i, words(9), back(6), status, length

  open (newunit=unit, file=name, form='unformatted', status='replace')
  write (unit) [(i, i=1, 5)]
  write (unit) pair(1, 2d0), pair(3, 4d0)
  backspace (unit)
  read (unit) pairs
  if (any(pairs%tag /= [1, 3]) .or. any(pairs%value /= [2, 4])) error stop 1
  inquire (iolength=length) pairs
  if (length /= 18) error stop 2
  rewind (unit)
  back = 0
  read (unit) back(5:1:-2)
  if (any(back /= [3, 0, 2, 0, 1, 0])) error stop 3
  rewind (unit)
  read (unit, iostat=status) back
  if (status /= 5016) error stop 4
  close (unit)

  open (newunit=unit, file=name, access='stream')
  read (unit) words
  if (any(words /= [-16, 1, 2, 3, 4, 16, 4, 5, -4])) error stop 5
  write (unit, pos=1) 12, 1
  endfile (unit)
  close (unit)
  open (newunit=unit, file=name, form='unformatted')
  read (unit, iostat=status) back(:3)
  if (status /= 5017) error stop 6
  close (unit)

  open (newunit=unit, file=name, form='unformatted', convert='swap', status='replace')
  write (unit) 1
  close (unit)
  open (newunit=unit, file=name, access='stream')
  read (unit) words(:3)
  if (any(words(:3) /= [4, 1, 4]*2**24)) error stop 7
  close (unit, status='delete')
end program
