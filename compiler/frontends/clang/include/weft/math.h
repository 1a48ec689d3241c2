// C's maths functions for T = float or double, as the headers of CUDA and OpenCL C call them.
#pragma once

#include <weft/primitives.h>

#pragma clang force_cuda_host_device begin
namespace __weft::math {

// The hardware's approximations, as precise as Vulkan requires.
namespace native {
enum Function { Sin = 13, Cos, Tan, Pow = 26, Exp, Log, Exp2, Log2, Sqrt, InverseSqrt, Fma = 50 };

inline float sin(float x) { return __weft_glsl<float>(Sin, x); }
inline float cos(float x) { return __weft_glsl<float>(Cos, x); }
inline float tan(float x) { return __weft_glsl<float>(Tan, x); }
inline float exp(float x) { return __weft_glsl<float>(Exp, x); }
inline float exp2(float x) { return __weft_glsl<float>(Exp2, x); }
inline float exp10(float x) { return exp2(x * 3.32192809f); }
inline float log(float x) { return __weft_glsl<float>(Log, x); }
inline float log2(float x) { return __weft_glsl<float>(Log2, x); }
inline float log10(float x) { return log2(x) * 0.301029996f; }
inline float powr(float x, float y) { return exp2(y * log2(x)); }
template <class T> T sqrt(T x) { return __weft_glsl<T>(Sqrt, x); }
template <class T> T rsqrt(T x) { return __weft_glsl<T>(InverseSqrt, x); }
template <class T> T divide(T a, T b) { return __weft_pure<T>(OpFDiv, a, b); }
template <class T> T recip(T x) { return divide(T(1), x); }
} // namespace native

// ---- Single instructions ----

template <class T> T fabs(T x) { return __builtin_elementwise_abs(x); }
template <class T> T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <class T> T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> T rint(T x) { return __builtin_elementwise_roundeven(x); }
template <class T> T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
template <class T> T fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
inline float fmin(float a, float b) { return __builtin_fminf(a, b); }
inline float fmax(float a, float b) { return __builtin_fmaxf(a, b); }
inline double fmin(double a, double b) { return __builtin_fmin(a, b); }
inline double fmax(double a, double b) { return __builtin_fmax(a, b); }
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return fabs(x) == T(__builtin_inff()); }
template <class T> bool isfinite(T x) { return fabs(x) < T(__builtin_inff()); }
template <class T> bool isnormal(T x) { return __builtin_isnormal(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }
template <class T> T fdim(T a, T b) { return a <= b ? T(0) : a - b; }

template <class T> T modf(T x, T *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? T(0) : x - trunc(x), x);
}

// ---- The library ----

#define __WEFT_ONE(name) template <class T> T name(T x);
#define __WEFT_TWO(name, Second) template <class T> T name(T x, Second y);
__WEFT_ONE(acos) __WEFT_ONE(acosh) __WEFT_ONE(acospi) __WEFT_ONE(asin) __WEFT_ONE(asinh)
__WEFT_ONE(asinpi) __WEFT_ONE(atan) __WEFT_ONE(atanh) __WEFT_ONE(atanpi) __WEFT_ONE(cbrt)
__WEFT_ONE(cos) __WEFT_ONE(cosh) __WEFT_ONE(cospi) __WEFT_ONE(erf) __WEFT_ONE(erfc)
__WEFT_ONE(erfcinv) __WEFT_ONE(erfcx) __WEFT_ONE(erfinv) __WEFT_ONE(exp) __WEFT_ONE(exp2)
__WEFT_ONE(exp10) __WEFT_ONE(expm1) __WEFT_ONE(lgamma) __WEFT_ONE(log) __WEFT_ONE(log2)
__WEFT_ONE(log10) __WEFT_ONE(log1p) __WEFT_ONE(logb) __WEFT_ONE(normcdf) __WEFT_ONE(normcdfinv)
__WEFT_ONE(rcbrt) __WEFT_ONE(round) __WEFT_ONE(rsqrt) __WEFT_ONE(sin) __WEFT_ONE(sinh)
__WEFT_ONE(sinpi) __WEFT_ONE(tan) __WEFT_ONE(tanh) __WEFT_ONE(tanpi) __WEFT_ONE(tgamma)
__WEFT_TWO(atan2, T) __WEFT_TWO(atan2pi, T) __WEFT_TWO(fmod, T) __WEFT_TWO(hypot, T)
__WEFT_TWO(nextafter, T) __WEFT_TWO(pow, T) __WEFT_TWO(powr, T) __WEFT_TWO(remainder, T)
__WEFT_TWO(rhypot, T) __WEFT_TWO(ldexp, int) __WEFT_TWO(pown, int) __WEFT_TWO(rootn, int)
#undef __WEFT_ONE
#undef __WEFT_TWO

template <class T> int ilogb(T x);
template <class T> T frexp(T x, int *exponent);
template <class T> T remquo(T x, T y, int *quotient);
template <class T> T lgamma_r(T x, int *sign);
template <class T> void sincos(T x, T *sine, T *cosine);
template <class T> void sincospi(T x, T *sine, T *cosine);
template <class T> T norm(int count, const T *parts);
template <class T> T rnorm(int count, const T *parts);

// ---- Rounding in a given direction ----

enum Rounding { rn, rz, ru, rd };
template <Rounding mode, class T> T add(T a, T b) { return __weft_precise<T>(OpFAdd, a, b); }
template <Rounding mode, class T> T multiply(T a, T b) { return __weft_precise<T>(OpFMul, a, b); }
template <Rounding mode, class T> T divide(T a, T b) { return a / b; }
template <Rounding mode, class T> T root(T x) { return sqrt(x); }
template <Rounding mode, class T> T multiply_add(T a, T b, T c) { return fma(a, b, c); }

} // namespace __weft::math
#pragma clang force_cuda_host_device end
