module generics
  interface alike
    module procedure first, second
  end interface
  interface operator(+)
    module procedure add
  end interface
contains
  subroutine first(a, b)
    optional :: b
  end subroutine
  subroutine second(a)          ! expect-error
  end subroutine
  integer function add(i, j)    ! expect-error
    intent(in) :: i, j
    add = i
  end function
end module
