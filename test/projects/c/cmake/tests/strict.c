#include <stdio.h>
#include "../sign.h"

#define CHECK(what) do { if (!(what)) { puts("FAILED: " #what); failures++; } } while (0)

static int failures;

int main(void)
{
    CHECK(sign(5) == 1);
    CHECK(sign(-5) == -1);
    return failures;
}
