! Two chemicals that react and diffuse (the Gray-Scott model) grow a maze from a few drops.
program patterns
  implicit none
  integer, parameter :: width = 156, height = 96, steps = 12000
  real, parameter :: feed = 0.029, kill = 0.057
  character(*), parameter :: shades = ' .:-=+*#%@'
  real :: u(width, height), v(width, height), reaction(width, height), started, finished
  integer :: step, drop, x, y

  u = 1
  v = 0
  do drop = 1, 7
    x = 1 + mod(61*drop, width - 8)
    y = 1 + mod(37*drop*drop, height - 8)
    v(x:x+5, y:y+5) = 0.5
  end do

  call cpu_time(started)
  do step = 1, steps
    reaction = u*v**2
    u = u + 0.20*laplacian(u) - reaction + feed*(1 - u)
    v = v + 0.10*laplacian(v) + reaction - (feed + kill)*v
  end do
  call cpu_time(finished)

  v = v/maxval(v)
  do y = 1, height, 4
    print '(*(a))', (shade(v(x, y)), x = 1, width, 2)
  end do
  print '(i0, " cell updates in ", i0, " ms")', width*height*steps, nint(1000*(finished - started))

contains

  pure function laplacian(a)
    real, intent(in) :: a(:, :)
    real :: laplacian(size(a, 1), size(a, 2))
    laplacian = cshift(a, 1, 1) + cshift(a, -1, 1) + cshift(a, 1, 2) + cshift(a, -1, 2) - 4*a
  end function laplacian

  character function shade(level)
    real, intent(in) :: level
    integer :: k
    k = 1 + int(level*(len(shades) - 1))
    shade = shades(k:k)
  end function shade

end program patterns
