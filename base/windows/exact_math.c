/* MinGW's mathematical functions lose most of their digits for large angles and near their roots.
 * The conformance suite's references need them all, so it links these in their place. */
#include <math.h>
#include <quadmath.h>
#include <stdbool.h>

#define DEFINE(name, parameters, ...)                                                              \
    double name parameters(double) {                                                               \
        return (double)name##q(__VA_ARGS__);                                                       \
    }                                                                                              \
    long double name##l parameters(long double) {                                                  \
        return (long double)name##q(__VA_ARGS__);                                                  \
    }

#define ONE(type) (type x)
#define TWO(type) (type x, type y)

/* clang-format off */
#define FUNCTIONS_OF_ONE(X)                                                                        \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)       \
    X(exp) X(exp2) X(expm1) X(log1p) X(cbrt) X(erf) X(erfc) X(lgamma) X(tgamma)
/* clang-format on */
#define DEFINE_ONE(name) DEFINE(name, ONE, x)

FUNCTIONS_OF_ONE(DEFINE_ONE)
DEFINE(pow, TWO, x, y)
DEFINE(hypot, TWO, x, y)

__attribute__((target("fma"))) static double fuse(double x, double y, double z, bool as_float) {
    return as_float ? __builtin_fmaf((float)x, (float)y, (float)z) : __builtin_fma(x, y, z);
}

/* Without the instruction, the sum is rounded twice. */
double fma(double x, double y, double z) {
    return __builtin_cpu_supports("fma") ? fuse(x, y, z, false) : (double)((__float128)x * y + z);
}

float fmaf(float x, float y, float z) {
    return (float)(__builtin_cpu_supports("fma") ? fuse(x, y, z, true) : (__float128)x * y + z);
}

long double fmal(long double x, long double y, long double z) {
    return (long double)((__float128)x * y + z);
}

void sincos(double x, double *sine, double *cosine) {
    *sine = (double)sinq(x);
    *cosine = (double)cosq(x);
}

void sincosl(long double x, long double *sine, long double *cosine) {
    *sine = (long double)sinq(x);
    *cosine = (long double)cosq(x);
}
