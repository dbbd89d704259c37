module types
  implicit none
  type chain
    type(chain) :: rest               ! expect-error
  end type
  type, abstract :: base
  contains
    procedure(action), deferred :: act
  end type
  type, extends(base) :: unfinished   ! expect-error
  end type
  type, extends(base) :: different
  contains
    procedure :: act                  ! expect-error
  end type
  type, bind(c) :: shared
    integer, pointer :: p             ! expect-error
  end type
  type(base) :: abstract_object       ! expect-error
  class(base) :: fixed                ! expect-error
  type(missing) :: unknown            ! expect-error
  abstract interface
    subroutine action(self)
      import
      class(base), intent(in) :: self
    end subroutine
  end interface
contains
  subroutine act(self, extra)
    class(different), intent(in) :: self
    integer :: extra
  end subroutine
end module
