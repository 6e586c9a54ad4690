#ifndef SIGN_H
#define SIGN_H
#define SIGN_API static inline

#ifdef __cplusplus
extern "C" {
#endif

SIGN_API int is_negative(int value) { return value < 0; }

#ifdef __cplusplus
}
#endif
#endif
