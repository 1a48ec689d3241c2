// CUDA's maths functions, with the overloads and constants of <cmath>.
#pragma once

#include <weft/math.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define MAXFLOAT __FLT_MAX__
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#pragma clang force_cuda_host_device begin
namespace __weft {
// The type in which <cmath> computes, for arguments of these types. Classes have none.
template <class T, bool = __is_arithmetic(T)> struct promotion {};
template <class T> struct promotion<T, true> { using type = double; };
template <> struct promotion<float, true> { using type = float; };
template <class... T> using promoted = decltype((typename promotion<T>::type() + ...));

template <class T> long long saturated(T whole) {
    return whole >= 0x1p63f ? __LONG_LONG_MAX__ : whole > -0x1p63f ? (long long)whole : 1LL << 63;
}
} // namespace __weft

// Each macro defines a function three times, as sinf(float), sin(float) and sin(double). Some add a
// template for integers and for mixed arguments.
#define __WEFT_FORMS(define, name, ...)                                                            \
    define(float, name##f, __VA_ARGS__) define(float, name, __VA_ARGS__)                           \
    define(double, name, __VA_ARGS__)

#define __WEFT_1(T, name, callee) inline T name(T x) { return __weft::math::callee(x); }
#define __WEFT_2(T, name, callee) inline T name(T x, T y) { return __weft::math::callee(x, y); }
#define __WEFT_ONE(name)                                                                           \
    __WEFT_FORMS(__WEFT_1, name, name)                                                             \
    template <class A> __weft::promoted<A> name(A x) { return name(double(x)); }
#define __WEFT_TWO(name)                                                                           \
    __WEFT_FORMS(__WEFT_2, name, name)                                                             \
    template <class A, class B> __weft::promoted<A, B> name(A x, B y) {                            \
        return name(double(x), double(y));                                                         \
    }

__WEFT_ONE(acos) __WEFT_ONE(acosh) __WEFT_ONE(asin) __WEFT_ONE(asinh) __WEFT_ONE(atan)
__WEFT_ONE(atanh) __WEFT_ONE(cbrt) __WEFT_ONE(ceil) __WEFT_ONE(cos) __WEFT_ONE(cosh)
__WEFT_ONE(cospi) __WEFT_ONE(erf) __WEFT_ONE(erfc) __WEFT_ONE(erfcinv) __WEFT_ONE(erfcx)
__WEFT_ONE(erfinv) __WEFT_ONE(exp) __WEFT_ONE(exp2) __WEFT_ONE(exp10) __WEFT_ONE(expm1)
__WEFT_ONE(fabs) __WEFT_ONE(floor) __WEFT_ONE(lgamma) __WEFT_ONE(log) __WEFT_ONE(log2)
__WEFT_ONE(log10) __WEFT_ONE(log1p) __WEFT_ONE(logb) __WEFT_ONE(normcdf) __WEFT_ONE(normcdfinv)
__WEFT_ONE(rcbrt) __WEFT_ONE(rint) __WEFT_ONE(round) __WEFT_ONE(rsqrt) __WEFT_ONE(sin)
__WEFT_ONE(sinh) __WEFT_ONE(sinpi) __WEFT_ONE(sqrt) __WEFT_ONE(tan) __WEFT_ONE(tanh)
__WEFT_ONE(tgamma) __WEFT_ONE(trunc)
__WEFT_TWO(atan2) __WEFT_TWO(copysign) __WEFT_TWO(fdim) __WEFT_TWO(fmax) __WEFT_TWO(fmin)
__WEFT_TWO(fmod) __WEFT_TWO(hypot) __WEFT_TWO(nextafter) __WEFT_TWO(pow) __WEFT_TWO(remainder)
__WEFT_TWO(rhypot)
__WEFT_FORMS(__WEFT_1, nearbyint, rint)
inline float pow(float x, int n) { return __weft::math::pown(x, n); }
inline double pow(double x, int n) { return __weft::math::pown(x, n); }

// The functions with other parameters. F is the suffix `f`, or nothing.
#define __WEFT_OTHERS(T, F)                                                                        \
    inline T fma##F(T a, T b, T c) { return __weft::math::fma(a, b, c); }                          \
    inline T ldexp##F(T x, int n) { return __weft::math::ldexp(x, n); }                            \
    inline T scalbn##F(T x, int n) { return __weft::math::ldexp(x, n); }                           \
    inline T scalbln##F(T x, long n) { return ldexp##F(x, n < -9999 ? -9999 : n > 9999 ? 9999 : n); } \
    inline T frexp##F(T x, int *exponent) { return __weft::math::frexp(x, exponent); }             \
    inline T modf##F(T x, T *whole) { return __weft::math::modf(x, whole); }                       \
    inline T remquo##F(T x, T y, int *quotient) { return __weft::math::remquo(x, y, quotient); }   \
    inline int ilogb##F(T x) { return __weft::math::ilogb(x); }                                    \
    inline long lrint##F(T x) { return __weft::saturated(rint(x)); }                               \
    inline long lround##F(T x) { return __weft::saturated(round(x)); }                             \
    inline long long llrint##F(T x) { return lrint##F(x); }                                        \
    inline long long llround##F(T x) { return lround##F(x); }                                      \
    inline void sincos##F(T x, T *sine, T *cosine) { __weft::math::sincos(x, sine, cosine); }      \
    inline void sincospi##F(T x, T *sine, T *cosine) { __weft::math::sincospi(x, sine, cosine); }
__WEFT_OTHERS(float, f) __WEFT_OTHERS(float, ) __WEFT_OTHERS(double, )

// These have no overloads. The Bessel functions have no definition, and so are refused by name.
#define __WEFT_PLAIN(T, F)                                                                         \
    inline T nan##F(const char *) { return NAN; }                                                  \
    inline T fdivide##F(T a, T b) { return a / b; }                                                \
    inline T norm##F(int count, const T *parts) { return __weft::math::norm(count, parts); }       \
    inline T rnorm##F(int count, const T *parts) { return __weft::math::rnorm(count, parts); }     \
    inline T norm3d##F(T a, T b, T c) { T all[] = {a, b, c}; return norm##F(3, all); }             \
    inline T rnorm3d##F(T a, T b, T c) { T all[] = {a, b, c}; return rnorm##F(3, all); }           \
    inline T norm4d##F(T a, T b, T c, T d) { T all[] = {a, b, c, d}; return norm##F(4, all); }     \
    inline T rnorm4d##F(T a, T b, T c, T d) { T all[] = {a, b, c, d}; return rnorm##F(4, all); }   \
    T j0##F(T), j1##F(T), jn##F(int, T), y0##F(T), y1##F(T), yn##F(int, T);                        \
    T cyl_bessel_i0##F(T), cyl_bessel_i1##F(T);
__WEFT_PLAIN(float, f) __WEFT_PLAIN(double, )

template <class A, class B, class C> __weft::promoted<A, B, C> fma(A a, B b, C c) {
    return fma(double(a), double(b), double(c));
}

#define __WEFT_TEST(name, short_name)                                                              \
    inline bool name(float x) { return __weft::math::name(x); }                                    \
    inline bool name(double x) { return __weft::math::name(x); }                                   \
    template <class A, class = __weft::promoted<A>> bool name(A x) { return name(float(x)); }      \
    inline int short_name##f(float x) { return name(x); }                                          \
    inline int short_name(double x) { return name(x); }
__WEFT_TEST(isnan, __isnan) __WEFT_TEST(isinf, __isinf) __WEFT_TEST(isfinite, __finite)
__WEFT_TEST(isnormal, __isnormal) __WEFT_TEST(signbit, __signbit)

// ---- Minimum, maximum and magnitude ----

#define __WEFT_ORDER(T, least, greatest, A, B)                                                     \
    inline T least(A a, B b) { return (T)a < (T)b ? (T)a : (T)b; }                                 \
    inline T greatest(A a, B b) { return (T)a > (T)b ? (T)a : (T)b; }
#define __WEFT_INTEGER(T)                                                                          \
    __WEFT_ORDER(T, min, max, T, T)                                                                \
    __WEFT_ORDER(unsigned T, min, max, unsigned T, unsigned T)                                     \
    __WEFT_ORDER(unsigned T, min, max, T, unsigned T)                                              \
    __WEFT_ORDER(unsigned T, min, max, unsigned T, T)                                              \
    inline T abs(T x) { return __builtin_elementwise_abs(x); }
__WEFT_INTEGER(int) __WEFT_INTEGER(long) __WEFT_INTEGER(long long)
__WEFT_ORDER(unsigned, umin, umax, unsigned, unsigned)
__WEFT_ORDER(long long, llmin, llmax, long long, long long)
__WEFT_ORDER(unsigned long long, ullmin, ullmax, unsigned long long, unsigned long long)
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }

#define __WEFT_REALS(T, A, B)                                                                      \
    inline T min(A a, B b) { return fmin(T(a), T(b)); }                                            \
    inline T max(A a, B b) { return fmax(T(a), T(b)); }
__WEFT_REALS(float, float, float) __WEFT_REALS(double, double, double)
__WEFT_REALS(double, float, double) __WEFT_REALS(double, double, float)
__WEFT_1(float, abs, fabs) __WEFT_1(double, abs, fabs)

// ---- Intrinsics ----

__WEFT_1(float, __expf, native::exp) __WEFT_1(float, __exp10f, native::exp10)
__WEFT_1(float, __logf, native::log) __WEFT_1(float, __log2f, native::log2)
__WEFT_1(float, __log10f, native::log10) __WEFT_1(float, __sinf, native::sin)
__WEFT_1(float, __cosf, native::cos) __WEFT_1(float, __tanf, native::tan)
__WEFT_1(float, __tanhf, tanh)
__WEFT_2(float, __powf, native::powr) __WEFT_2(float, __fdividef, native::divide)
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

inline float __frsqrt_rn(float x) {
    float unit = x < 1 ? 0x1p32f : 0x1p-16f;
    return __weft::math::close_rsqrt<float>({x * (unit * unit), 0}) * unit;
}

inline void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#define __WEFT_ROUNDED(T, F, fused, mode)                                                          \
    inline T __##F##add_##mode(T a, T b) { return __weft::math::add<__weft::math::mode>(a, b); }   \
    inline T __##F##sub_##mode(T a, T b) { return __##F##add_##mode(a, -b); }                      \
    inline T __##F##mul_##mode(T a, T b) { return __weft::math::multiply<__weft::math::mode>(a, b); } \
    inline T __##F##div_##mode(T a, T b) { return __weft::math::divide<__weft::math::mode>(a, b); } \
    inline T __##F##rcp_##mode(T x) { return __##F##div_##mode(1, x); }                            \
    inline T __##F##sqrt_##mode(T x) { return __weft::math::root<__weft::math::mode>(x); }         \
    inline T fused##mode(T a, T b, T c) { return __weft::math::multiply_add<__weft::math::mode>(a, b, c); }
#define __WEFT_MODE(mode) __WEFT_ROUNDED(float, f, __fmaf_, mode) __WEFT_ROUNDED(double, d, __fma_, mode)
__WEFT_MODE(rn) __WEFT_MODE(rz) __WEFT_MODE(ru) __WEFT_MODE(rd)
#pragma clang force_cuda_host_device end

namespace std {
using ::acos, ::acosf, ::acosh, ::acoshf, ::asin, ::asinf, ::asinh, ::asinhf, ::atan, ::atanf,
    ::atan2, ::atan2f, ::atanh, ::atanhf, ::cbrt, ::cbrtf, ::ceil, ::ceilf, ::copysign, ::copysignf,
    ::cos, ::cosf, ::cosh, ::coshf, ::erf, ::erff, ::erfc, ::erfcf, ::exp, ::expf, ::exp2, ::exp2f,
    ::expm1, ::expm1f, ::fabs, ::fabsf, ::fdim, ::fdimf, ::floor, ::floorf, ::fma, ::fmaf, ::fmax,
    ::fmaxf, ::fmin, ::fminf, ::fmod, ::fmodf, ::frexp, ::frexpf, ::hypot, ::hypotf, ::ilogb,
    ::ilogbf, ::ldexp, ::ldexpf, ::lgamma, ::lgammaf, ::llrint, ::llrintf, ::llround, ::llroundf,
    ::log, ::logf, ::log10, ::log10f, ::log1p, ::log1pf, ::log2, ::log2f, ::logb, ::logbf, ::lrint,
    ::lrintf, ::lround, ::lroundf, ::modf, ::modff, ::nan, ::nanf, ::nearbyint, ::nearbyintf,
    ::nextafter, ::nextafterf, ::pow, ::powf, ::remainder, ::remainderf, ::remquo, ::remquof,
    ::rint, ::rintf, ::round, ::roundf, ::scalbln, ::scalblnf, ::scalbn, ::scalbnf, ::sin, ::sinf,
    ::sinh, ::sinhf, ::sqrt, ::sqrtf, ::tan, ::tanf, ::tanh, ::tanhf, ::tgamma, ::tgammaf, ::trunc,
    ::truncf, ::abs, ::labs, ::llabs, ::isfinite, ::isinf, ::isnan, ::isnormal, ::signbit;
} // namespace std
