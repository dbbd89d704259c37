! An internal procedure that does defined output sees its host's variables.
module internal_defined_output_types
  implicit none
  type :: box
    integer :: item
  end type
contains
  function shown(offset) result(text)
    integer, intent(in) :: offset
    character(8) :: text
    interface write(formatted)
      procedure show
    end interface
    write (text, '(dt)') box(1)
  contains
    subroutine show(object, unit, style, widths, status, message)
      class(box), intent(in) :: object
      integer, intent(in) :: unit, widths(:)
      character(*), intent(in) :: style
      integer, intent(out) :: status
      character(*), intent(inout) :: message
      write (unit, '(i0)', iostat=status, iomsg=message) object%item + offset
    end subroutine
  end function
end module

program internal_defined_output
  use internal_defined_output_types
  if (shown(41) /= '42') error stop 1
end program
