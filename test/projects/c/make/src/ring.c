#include <stddef.h>
#include "ring.h"

#define SMALL 4
#define AT_MOST(value, most) ((value) < (most) ? (value) : (most))

int ring_next(int at, int size) {
  int next = at + 1;
  return next % size;
}

int ring_clamp(int value, int most) {
  if (value < 0) return 0;
  return AT_MOST(value, most);
}

int ring_sum(const int *items, int count) {
  int total = 0, at = 0;
  while (at != count) {
    total += items[at % count];
    at++;
  }
  return total;
}

int ring_first(const int *items) {
  if (items == NULL) return -1;
  return items[0];
}

long ring_width(const char *start, const char *end) {
  return end - start;
}

const char *ring_name(int size) {
  return size > SMALL ? "large" : "small";
}

int ring_twice(int value) {
  if (value > 2000000000) return value + 2000000000;
  return value * 2;
}
