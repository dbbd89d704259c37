! Only the operations that the standard lists can reduce.
program reduce_operation
  real :: total
  do concurrent (i = 1:2) reduce(max: total)
  end do
  do concurrent (i = 1:2) reduce(/: total) ! expect-error
  end do
  do concurrent (i = 1:2) reduce(mean: total) ! expect-error
  end do
end program
