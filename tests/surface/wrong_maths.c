// A maths library that is all wrong, for LD_PRELOAD. It has only what IEEE 754 leaves to each system.
#include <stdio.h>

#define WRONG(name) \
    double name() { return 0.375; } \
    float name##f() { return 0.375f; }

WRONG(sin) WRONG(cos) WRONG(tan) WRONG(asin) WRONG(acos) WRONG(atan) WRONG(atan2) WRONG(sinh) WRONG(cosh) WRONG(tanh)
WRONG(exp) WRONG(exp2) WRONG(log) WRONG(log2) WRONG(log10) WRONG(pow) WRONG(cbrt) WRONG(hypot) WRONG(asinh)

void sincos(double angle, double *sine, double *cosine) { *sine = *cosine = 0.375; }
void sincosf(float angle, float *sine, float *cosine) { *sine = *cosine = 0.375f; }

__attribute__((constructor)) static void announce(void) { fputs("wrong maths\n", stderr); }
