subroutine variables(a, b, n)
  implicit none
  integer, optional :: n
  real :: a(n)                        ! expect-error
  real, allocatable :: b(3)           ! expect-error
  real, intent(in) :: local           ! expect-error
  real, pointer, target :: both       ! expect-error
  real(3) :: odd                      ! expect-error
  integer :: twice
  real :: twice                       ! expect-error
  integer, parameter :: k = twice     ! expect-error
  character(*) :: open                ! expect-error
  character(:) :: deferred            ! expect-error
  real :: strided(:)                  ! expect-error
  integer :: pair(2) = [1, 2, 3]      ! expect-error
  character(len(circle)) :: circle    ! expect-error
end subroutine
