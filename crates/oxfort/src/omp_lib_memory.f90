! The part of the module omp_lib that deals with memory.
type, bind(c) :: omp_alloctrait
  integer(omp_alloctrait_key_kind) :: key
  integer(omp_alloctrait_val_kind) :: value
end type

interface
  integer(8) function omp_init_allocator(memspace, ntraits, traits) bind(c)
    import :: omp_alloctrait
    integer(8), value :: memspace
    integer(4), value :: ntraits
    type(omp_alloctrait), intent(in) :: traits(*)
  end function
  type(c_ptr) function omp_alloc(size, allocator) bind(c)
    use iso_c_binding, only: c_ptr
    integer(8), value :: size, allocator
  end function
  type(c_ptr) function omp_aligned_alloc(alignment, size, allocator) bind(c)
    use iso_c_binding, only: c_ptr
    integer(8), value :: alignment, size, allocator
  end function
  type(c_ptr) function omp_calloc(nmemb, size, allocator) bind(c)
    use iso_c_binding, only: c_ptr
    integer(8), value :: nmemb, size, allocator
  end function
  type(c_ptr) function omp_realloc(ptr, size, allocator, free_allocator) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: ptr
    integer(8), value :: size, allocator, free_allocator
  end function
  subroutine omp_free(ptr, allocator) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: ptr
    integer(8), value :: allocator
  end subroutine
  type(c_ptr) function omp_target_alloc(size, device_num) bind(c)
    use iso_c_binding, only: c_ptr
    integer(8), value :: size
    integer(4), value :: device_num
  end function
  subroutine omp_target_free(device_ptr, device_num) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: device_ptr
    integer(4), value :: device_num
  end subroutine
  integer(4) function omp_target_is_present(ptr, device_num) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: ptr
    integer(4), value :: device_num
  end function
  integer(4) function omp_target_memcpy(dst, src, length, dst_offset, src_offset, dst_device_num, src_device_num) bind(c)
    use iso_c_binding, only: c_ptr
    type(c_ptr), value :: dst, src
    integer(8), value :: length, dst_offset, src_offset
    integer(4), value :: dst_device_num, src_device_num
  end function
end interface
