! flags: -O3 -ftree-parallelize-loops=2 --param=parloops-min-work=1
! remark: versioned line 25
! What is known of a variable before a nest does not hide what the nest stores there, under whatever name.
program aliases
  implicit none
  integer, target :: a(200), total
  integer, pointer :: p(:), running
  integer :: i, first
  a = [(i, i = 1, 200)]
  first = 1 + command_argument_count()
  call check_length(blanks(a), 100*101/2)
  call check_length(blanks(a(101:)), 100*301/2)
  p => a; running => total
  total = 5
  call gather(p, running)
  if (total /= 5 + 200*201/2) error stop 2
  running => a(200)
  call gather(p, running)
  if (a(200) /= 200*201) error stop 3
contains
  subroutine gather(p, running)
    integer, pointer, intent(in) :: p(:), running
    integer :: i
    running = running + 0
    do i = 1, size(p)
      running = running + p(i)
    end do
  end subroutine
  function blanks(values)
    integer :: values(:)
    character(sum(values(first:100))) :: blanks
    blanks = ''
  end function
  subroutine check_length(text, length)
    character(*), intent(in) :: text
    integer, intent(in) :: length
    if (len(text) /= length) error stop 1
  end subroutine
end program
