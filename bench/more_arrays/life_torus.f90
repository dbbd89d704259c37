! Conway's game of life on a torus, with CSHIFT, WHERE and COUNT on integer and logical arrays.
program life_torus
  implicit none
  integer, parameter :: n = 600
  integer :: world(n, n), rows(n, n), neighbours(n, n), generation, i, j, seed
  integer(8) :: births, population

  seed = 12345
  do j = 1, n
    do i = 1, n
      seed = mod(seed*1103 + 12347, 1000003)
      world(i, j) = merge(1, 0, mod(seed, 7) < 3)
    end do
  end do
  births = 0
  population = 0
  do generation = 1, 1000
    rows = world + cshift(world, 1, 1) + cshift(world, -1, 1)
    neighbours = rows + cshift(rows, 1, 2) + cshift(rows, -1, 2) - world
    births = births + count(world == 0 .and. neighbours == 3)
    where (neighbours == 3)
      world = 1
    elsewhere (neighbours /= 2)
      world = 0
    end where
    population = population + sum(world)
  end do
  print '(i0)', births, population
end program life_torus
