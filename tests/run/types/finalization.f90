module logged
  implicit none
  character(:), allocatable :: log
  type base
    character :: tag = '?'
  contains
    final :: end_base, end_bases
  end type
  type, extends(base) :: child
    type(base), allocatable :: part
  contains
    final :: end_child
  end type
contains
  subroutine end_base(it)
    type(base), intent(inout) :: it
    log = log // it%tag
  end subroutine
  subroutine end_bases(them)
    type(base), intent(inout) :: them(:)
    log = log // achar(48 + size(them))
  end subroutine
  subroutine end_child(it)
    type(child), intent(inout) :: it
    log = log // '^'
  end subroutine
  type(base) function made(tag)
    character, intent(in) :: tag
    made%tag = tag
  end function
  subroutine expect(wanted, code)
    character(*), intent(in) :: wanted
    integer, intent(in) :: code
    if (log /= wanted) error stop code
    log = ''
  end subroutine
end module

program finalization
  use logged
  implicit none
  class(base), allocatable :: any_base, several(:)
  type(base) :: kept
  integer :: i
  log = ''
  do i = 1, 2
    block
      type(base) :: local
      local%tag = achar(96 + i)
      if (i == 1) cycle
      exit
    end block
  end do
  call expect('ab', 1)
  kept = made('m')
  call expect('?m', 2)
  allocate(child :: any_base)
  select type (any_base)
  type is (child)
    allocate(any_base%part)
    any_base%part%tag = 'p'
    any_base%tag = 'c'
  end select
  deallocate(any_base)
  call expect('^pc', 3)
  allocate(several(3))
  deallocate(several)
  call expect('3', 4)
  call overwrite(kept)
  call expect('m', 5)
contains
  subroutine overwrite(it)
    class(base), intent(out) :: it
    if (it%tag /= '?') error stop 6
  end subroutine
end program
