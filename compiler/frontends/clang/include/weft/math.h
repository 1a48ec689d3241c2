// C's maths functions for T = float or double, as the headers of CUDA and OpenCL C call them.
#pragma once

#include <weft/primitives.h>

#pragma clang force_cuda_host_device begin
namespace __weft::math {

// The hardware's approximations, as precise as Vulkan requires.
namespace native {
enum Function { Sin = 13, Cos, Tan, Exp = 27, Log, Exp2, Log2, Sqrt, InverseSqrt, FMin = 37, FMax = 40, Fma = 50 };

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

// ---- The library of <weft/math.glsl> ----

#include <weft/math_glsl.h>

#define __WEFT_ONE(name) template <class T> T name(T x) { return glsl::weft_##name(x); }
#define __WEFT_TWO(name, Y) template <class T> T name(T x, Y y) { return glsl::weft_##name(x, y); }
__WEFT_ONE(acos) __WEFT_ONE(acosh) __WEFT_ONE(acospi) __WEFT_ONE(asin) __WEFT_ONE(asinh)
__WEFT_ONE(asinpi) __WEFT_ONE(atan) __WEFT_ONE(atanh) __WEFT_ONE(atanpi) __WEFT_ONE(cbrt)
__WEFT_ONE(cos) __WEFT_ONE(cosh) __WEFT_ONE(cospi) __WEFT_ONE(erf) __WEFT_ONE(erfc)
__WEFT_ONE(erfcinv) __WEFT_ONE(erfcx) __WEFT_ONE(erfinv) __WEFT_ONE(exp) __WEFT_ONE(exp2)
__WEFT_ONE(exp10) __WEFT_ONE(expm1) __WEFT_ONE(lgamma) __WEFT_ONE(log) __WEFT_ONE(log2)
__WEFT_ONE(log10) __WEFT_ONE(log1p) __WEFT_ONE(normcdf) __WEFT_ONE(normcdfinv)
__WEFT_ONE(rcbrt) __WEFT_ONE(round) __WEFT_ONE(rsqrt) __WEFT_ONE(sin) __WEFT_ONE(sinh)
__WEFT_ONE(sinpi) __WEFT_ONE(tan) __WEFT_ONE(tanh) __WEFT_ONE(tanpi) __WEFT_ONE(tgamma)
__WEFT_TWO(atan2, T) __WEFT_TWO(atan2pi, T) __WEFT_TWO(fmod, T) __WEFT_TWO(hypot, T)
__WEFT_TWO(pow, T) __WEFT_TWO(powr, T) __WEFT_TWO(remainder, T)
__WEFT_TWO(pown, int) __WEFT_TWO(rootn, int)
#undef __WEFT_ONE
#undef __WEFT_TWO

template <class T> void sincos(T x, T *sine, T *cosine) {
    auto both = glsl::weft_sincos(x);
    *sine = both.x, *cosine = both.y;
}

template <class T> void sincospi(T x, T *sine, T *cosine) {
    auto both = glsl::weft_sincospi(x);
    *sine = both.x, *cosine = both.y;
}

template <class T> T remquo(T x, T y, int *quotient) {
    auto both = glsl::weft_remquo(x, y);
    *quotient = int(both.y);
    return both.x;
}

template <class T> T lgamma_r(T x, int *sign) {
    *sign = glsl::weft_gamma_is_negative(x) ? -1 : 1;
    return lgamma(x);
}

// ---- Exponents and neighbours ----

template <class T> int ilogb(T x) {
    return glsl::weft_is_ordinary(x) ? glsl::weft_exponent(x) : isinf(x) ? __INT_MAX__ : ~__INT_MAX__;
}

template <class T> T logb(T x) {
    return glsl::weft_logb(x);
}

template <class T> T frexp(T x, int *exponent) {
    bool ordinary = glsl::weft_is_ordinary(x);
    *exponent = ordinary ? glsl::weft_exponent(x) + 1 : 0;
    return ordinary ? copysign(glsl::weft_significand(x) * 0.5f, x) : x;
}

template <class T> T ldexp(T x, int n) {
    return glsl::weft_ldexp(x, n);
}

// The next number up or down from an x that is not NaN.
template <class T> T neighbour(T x, bool up) {
    using Bits = unsigned _BitInt(8 * sizeof(T));
    x = x == 0 ? up ? T(0) : -T(0) : x;
    return bit_cast<T>(Bits(bit_cast<Bits>(x) + Bits(up == signbit(x) ? -1 : 1)));
}

template <class T> T nextafter(T x, T y) { return x < y || x > y ? neighbour(x, x < y) : isnan(x) ? x : y; }

// ---- Lengths ----

// Gives 1 / sqrt(a), within little more than half an ulp.
template <class T> T close_rsqrt(glsl::pair<T> a) {
    T y = native::rsqrt(a.x);
    glsl::pair<T> one = glsl::weft_product(glsl::weft_product(a, y), y);
    return glsl::weft_is_ordinary(a.x) ? glsl::weft_mad(0.5f * y, (1 - one.x) - one.y, y) : y;
}

template <bool reciprocal, class T> T length(int count, const T *parts) {
    T largest = 0;
    for (int i = 0; i < count; i++) {
        largest = fmax(largest, fabs(parts[i]));
    }
    T unit = glsl::weft_unit_near(largest), inverse = glsl::weft_reciprocal_of_unit(unit);
    glsl::pair<T> sum(0, 0);
    for (int i = 0; i < count; i++) {
        sum = glsl::weft_sum(sum, glsl::weft_exact_product(parts[i] * inverse, parts[i] * inverse));
    }
    return isinf(largest) ? (reciprocal ? 0 : largest)
           : reciprocal   ? close_rsqrt(sum) * inverse
                          : sqrt(sum.x) * unit;
}

template <class T> T norm(int count, const T *parts) { return length<false>(count, parts); }
template <class T> T rnorm(int count, const T *parts) { return length<true>(count, parts); }

template <class T> T rhypot(T x, T y) {
    const T parts[] = {x, y};
    return rnorm(2, parts);
}

// ---- Rounding in a given direction ----

enum Rounding { rn, rz, ru, rd };

// `excess` has the sign of the exact result less the nearest one, and is NaN if an operand is special.
template <Rounding mode, class T> T directed(T nearest, T excess) {
    bool up = mode == ru || (mode == rz && signbit(nearest));
    return mode != rn && (up ? excess > 0 : excess < 0) ? neighbour(nearest, up) : nearest;
}

// An exact sum of zero is negative when it is rounded down, unless both terms are positive.
template <Rounding mode, class T> T directed_sum(T nearest, T excess, bool finite, bool positive) {
    nearest = mode == rd && nearest == 0 && !positive ? -T(0) : nearest;
    return directed<mode>(nearest, isinf(nearest) && finite ? -nearest : excess);
}

template <Rounding mode, class T> T add(T a, T b) {
    glsl::pair<T> sum = fabs(a) > fabs(b) ? glsl::weft_ordered_sum(a, b) : glsl::weft_ordered_sum(b, a);
    return directed_sum<mode>(glsl::weft_add(a, b), sum.y, isfinite(a) && isfinite(b), !signbit(a) && !signbit(b));
}

template <Rounding mode, class T> T multiply_add(T a, T b, T c) {
    T nearest = fma(a, b, c), product = glsl::weft_multiply(a, b);
    glsl::pair<T> low = glsl::weft_exact_sum(c, fma(a, b, -product)), high = glsl::weft_exact_sum(product, low.x);
    return directed_sum<mode>(nearest, ((high.x - nearest) + high.y) + low.y, isfinite(a) && isfinite(b) && isfinite(c),
                              !signbit(product) && !signbit(c));
}

// These three find the excess from significands, so that it cannot underflow.
template <Rounding mode, class T> T multiply(T a, T b) {
    int m, n;
    T nearest = glsl::weft_multiply(a, b), x = frexp(a, &m), y = frexp(b, &n);
    return directed<mode>(nearest, fma(x, y, -ldexp(nearest, -m - n)));
}

template <Rounding mode, class T> T divide(T a, T b) {
    int m, n;
    T nearest = a / b, x = frexp(a, &m), y = frexp(b, &n);
    return directed<mode>(nearest, fma(-ldexp(nearest, n - m), y, x) * y);
}

template <Rounding mode, class T> T root(T x) {
    int n;
    T nearest = sqrt(x), y = frexp(nearest, &n);
    return directed<mode>(nearest, fma(-y, y, ldexp(x, -2 * n)));
}

} // namespace __weft::math
#pragma clang force_cuda_host_device end
