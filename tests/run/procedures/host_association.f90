module walker
  implicit none
contains
  ! Each activation's internal procedure sees that activation's variables.
  recursive integer function nest(depth, name, earlier) result(total)
    integer, intent(in) :: depth
    character(*), intent(in) :: name
    procedure(integer), optional :: earlier
    integer :: cells(depth:2*depth)
    integer, allocatable :: extra(:)
    cells = depth
    extra = [depth, depth]
    total = 0
    if (present(earlier)) total = earlier()
    if (depth < 3) total = total + nest(depth + 1, name // 'x', mine)
  contains
    integer function mine()
      mine = sum(helper()) + 100*len(name) + 1000*lbound(cells, 1)
    end function
    function helper()
      integer :: helper(size(cells) + 2)
      helper = [cells, extra]
    end function
  end function
end module

program host_association
  use walker
  if (nest(1, 'a') /= 1104 + 2210) error stop 1
end program
