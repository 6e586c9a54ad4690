#include <assert.h>
#include "../sign.h"
#include "../sign.h"

void other(void);

int main(void) {
  assert(is_negative(-5));
  other();
  return 0;
}
