do i = 2, m, 2
  do j = 2, m
    do k = 2, m
      c(i, j-1) = 0.5d0*c(i, j-1) + 0.25d0*b(k, i)*b(k, i)
      c(i-1, j) = 0.5d0*c(i-1, j) + 0.25d0*x(j+1)*b(j, k-1)
    end do
    do k = 2, m
      c(i, j-1) = 0.5d0*a(j, k-1) + 0.25d0*b(i+1, k)*x(j)
      c(i, j-1) = 0.5d0*b(k-1, j) + 0.25d0*a(j+1, i)*b(j, k+1)
    end do
  end do
end do
