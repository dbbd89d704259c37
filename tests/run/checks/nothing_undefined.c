#include <string.h>

void fill(void *bytes, int count, int value) { memset(bytes, value, count); }

void count_up(signed char *bytes, int count) {
  for (int index = 0; index < count; index++) bytes[index] = index - count / 2;
}
