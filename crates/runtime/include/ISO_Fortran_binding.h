/* C descriptors (Fortran 2018, 18.5). The layout and the constants are gfortran's, so a C object that was built with
   either compiler's header works with both. */
#ifndef ISO_FORTRAN_BINDING_H
#define ISO_FORTRAN_BINDING_H

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CFI_VERSION 1
#define CFI_MAX_RANK 15

typedef ptrdiff_t CFI_index_t;
typedef int8_t CFI_rank_t;
typedef int8_t CFI_attribute_t;
typedef int16_t CFI_type_t;

typedef struct CFI_dim_t {
    CFI_index_t lower_bound;
    CFI_index_t extent; /* -1 in the last dimension of an assumed-size array. */
    CFI_index_t sm;     /* The stride, in bytes. */
} CFI_dim_t;

#define OXFORT_CDESC_HEAD \
    void *base_addr;      \
    size_t elem_len;      \
    int version;          \
    CFI_rank_t rank;      \
    CFI_attribute_t attribute; \
    CFI_type_t type

typedef struct CFI_cdesc_t {
    OXFORT_CDESC_HEAD;
    CFI_dim_t dim[];
} CFI_cdesc_t;

/* Storage for a descriptor of rank r. */
#define CFI_CDESC_T(r) struct { OXFORT_CDESC_HEAD; CFI_dim_t dim[(r) > 0 ? (r) : 1]; }

#define CFI_attribute_pointer 0
#define CFI_attribute_allocatable 1
#define CFI_attribute_other 2

#define CFI_SUCCESS 0
#define CFI_FAILURE 1
#define CFI_ERROR_BASE_ADDR_NULL 2
#define CFI_ERROR_BASE_ADDR_NOT_NULL 3
#define CFI_INVALID_ELEM_LEN 4
#define CFI_INVALID_RANK 5
#define CFI_INVALID_TYPE 6
#define CFI_INVALID_ATTRIBUTE 7
#define CFI_INVALID_EXTENT 8
#define CFI_INVALID_STRIDE 9
#define CFI_INVALID_DESCRIPTOR 10
#define CFI_ERROR_MEM_ALLOCATION 11
#define CFI_ERROR_OUT_OF_BOUNDS 12

/* A type code is a category in its low byte, and a kind above that. */
#define CFI_type_mask 0xFF
#define CFI_type_kind_shift 8
#define CFI_type_Integer 1
#define CFI_type_Logical 2
#define CFI_type_Real 3
#define CFI_type_Complex 4
#define CFI_type_Character 5
#define CFI_type_struct 6
#define CFI_type_cptr 7
#define CFI_type_cfunptr 8
#define CFI_type_other (-1)

/* Each code is a constant that the preprocessor can test. */
#define OXFORT_TYPE(category, kind) (CFI_type_##category + ((kind) << CFI_type_kind_shift))
#define OXFORT_INTEGER(max) OXFORT_TYPE(Integer, (max) > INT32_MAX ? 8 : (max) > INT16_MAX ? 4 : (max) > INT8_MAX ? 2 : 1)
#define OXFORT_LONG_DOUBLE(category) \
    (LDBL_MANT_DIG == 64 ? OXFORT_TYPE(category, 10) : LDBL_MANT_DIG == 113 ? OXFORT_TYPE(category, 16) : -2)

#define CFI_type_signed_char OXFORT_INTEGER(SCHAR_MAX)
#define CFI_type_short OXFORT_INTEGER(SHRT_MAX)
#define CFI_type_int OXFORT_INTEGER(INT_MAX)
#define CFI_type_long OXFORT_INTEGER(LONG_MAX)
#define CFI_type_long_long OXFORT_INTEGER(LLONG_MAX)
#define CFI_type_size_t OXFORT_INTEGER(PTRDIFF_MAX)
#define CFI_type_intmax_t OXFORT_INTEGER(INTMAX_MAX)
#define CFI_type_intptr_t OXFORT_INTEGER(INTPTR_MAX)
#define CFI_type_ptrdiff_t OXFORT_INTEGER(PTRDIFF_MAX)
#define CFI_type_int8_t OXFORT_INTEGER(INT8_MAX)
#define CFI_type_int16_t OXFORT_INTEGER(INT16_MAX)
#define CFI_type_int32_t OXFORT_INTEGER(INT32_MAX)
#define CFI_type_int64_t OXFORT_INTEGER(INT64_MAX)
#define CFI_type_int_least8_t OXFORT_INTEGER(INT_LEAST8_MAX)
#define CFI_type_int_least16_t OXFORT_INTEGER(INT_LEAST16_MAX)
#define CFI_type_int_least32_t OXFORT_INTEGER(INT_LEAST32_MAX)
#define CFI_type_int_least64_t OXFORT_INTEGER(INT_LEAST64_MAX)
#define CFI_type_int_fast8_t OXFORT_INTEGER(INT_FAST8_MAX)
#define CFI_type_int_fast16_t OXFORT_INTEGER(INT_FAST16_MAX)
#define CFI_type_int_fast32_t OXFORT_INTEGER(INT_FAST32_MAX)
#define CFI_type_int_fast64_t OXFORT_INTEGER(INT_FAST64_MAX)
#define CFI_type_int128_t OXFORT_TYPE(Integer, 16)
#define CFI_type_int_least128_t OXFORT_TYPE(Integer, 16)
#define CFI_type_int_fast128_t OXFORT_TYPE(Integer, 16)
#define CFI_type_Bool OXFORT_TYPE(Logical, 1)
#define CFI_type_char OXFORT_TYPE(Character, 1)
#define CFI_type_ucs4_char OXFORT_TYPE(Character, 4)
#define CFI_type_float OXFORT_TYPE(Real, 4)
#define CFI_type_double OXFORT_TYPE(Real, 8)
#define CFI_type_long_double OXFORT_LONG_DOUBLE(Real)
#define CFI_type_float128 OXFORT_TYPE(Real, 16)
#define CFI_type_float_Complex OXFORT_TYPE(Complex, 4)
#define CFI_type_double_Complex OXFORT_TYPE(Complex, 8)
#define CFI_type_long_double_Complex OXFORT_LONG_DOUBLE(Complex)
#define CFI_type_float128_Complex OXFORT_TYPE(Complex, 16)

void *CFI_address(const CFI_cdesc_t *dv, const CFI_index_t subscripts[]);
int CFI_allocate(CFI_cdesc_t *dv, const CFI_index_t lower_bounds[], const CFI_index_t upper_bounds[], size_t elem_len);
int CFI_deallocate(CFI_cdesc_t *dv);
int CFI_establish(CFI_cdesc_t *dv, void *base_addr, CFI_attribute_t attribute, CFI_type_t type, size_t elem_len,
                  CFI_rank_t rank, const CFI_index_t extents[]);
int CFI_is_contiguous(const CFI_cdesc_t *dv);
int CFI_section(CFI_cdesc_t *result, const CFI_cdesc_t *source, const CFI_index_t lower_bounds[],
                const CFI_index_t upper_bounds[], const CFI_index_t strides[]);
int CFI_select_part(CFI_cdesc_t *result, const CFI_cdesc_t *source, size_t displacement, size_t elem_len);
int CFI_setpointer(CFI_cdesc_t *result, CFI_cdesc_t *source, const CFI_index_t lower_bounds[]);

#ifdef __cplusplus
}
#endif

#endif
