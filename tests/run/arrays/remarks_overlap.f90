! Each way of assigning overlapping sides without a whole temporary.
! remark: in-place line 27
! remark: no-temporary line 27
! remark: no-temporary line 30
! remark: no-in-place line 30
! remark: window line 33
! remark: no-temporary line 33
! remark: in-place line 36
! remark: no-temporary line 36
! remark: in-place line 39
! remark: no-temporary line 39
! remark: window line 43
! remark: no-temporary line 43
! remark: in-place line 47
! remark: no-temporary line 47
! remark: temporary line 50
! remark: conditional-temporary line 70
! remark: no-temporary line 70
program remarks_overlap
  implicit none
  integer, parameter :: n = 40
  integer, target :: a(n, n), old(n, n), v(n), w(n)
  integer, pointer :: p(:), q(:)
  integer :: i, j, k

  call reset
  a(2:, :) = a(:n-1, :)
  if (any(a(2:, :) /= old(:n-1, :))) error stop 1
  call reset
  a(2::2, :) = a(1::2, :)/a(1, 1)
  if (any(a(2::2, :) /= old(1::2, :)/old(1, 1))) error stop 2
  call reset
  a(:, 2:n-1) = a(:, :n-2) + a(:, 3:)
  if (any(a(:, 2:n-1) /= old(:, :n-2) + old(:, 3:))) error stop 3
  call reset
  a = a(:, n:1:-1)
  if (any(a /= old(:, n:1:-1))) error stop 4
  call reset
  a = 3*a - transpose(a)
  if (any(a /= 3*old - transpose(old))) error stop 5
  do k = -n, n
    call reset
    a = a + cshift(cshift(a, 3, 1), k, 2)
    if (any(a /= old + cshift(cshift(old, 3, 1), k, 2))) error stop 6
  end do
  call reset
  forall (j = 3:n) a(:, j) = a(:, j-2)
  if (any(a(:, 3:) /= old(:, :n-2))) error stop 7
  call reset
  v = v(w)
  if (any(v /= old(n:1:-1, 1))) error stop 8
  do k = 1, 21, 5
    call reset
    p => v(11:30)
    q => v(k:k+19)
    call add
    if (any(v(11:30) /= old(11:30, 1) + 3*old(k:k+19, 1))) error stop 9
  end do
contains
  subroutine reset
    do concurrent (i = 1:n, j = 1:n)
      old(i, j) = 2 + i*i + 7*j
    end do
    a = old
    v = old(:, 1)
    w = [(n + 1 - i, i = 1, n)]
  end subroutine reset

  subroutine add
    p = p + 3*q
  end subroutine add
end program remarks_overlap
