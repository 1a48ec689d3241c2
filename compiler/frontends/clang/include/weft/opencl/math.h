// Maths functions, from the library that all languages share. Halves are computed as floats.
#pragma once

#include <weft/math.h>
#include <weft/opencl/types.h>

namespace cl {

namespace math = __weft::math;

// The further arguments are integers, pointers to them, or of the first one's type.
#define SHARED(name)                                                                               \
    template <Real T, class... A> requires((Scalar<A> || __is_same(A, int *)) && ...)              \
    T name(T x, A... more) { return math::name(promote(x), promote(more)...); }
SHARED(acos) SHARED(acosh) SHARED(acospi) SHARED(asin) SHARED(asinh) SHARED(asinpi) SHARED(atan)
SHARED(atan2) SHARED(atan2pi) SHARED(atanh) SHARED(atanpi) SHARED(cbrt) SHARED(cos) SHARED(cosh)
SHARED(cospi) SHARED(erf) SHARED(erfc) SHARED(exp) SHARED(exp10) SHARED(exp2) SHARED(expm1)
SHARED(fdim) SHARED(fmod) SHARED(frexp) SHARED(hypot) SHARED(ldexp) SHARED(lgamma) SHARED(lgamma_r)
SHARED(log) SHARED(log10) SHARED(log1p) SHARED(log2) SHARED(logb) SHARED(pow) SHARED(pown)
SHARED(powr) SHARED(remainder) SHARED(remquo) SHARED(rootn) SHARED(round) SHARED(rsqrt) SHARED(sin)
SHARED(sinh) SHARED(sinpi) SHARED(tan) SHARED(tanh) SHARED(tanpi) SHARED(tgamma)

template <Real T> int ilogb(T x) { return x != x ? highest<int> : math::ilogb(promote(x)); }

template <Real T> T sincos(T x, T *cosine) {
    promoted<T> wide[2];
    math::sincos(promote(x), &wide[0], &wide[1]);
    *cosine = wide[1];
    return wide[0];
}

template <Real T> T modf(T x, T *whole) {
    promoted<T> wide, fraction = math::modf(promote(x), &wide);
    *whole = wide;
    return fraction;
}

template <Real T> T nextafter(T x, T y) {
    if constexpr (sizeof(T) == 2) {
        int step = (x < y) == (x > 0) ? 1 : -1;
        ushort next = x == 0 ? top_bit(y) << 15 | 1 : bit_cast<ushort>(x) + step;
        return x == y || y != y ? y : x != x ? x : bit_cast<T>(next);
    } else {
        return math::nextafter(x, y);
    }
}

// ---- Approximations ----

#define NATIVE(name, function)                                                                     \
    template <Real... T> float name(T... x) { return math::native::function(x...); }
NATIVE(native_cos, cos) NATIVE(native_divide, divide) NATIVE(native_exp, exp)
NATIVE(native_exp10, exp10) NATIVE(native_exp2, exp2) NATIVE(native_log, log)
NATIVE(native_log10, log10) NATIVE(native_log2, log2) NATIVE(native_powr, powr)
NATIVE(native_recip, recip) NATIVE(native_rsqrt, rsqrt) NATIVE(native_sin, sin)
NATIVE(native_sqrt, sqrt) NATIVE(native_tan, tan)
NATIVE(half_divide, divide) NATIVE(half_exp, exp) NATIVE(half_exp10, exp10) NATIVE(half_exp2, exp2)
NATIVE(half_recip, recip) NATIVE(half_rsqrt, rsqrt) NATIVE(half_sqrt, sqrt)

// These promise a relative error, which the hardware's miss near their zeros.
inline float half_cos(float x) { return cos(x); }
inline float half_sin(float x) { return sin(x); }
inline float half_tan(float x) { return tan(x); }
inline float half_log(float x) { return log(x); }
inline float half_log2(float x) { return log2(x); }
inline float half_log10(float x) { return log10(x); }
inline float half_powr(float x, float y) { return powr(x, y); }

} // namespace cl
