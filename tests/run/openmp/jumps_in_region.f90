! flags: -fopenmp
! env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
! A jump within a construct leaves its private copies alive.
module jumps_in_region_types
  implicit none
  type :: counted
    integer :: value = 0
  contains
    final :: note
  end type
  integer :: finalized = 0
contains
  subroutine note(object)
    type(counted), intent(inout) :: object
    object%value = -1
    !$omp atomic
    finalized = finalized + 1
  end subroutine
end module

program jumps_in_region
  use jumps_in_region_types
  implicit none
  integer, allocatable :: work(:)
  type(counted) :: object
  integer :: i, status
  work = [1, 2, 3]
  !$omp parallel firstprivate(work) private(i, object) num_threads(3)
  object%value = 5
  do i = 1, 3
    if (i == 2) exit
  end do
  if (.not. allocated(work)) error stop 1
  if (any(work /= [1, 2, 3]) .or. object%value /= 5) error stop 2
  !$omp end parallel
  if (finalized /= 3) error stop 3

  !$omp parallel sections firstprivate(work) private(status)
  !$omp section
  block
    character :: text
    text = 'x'
    read (text, *, err=10) status
    error stop 4
  end block
10 if (.not. allocated(work)) error stop 5
  !$omp end parallel sections

  call automatic(4)
contains
  subroutine automatic(n)
    integer, intent(in) :: n
    integer :: scratch(n), totals(n), i
    totals = 0
    !$omp parallel do private(scratch) reduction(+:totals)
    do i = 1, 8
      scratch = i
      if (i == 3) cycle
      totals = totals + scratch
    end do
    if (any(totals /= 33)) error stop 6
  end subroutine
end program
