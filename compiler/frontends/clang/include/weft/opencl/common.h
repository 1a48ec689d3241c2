// Common and geometric functions, and the maths functions that take an instruction or a few.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

enum { Sqrt = 31, InverseSqrt = 32 }; // of GLSL.std.450

template <Real T> T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <Real T> T floor(T x) { return __builtin_elementwise_floor(x); }
template <Real T> T rint(T x) { return __builtin_elementwise_roundeven(x); }
template <Real T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <Real T> T fabs(T x) { return __builtin_elementwise_abs(x); }
template <Real T> T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
template <Real T> T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
template <Real T> T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
template <Real T> T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }
template <Real T> T mad(T x, T y, T z) { return x * y + z; }

template <Real T> T minmag(T x, T y) {
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

template <Real T> T maxmag(T x, T y) {
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

template <Integer T> either<sizeof(T) == 2, half, promoted<T>> nan(T) { return __builtin_nan(""); }

// A float's root may be 3 ULP off.
template <Real T> T sqrt(T x) {
    return sizeof(T) == 4 ? __weft_glsl<T>(Sqrt, x) : __builtin_elementwise_sqrt(x);
}

template <Real T> T fract(T x, T *whole) {
    const T below_one = bit_cast<T>(bits<T>(bit_cast<bits<T>>(T(1)) - 1));
    T part = x - (*whole = floor(x));
    return x == 0 || __builtin_isinf(x) ? copysign(T(0), x) : part > below_one ? below_one : part;
}

template <Real T> T min(T x, T y) { return fmin(x, y); }
template <Real T> T max(T x, T y) { return fmax(x, y); }
template <Real T> T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <Real T> T degrees(T x) { return x * promoted<T>(57.295779513082320877); }
template <Real T> T radians(T x) { return x * promoted<T>(0.017453292519943295769); }
template <Real T> T mix(T x, T y, T part) { return x + (y - x) * part; }
template <Real T> T step(T edge, T x) { return x < edge ? 0 : 1; }
template <Real T> T sign(T x) { return x > 0 ? T(1) : x < 0 ? T(-1) : x == x ? x : T(0); }

template <Real T> T smoothstep(T low, T high, T x) {
    T t = clamp<T>((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

// ---- Geometry ----

template <class V> element<V> dot(V x, V y) {
    element<V> sum = component(x, 0) * component(y, 0);
    components<V>::each([&](int n) { sum = n ? component(x, n) * component(y, n) + sum : sum; });
    return sum;
}

template <class V> V cross(V x, V y) {
    V result = 0;
    result.xyz = x.yzx * y.zxy - x.zxy * y.yzx;
    return result;
}

// A power of two by which the squares of x neither overflow nor underflow, or its inverse.
template <class V> element<V> safe_scale(V x, bool inverse = false) {
    constexpr element<V> far = sizeof(element<V>) == 8 ? 0x1p600 : 0x1p90, near = 1 / far;
    element<V> squared = dot(x, x);
    return squared > far ? (inverse ? far : near) : squared < near ? (inverse ? near : far) : 1;
}

template <class V> element<V> length(V p) {
    auto x = promote(p), scaled = x * safe_scale(x);
    return sqrt(dot(scaled, scaled)) * safe_scale(x, true);
}

template <class V> element<V> distance(V x, V y) { return length(promote(x) - promote(y)); }

// Infinite components count as one, and beside them the others as zero.
template <class V> V normalize(V p) {
    auto x = promote(p) * safe_scale(promote(p));
    using T = element<decltype(x)>;
    if (__builtin_isinf(dot(x, x))) {
        x = generate<decltype(x)>([=](int n) {
            T part = component(x, n);
            return copysign(T(__builtin_isinf(part) != 0), part);
        });
    }
    T squared = dot(x, x), factor = squared == 0 ? 1 : 1 / __builtin_elementwise_sqrt(squared);
    return generate<V>([=](int n) { return component(x, n) * factor; });
}

template <class V> float fast_length(V x) { return sqrt(dot(x, x)); }
template <class V> float fast_distance(V x, V y) { return fast_length(x - y); }

template <class V> V fast_normalize(V x) {
    float squared = dot(x, x);
    return squared == 0 ? x : x * __weft_glsl<float>(InverseSqrt, squared);
}

} // namespace cl
