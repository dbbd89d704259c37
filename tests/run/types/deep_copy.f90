program deep_copy
  implicit none
  type node
    character(:), allocatable :: name
    integer :: weight = 3
    type(node), allocatable :: children(:)
  end type
  call run()
contains
  subroutine run()
    type(node) :: root, copy
    type(node), allocatable :: list(:)
    integer :: i
    root%name = 'root'
    allocate(root%children(2))
    root%children(1)%name = 'left'
    root%children(2)%name = 'right'
    allocate(root%children(2)%children(1))
    root%children(2)%children(1)%name = 'leaf'
    copy = root
    copy%children(1)%name = 'changed'
    if (root%children(1)%name /= 'left') error stop 1
    ! The value hangs from the variable that it replaces.
    root = root%children(2)
    if (root%name /= 'right' .or. root%children(1)%name /= 'leaf') error stop 2
    allocate(list(0))
    do i = 1, 3
      list = [list, node(repeat('x', i), i)]
    end do
    list = list(3:1:-1)
    if (list(1)%name /= 'xxx' .or. any(list%weight /= [3, 2, 1])) error stop 3
    list(2:) = list(1)
    if (list(3)%name /= 'xxx') error stop 4
    call forget(list(1))
    if (allocated(list(1)%name) .or. list(1)%weight /= 3) error stop 5
    call move_alloc(copy%children(2)%children, list)
    if (list(1)%name /= 'leaf' .or. allocated(copy%children(2)%children)) error stop 6
  end subroutine
  subroutine forget(it)
    type(node), intent(out) :: it
  end subroutine
end program
