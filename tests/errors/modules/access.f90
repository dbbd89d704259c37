module left
  integer :: same
  integer, private :: secret
  integer, protected :: guarded
  type box
    integer, private :: inside
  end type
end module

module right
  real :: same
end module

subroutine clashes
  use left
  use right
  type(box) :: b
  same = 1                    ! expect-error
  guarded = 1                 ! expect-error
  b%inside = 1                ! expect-error
end subroutine

subroutine asks
  use left, only: secret      ! expect-error
  use no_such_module          ! expect-error
end subroutine
