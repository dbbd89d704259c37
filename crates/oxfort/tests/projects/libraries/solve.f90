program solve
  use omp_lib
  real(8) :: a(2, 2) = reshape([2, 1, 1, 3], [2, 2]), b(2) = [4, 7]
  integer :: pivots(2), info, team
  team = 0
  !$omp parallel num_threads(2) reduction(+:team)
  team = team + omp_get_num_threads()
  !$omp end parallel
  if (team /= 4) error stop
  call dgesv(2, 1, a, 2, pivots, b, 2, info)
  print '(2f4.1)', b
end program
