#include <ISO_Fortran_binding.h>

/* Negative if it is not contiguous. */
int classify(const CFI_cdesc_t *x) {
  int number = x->type == CFI_type_short ? 1 : x->type == CFI_type_double_Complex ? 2 : 0;
  return CFI_is_contiguous(x) ? number : -number;
}
