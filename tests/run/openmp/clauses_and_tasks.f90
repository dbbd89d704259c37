! flags: -fopenmp
! with: parts/shared_state.f90
! env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
! remark: sharing line 26
! What the other cases leave out: a module's directives seen from another file, orphans, scans, and tasks that copy.
program clauses_and_tasks
  use omp_lib
  use shared_state, only: span, calls, add_later, fill
  implicit none
  integer :: i, j, running, last, total, prefix(10), before(10), grid(6, 6), bins(8)
  integer(omp_event_handle_kind) :: event
  integer(omp_lock_kind) :: lock
  integer, allocatable :: values(:), seen(:)
  real :: a(50), b(50)
  complex(8) :: z
  character(5) :: word
  type(span) :: extent

  calls = 7
  total = 0
  !$omp parallel copyin(calls) reduction(+:total)
  calls = calls + omp_get_thread_num()
  total = calls
  !$omp end parallel
  if (total /= 24 .or. calls /= 7) error stop 1
  !$omp parallel do reduction(widen:extent)
  do i = 3, 40
    extent = span(min(extent%low, i), max(extent%high, i))
  end do
  if (extent%low /= 3 .or. extent%high /= 40) error stop 2

  running = 100
  !$omp parallel do reduction(inscan, +:running)
  do i = 1, 10
    running = running + i
    !$omp scan inclusive(running)
    prefix(i) = running
  end do
  running = 0
  !$omp simd reduction(inscan, +:running)
  do i = 1, 10
    before(i) = running
    !$omp scan exclusive(running)
    running = running + i
  end do
  if (any(prefix /= [(100 + i * (i + 1) / 2, i = 1, 10)]) .or. any(before /= [(i * (i - 1) / 2, i = 1, 10)])) error stop 3

  !$omp parallel do lastprivate(conditional: last)
  do i = 1, 30
    if (mod(i, 13) == 0) last = i
  end do
  if (last /= 26) error stop 4

  grid = 0
  bins = 1
  !$omp parallel do collapse(2) reduction(+:bins(3:4))
  do j = 1, 6
    do i = 1, j
      grid(i, j) = 1
      bins(3) = bins(3) + 1
    end do
  end do
  if (sum(grid) /= 21 .or. any(bins /= [1, 1, 22, 1, 1, 1, 1, 1])) error stop 5

  allocate (seen(4))
  total = 0
  !$omp parallel private(word)
  call fill(a)
  !$omp workshare
  b = 2 * a + 1
  values = nint(a)
  !$omp end workshare
  !$omp single
  do i = 1, 4
    values = [(i, j = 1, i)]
    write (word, '(i5)') i
    !$omp task firstprivate(values)
    seen(i) = sum(values) + index(word, achar(48 + i))
    !$omp end task
  end do
  !$omp taskgroup task_reduction(+:total)
  do i = 1, 20
    !$omp task in_reduction(+:total)
    total = total + 1
    call add_later(total, i)
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp task detach(event) depend(out: last)
  last = 1
  !$omp end task
  call omp_fulfill_event(event)
  !$omp taskwait depend(in: last)
  last = last + 1
  !$omp end single
  !$omp end parallel
  if (any(b /= [(2 * i + 1, i = 1, 50)]) .or. any(seen /= [6, 9, 14, 21])) error stop 6
  if (total /= 230 .or. last /= 2) error stop 7

  z = 0
  last = 0
  total = 0
  call omp_init_lock(lock)
  !$omp parallel do private(j) allocate(omp_default_mem_alloc: j) schedule(dynamic)
  do i = 1, 300
    j = mod(7 * i, 101)
    !$omp atomic
    z = z + (1, 2)
    !$omp atomic compare
    if (last < j) last = j
    call omp_set_lock(lock)
    call count_one
    call omp_unset_lock(lock)
  end do
  if (z /= (300, 600) .or. last /= 100 .or. total /= 300) error stop 8
  call with_host(5)
contains
  subroutine count_one
    total = total + 1
  end subroutine

  subroutine with_host(n)
    integer, intent(in) :: n
    integer :: work(n), k
    associate (half => grid(1:n:2, 1))
      !$omp parallel do private(work)
      do k = 1, size(half)
        block
          integer :: own(n)
          own = k
          work = own
          half(k) = sum(work)
        end block
      end do
    end associate
    if (any(grid(1:5:2, 1) /= [5, 10, 15])) error stop 9
  end subroutine
end program
