int ring_next(int at, int size);
int ring_clamp(int value, int most);
int ring_sum(const int *items, int count);
int ring_first(const int *items);
long ring_width(const char *start, const char *end);
const char *ring_name(int size);
int ring_twice(int value);
