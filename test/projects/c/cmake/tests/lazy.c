#include "../sign.h"

int main(void)
{
    sign(5);
    return 0;
}
