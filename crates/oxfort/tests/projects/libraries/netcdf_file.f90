program netcdf_file
  use netcdf
  implicit none
  integer :: file, dimensions(2), variable, i
  real(8) :: field(6, 2), back(3, 2)
  character(10) :: units
  field = reshape([(i / 4d0, i = 1, 12)], shape(field))
  call check(nf90_create('field.nc', ior(nf90_clobber, nf90_netcdf4), file))
  call check(nf90_def_dim(file, 'x', 3, dimensions(1)))
  call check(nf90_def_dim(file, 'y', 2, dimensions(2)))
  call check(nf90_def_var(file, 'field', nf90_double, dimensions, variable, deflate_level=1))
  call check(nf90_put_att(file, variable, 'units', 'kelvin'))
  call check(nf90_enddef(file))
  call check(nf90_put_var(file, variable, field(::2, :), start=[1, 1]))
  call check(nf90_close(file))

  call check(nf90_open('field.nc', nf90_nowrite, file))
  call check(nf90_inq_varid(file, 'field', variable))
  call check(nf90_get_var(file, variable, back))
  call check(nf90_get_att(file, variable, 'units', units))
  print '(6f5.2, 1x, a)', back, trim(units)
  print '(a)', trim(nf90_strerror(nf90_inq_varid(file, 'missing', variable)))
  call check(nf90_close(file))
contains
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop nf90_strerror(status)
  end subroutine
end program
