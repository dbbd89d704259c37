! Polymorphic and deferred-length temporaries in every kind of statement. Under valgrind this shows that none leaks.
module things
  implicit none
  integer :: alive = 0
  type :: text
    character(:), allocatable :: s
  end type
  type :: base
    type(text), allocatable :: words(:)
  contains
    procedure :: joined
    generic :: operator(+) => joined
  end type
  type, extends(base) :: counted
    class(*), allocatable :: payload
  end type
  type :: handle
    integer, pointer :: users => null()
  contains
    procedure :: share
    generic :: assignment(=) => share
    final :: leave
  end type
  type :: owner
    type(handle) :: h
    type(handle), allocatable :: more(:)
  end type
contains
  function joined(a, b) result(c)
    class(base), intent(in) :: a, b
    class(base), allocatable :: c
    allocate(c, source=a)
    c%words = [a%words, b%words]
  end function
  function made(s)
    character(*), intent(in) :: s
    class(base), allocatable :: made
    made = counted([text(s)], s // '!')
  end function
  elemental type(text) function loud(t)
    type(text), intent(in) :: t
    loud%s = t%s // '!'
  end function
  elemental integer function width(t)
    type(text), intent(in) :: t
    width = len(t%s)
  end function
  function padded(n) result(s)
    integer, intent(in) :: n
    character(:), allocatable :: s(:)
    allocate(character(n) :: s(2))
    s(:) = 'ab'
  end function
  impure elemental subroutine share(to, from)
    class(handle), intent(inout) :: to
    type(handle), intent(in) :: from
    call leave(to)
    to%users => from%users
    if (associated(to%users)) to%users = to%users + 1
  end subroutine
  impure elemental subroutine leave(it)
    type(handle), intent(inout) :: it
    if (.not. associated(it%users)) return
    it%users = it%users - 1
    if (it%users == 0) then
      deallocate(it%users)
      alive = alive - 1
    end if
    nullify(it%users)
  end subroutine
end module

program temporaries
  use things
  implicit none
  call polymorphic()
  call elementwise()
  call shared()
  if (alive /= 0) error stop 20
contains
  subroutine polymorphic()
    class(base), allocatable :: x, list(:)
    character(20) :: line
    integer :: i
    x = made('a') + made('bc') + made('def')
    if (sum(width(x%words)) /= 6) error stop 1
    do i = 1, 3
      select type (y => x + x)
      type is (counted)
        if (size(y%words) == 6) cycle
      end select
      error stop 2
    end do
    allocate(list(2), source=x + made('g'))
    list = list(2:1:-1)
    associate (z => list(1) + list(2))
      if (size(z%words) /= 8) error stop 3
      go to 10
    end associate
10  write(line, '(*(a))') padded(3), trim(adjustl(' ' // x%words(2)%s))
    if (line /= 'ab ab bc') error stop 4
    if (len(padded(4)) /= 4 .or. any(padded(2) // 'c' /= 'abc')) error stop 5
    call by_value(x)
    if (size(x%words) /= 3) error stop 6
  end subroutine
  subroutine by_value(it)
    class(base), value :: it
    deallocate(it%words)
  end subroutine
  subroutine elementwise()
    type(text), allocatable :: t(:)
    type(text) :: grid(2, 2)
    integer :: i
    t = [(text(repeat('x', i)), i = 1, 4)]
    t = loud(loud(t(4:1:-1)))
    if (any(width(t) /= [6, 5, 4, 3])) error stop 7
    where (width(t) > 4) t = loud(cshift(t, 1))
    if (any(width(t) /= [6, 5, 4, 3])) error stop 8
    forall (i = 1:4) t(i) = loud(t(5 - i))
    grid = transpose(reshape(t, [2, 2]))
    if (any([width(grid)] /= [4, 6, 5, 7])) error stop 9
    t = pack(merge(t, text(''), width(t) > 5), [.true., .false., .true., .true.])
    if (any(width(t) /= [0, 6, 7])) error stop 10
    t = [eoshift(t, 1, text('e')), spread(t(2), 1, 2)]
    if (any(width(t) /= [6, 7, 1, 6, 6])) error stop 11
    forall (i = 1:2) t(i)%s = t(3 - i)%s // '?'
    if (any(width(t(:2)) /= [8, 7])) error stop 12
    t(3) = (size(t) > 0 ? loud(t(3)) : t(1))
    if (t(3)%s /= "e!") error stop 15
  end subroutine
  subroutine shared()
    type(owner) :: a, b
    allocate(a%h%users, source=1)
    alive = 1
    allocate(a%more(2))
    a%more = a%h
    b = a
    if (a%h%users /= 6) error stop 13
    b = a
    if (a%h%users /= 6) error stop 14
  end subroutine
end program
