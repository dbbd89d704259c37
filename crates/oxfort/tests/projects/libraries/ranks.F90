! Each rank sends a strided row to the next, and all add up their numbers.
program ranks
#ifdef F08
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
  type(MPI_Status) :: status
#else
  use mpi
  implicit none
  integer :: request, status(MPI_STATUS_SIZE)
#endif
  integer :: rank, count, total, error, length, table(2, 3), i
  integer, asynchronous :: received(3)
  character(MPI_MAX_OBJECT_NAME) :: name
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, count, error)
  if (count /= 2 .or. MPI_COMM_WORLD == MPI_COMM_NULL .or. MPI_Wtime() < 0) error stop 1
  table = reshape([(10 * rank + i, i = 1, 6)], [2, 3])
  call MPI_Irecv(received, 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request, error)
  call MPI_Send(table(2, :), 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, status, error)
  if (any(received /= 10 * (1 - rank) + [2, 4, 6])) error stop 2
  call MPI_Sendrecv_replace(received, 3, MPI_INTEGER, 1 - rank, 1, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  if (received(1) /= 10 * rank + 2) error stop 3
  total = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, error)
  if (rank == 0) print '(a, 1x, i0)', name(:length), total
  call MPI_Finalize(error)
end program
