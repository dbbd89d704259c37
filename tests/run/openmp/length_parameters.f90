! flags: -fopenmp
! env: OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
! An object with length parameters can be shared, and a private copy has the original's parameters.
program length_parameters
  implicit none
  type :: vector(n)
    integer, len :: n
    integer :: items(n)
  end type
  type(vector(3)) :: fixed, own(2)
  type(vector(:)), allocatable :: held
  fixed%items = [1, 2, 3]
  allocate (vector(4) :: held)
  !$omp parallel private(own, held)
  if (any(fixed%items /= [1, 2, 3])) error stop 1
  if (size(own(2)%items) /= 3 .or. held%n /= 4) error stop 2
  own(2)%items = fixed%items
  held%items = 2
  if (sum(own(2)%items) + sum(held%items) /= 14) error stop 3
  !$omp end parallel
end program
