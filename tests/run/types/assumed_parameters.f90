! A pointer or allocatable dummy assumes length parameters from an actual argument that is not set.
module assumed_parameters_types
  implicit none
  type :: table(rows, columns)
    integer, len :: rows, columns
    integer :: cells(rows, columns)
  end type
  type, extends(table) :: titled(width)
    integer, len :: width
    character(width) :: title
  end type
contains
  subroutine make(label, made, other)
    character(*), intent(in) :: label
    type(table(*, 2)), allocatable, intent(out) :: made
    type(table(*, *)), pointer, optional :: other(:)
    if (label /= 'abc' .or. len(label) /= 3) error stop 1
    call inside()
    if (present(other)) allocate (table(*, *) :: other(2))
  contains
    subroutine inside()
      allocate (table(*, 2) :: made)
    end subroutine
  end subroutine

  subroutine pass_on(made)
    type(table(*, 2)), allocatable :: made
    if (made%rows /= 5) error stop 2
    call make('abc', made)
  end subroutine

  subroutine extend(made)
    class(table(*, *)), allocatable :: made
    allocate (titled(*, *, 6) :: made)
  end subroutine

  function rows_of(pointed) result(zeros)
    type(table(*, *)), pointer, intent(in) :: pointed
    integer :: zeros(pointed%rows)
    zeros = 0
  end function
end module

program assumed_parameters
  use assumed_parameters_types
  implicit none
  type(table(3, 2)), allocatable :: fixed
  type(table(4, 1)), pointer :: many(:)
  type(table(7, 1)), target :: plain
  class(table(2, 3)), allocatable :: open
  call make('abc', fixed, many)
  if (any(shape(fixed%cells) /= [3, 2]) .or. any(shape(many(2)%cells) /= [4, 1])) error stop 3
  deallocate (many)
  call automatic(5)
  call extend(open)
  select type (open)
  type is (titled(*, *, *))
    if (any(shape(open%cells) /= [2, 3]) .or. len(open%title) /= 6) error stop 4
  class default
    error stop 5
  end select
  if (size(rows_of(plain)) /= 7) error stop 6
contains
  subroutine automatic(rows)
    integer, intent(in) :: rows
    type(table(rows, 2)), allocatable :: made
    call pass_on(made)
    if (size(made%cells) /= 10) error stop 7
  end subroutine
end program
