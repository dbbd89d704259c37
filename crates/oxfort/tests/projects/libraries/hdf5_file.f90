program hdf5_file
  use hdf5
  use h5lt
  use iso_c_binding
  implicit none
  integer(hid_t) :: file, space, set
  integer(hsize_t) :: extents(2) = [3, 2]
  integer :: error, i
  real(8), target :: field(3, 2), back(3, 2)
  integer :: counts(3)
  type(c_ptr) :: address
  field = reshape([(i / 4d0, i = 1, 6)], shape(field))
  call h5open_f(error)
  call h5fcreate_f('field.h5', H5F_ACC_TRUNC_F, file, error)
  call h5screate_simple_f(2, extents, space, error)
  call h5dcreate_f(file, 'field', H5T_NATIVE_DOUBLE, space, set, error)
  call h5dwrite_f(set, H5T_NATIVE_DOUBLE, field, extents, error)
  call h5ltmake_dataset_f(file, 'counts', 1, extents(:1), H5T_NATIVE_INTEGER, [7, 8, 9], error)
  call h5dclose_f(set, error)
  call h5sclose_f(space, error)
  call h5fclose_f(file, error)

  call h5fopen_f('field.h5', H5F_ACC_RDONLY_F, file, error)
  call h5dopen_f(file, 'field', set, error)
  address = c_loc(back)
  call h5dread_f(set, H5T_NATIVE_DOUBLE, address, error)
  call h5ltread_dataset_f(file, 'counts', H5T_NATIVE_INTEGER, counts, extents(:1), error)
  print '(6f5.2, 4i2)', back, counts, error
  call h5dclose_f(set, error)
  call h5fclose_f(file, error)
  call h5close_f(error)
end program
