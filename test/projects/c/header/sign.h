#ifndef SIGN_H
#define SIGN_H

static inline int is_negative(int value) { return value < 0; }

#endif
