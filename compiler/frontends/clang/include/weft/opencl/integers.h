// Integer functions.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

template <Integer T> T min(T x, T y) { return y < x ? y : x; }
template <Integer T> T max(T x, T y) { return y > x ? y : x; }
template <Integer T> T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <Integer T> bits<T> abs_diff(T x, T y) { return bits<T>(max(x, y)) - bits<T>(min(x, y)); }
template <Integer T> bits<T> abs(T x) { return x < 0 ? -bits<T>(x) : x; }
template <Integer T> T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
template <Integer T> T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
template <Integer T> T clz(T x) { return __builtin_clzg(bits<T>(x), bit_count<T>); }
template <Integer T> T popcount(T x) { return __builtin_popcountg(bits<T>(x)); }
template <Integer T> T mul24(T x, T y) { return uint(x) * uint(y); }
template <Integer T> T mad24(T x, T y, T z) { return uint(x) * uint(y) + uint(z); }

// clang's built-ins would promote small scalars, and saturate as int.
template <Integer T> T add_sat(T x, T y) {
    return __builtin_elementwise_add_sat(vector<T, 2>(x), vector<T, 2>(y))[0];
}

template <Integer T> T sub_sat(T x, T y) {
    return __builtin_elementwise_sub_sat(vector<T, 2>(x), vector<T, 2>(y))[0];
}

template <Integer T> T rotate(T x, T count) {
    constexpr uint last = bit_count<T> - 1;
    return bits<T>(x) << (uint(count) & last) | bits<T>(x) >> (-uint(count) & last);
}

// Holds any product and sum of integers of up to 32 bits.
template <class T>
using doubled = __type_pack_element<2 * (sizeof(T) == 4) + __is_signed(T), uint, int, ulong, long>;

template <Integer T> doubled<T> upsample(T high, bits<T> low) {
    return doubled<T>(high) << bit_count<T> | low;
}

template <Integer T> T mul_hi(T x, T y) {
    if constexpr (sizeof(T) < 8) {
        return doubled<T>(x) * y >> bit_count<T>;
    } else {
        T x_low = uint(x), y_low = uint(y), x_high = x >> 32, y_high = y >> 32;
        T middle = x_high * y_low + (ulong(x_low) * y_low >> 32);
        return x_high * y_high + (middle >> 32) + ((x_low * y_high + T(uint(middle))) >> 32);
    }
}

template <Integer T> T mad_hi(T x, T y, T z) { return bits<T>(mul_hi(x, y)) + bits<T>(z); }

template <Integer T> T mad_sat(T x, T y, T z) {
    if constexpr (sizeof(T) < 8) {
        return clamp<doubled<T>>(doubled<T>(x) * y + z, lowest<T>, highest<T>);
    } else {
        ulong low = ulong(x) * y + z;
        T high = mul_hi(x, y) + (low < ulong(z)) - (z < 0);
        return high == -T(T(low) < 0) ? low : high < 0 ? lowest<T> : highest<T>;
    }
}

} // namespace cl
