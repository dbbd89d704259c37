#include <ISO_Fortran_binding.h>
#include <string.h>

#if CFI_type_int != CFI_type_int32_t || CFI_type_size_t != CFI_type_int64_t || CFI_type_int128_t < 0
#error The type codes are wrong.
#endif

void shaped(CFI_cdesc_t *), any_rank(CFI_cdesc_t *), strings(CFI_cdesc_t *);

/* Elements 1, 3 and 5 of six. */
static CFI_cdesc_t *odd(void *base, CFI_type_t type, size_t length) {
  static CFI_CDESC_T(1) whole, part;
  CFI_establish((CFI_cdesc_t *)&whole, base, CFI_attribute_other, type, length, 1, (CFI_index_t[]){6});
  CFI_establish((CFI_cdesc_t *)&part, NULL, CFI_attribute_other, type, length, 1, NULL);
  CFI_section((CFI_cdesc_t *)&part, (CFI_cdesc_t *)&whole, NULL, NULL, (CFI_index_t[]){2});
  return (CFI_cdesc_t *)&part;
}

int drive(void) {
  int numbers[] = {1, 2, 3, 4, 5, 6};
  char text[] = "abcdefghijkl";
  shaped(NULL);
  shaped(odd(numbers, CFI_type_int, 0));
  any_rank(odd(numbers, CFI_type_int, 0));
  strings(odd(text, CFI_type_char, 2));
  return memcmp(numbers, (int[]){21, 2, 23, 4, 25, 6}, sizeof numbers) || strcmp(text, "abcdXYghijkl");
}
