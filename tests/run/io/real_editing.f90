! Output of reals under each edit descriptor, scale factor and rounding mode.
program real_editing
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  real(real64) :: infinity

  call check('(f8.3)', -1.5d0, '  -1.500')
  call check('(f0.2)', 0.5d0, '.50')
  call check('(f3.2)', 0.25d0, '.25')
  call check('(f4.1)', 99.96d0, '****')
  call check('(2p,f8.1)', 1.25d0, '   125.0')
  call check('(sp,f6.1)', 2d0, '  +2.0')
  call check('(dc,f6.2)', 2.5d0, '  2,50')
  call check('(e12.4)', 12345.678d0, '  0.1235E+05')
  call check('(1p,e12.4)', 12345.678d0, '  1.2346E+04')
  call check('(-1p,d12.4)', 12345.678d0, '  0.0123D+06')
  call check('(e12.4)', 1d200, '  0.1000+201')
  call check('(es12.3e3)', 9.9996d-7, '  1.000E-006')
  call check('(en12.2)', 999999d0, '    1.00E+06')
  call check('(en12.2)', 0.01234d0, '   12.34E-03')
  call check('(g12.4,"|")', 12.5d0, '   12.50    |')
  call check('(g12.4)', 99995d0, '  0.1000E+06')
  call check('(g0)', 1.5d0, '1.5000000000000000')
  call check('(rn,f4.1)', 0.25d0, ' 0.2')
  call check('(rc,f4.1)', 0.25d0, ' 0.3')
  call check('(ru,f5.1)', 0.1d0, '  0.2')
  call check('(rd,f5.1)', -0.01d0, ' -0.1')
  call check('(rz,f5.1)', -0.19d0, ' -0.1')
  call check('(f32.30)', 0.1d0, '0.100000000000000005551115123126')
  infinity = huge(infinity)
  infinity = 2*infinity
  call check('(f9.1)', -infinity, '-Infinity')
  call check('(f4.1)', infinity, ' Inf')
contains
  subroutine check(format, value, expected)
    character(*), intent(in) :: format, expected
    real(real64), intent(in) :: value
    character(40) :: text
    write (text, format) value
    if (text /= expected) error stop format//' gave '//text
  end subroutine
end program
