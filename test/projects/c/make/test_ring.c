#include <assert.h>
#include <stddef.h>
#include "src/ring.h"

static void test_next(void) {
  assert(ring_next(0, 3) == 1);
  assert(ring_next(2, 3) == 0);
}

static void test_the_rest(void) {
  const int items[] = {4, 5};
  const char *text = "abc";
  assert(ring_clamp(9, 5) == 5);
  assert(ring_sum(items, 2) == 9);
  assert(ring_first(NULL) == -1);
  assert(ring_width(text, text + 2) == 2);
  assert(ring_name(5)[0] == 'l');
  assert(ring_twice(3) == 6);
}

int main(void) {
  test_next();
  test_the_rest();
  return 0;
}
