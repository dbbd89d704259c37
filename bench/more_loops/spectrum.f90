! A direct Fourier sum over unevenly spaced samples, and the distances between all pairs of spectra.
program spectrum
  implicit none
  integer, parameter :: samples = 1500, bins = 200, series = 60
  real(8) :: t(samples), y(samples), power(bins,series), distance(series,series), c, s, omega
  integer :: i, k, m, other
  do m = 1, series
    do i = 1, samples
      t(i) = i + 0.4d0*sin(3.1d0*i + m); y(i) = cos(0.01d0*m*t(i))
    end do
    do k = 1, bins
      omega = 0.004d0*k; c = 0; s = 0
      do i = 1, samples
        c = c + y(i)*cos(omega*t(i))
        s = s + y(i)*sin(omega*t(i))
      end do
      power(k,m) = (c*c + s*s)/samples
    end do
  end do
  do m = 1, series
    do other = 1, series
      distance(m,other) = 0
      do k = 1, bins
        distance(m,other) = distance(m,other) + abs(power(k,m) - power(k,other))
      end do
    end do
  end do
  print '(es22.14)', sum(power), sum(distance)
end program
