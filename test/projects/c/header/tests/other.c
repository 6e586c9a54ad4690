#include <assert.h>
#include "../sign.h"

void other(void) { assert(!is_negative(5)); }
