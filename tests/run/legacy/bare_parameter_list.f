! flags: -std=legacy
! With no blanks to go by, a comma tells DEC's PARAMETER from an
! assignment.
      program bare parameter list
      parameter m = 2, n = 3
      integer a(m, n)
      parameters = 4
      if (size(a) .ne. 6 .or. parameters .ne. 4) stop 1
      end
