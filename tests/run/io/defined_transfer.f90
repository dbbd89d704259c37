! Child statements go on in the record of their parent, in each form.
module fractions
  implicit none
  type :: ratio
    integer :: over = 0, under = 1
  contains
    procedure :: show, scan, save
    generic :: write (formatted) => show
    generic :: read (formatted) => scan
    generic :: write (unformatted) => save
  end type
contains
  subroutine show(self, unit, iotype, widths, status, message)
    class(ratio), intent(in) :: self
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    if (size(widths) > 0) write (unit, '(a,*(i0))') iotype, widths
    write (unit, '(i2,1x,i1)', iostat=status, iomsg=message) self%over, self%under
  end subroutine

  subroutine scan(self, unit, iotype, widths, status, message)
    class(ratio), intent(inout) :: self
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    read (unit, *, iostat=status, iomsg=message) self%over, self%under
    if (status /= 0 .or. self%under /= 0) return
    status = 77
    message = 'division by zero'
  end subroutine

  subroutine save(self, unit, status, message)
    class(ratio), intent(in) :: self
    integer, intent(in) :: unit
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, iostat=status, iomsg=message) real(self%over)/self%under
  end subroutine
end module

program defined_transfer
  use fractions
  implicit none
  type(ratio) :: values(2)
  character(40) :: text, message
  integer :: unit, status, last
  real :: quotients(2)

  text = '1 2, 3 4 5'
  read (text, *) values, last
  if (values(2)%under /= 4 .or. last /= 5) error stop 1
  write (text, '(dt,"|",dt"x"(7,8),i2)') values, 9
  if (text /= ' 1 2|DTx78 3 4 9') error stop 2

  open (newunit=unit, status='scratch', form='unformatted')
  write (unit) values, 9
  rewind (unit)
  read (unit) quotients, last
  if (any(quotients /= [0.5, 0.75]) .or. last /= 9) error stop 3

  text = '1 0'
  read (text, *, iostat=status, iomsg=message) values(1)
  if (status /= 77 .or. message /= 'division by zero') error stop 4
end program
