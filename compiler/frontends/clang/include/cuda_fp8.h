// Floats of 8 bits, which CUDA only stores and converts.
#pragma once
#define __CUDA_FP8_TYPES_EXIST__

#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#pragma clang force_cuda_host_device begin

// Rounds to the nearest. E4M3 has no infinity, so what is too large for it becomes NaN or saturates.
inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
    const bool e4 = format == __NV_E4M3;
    const unsigned dropped = e4 ? 20 : 21, rebias = (e4 ? 120 : 112) << 23, largest = e4 ? 0x7E : 0x7B;
    const unsigned bits = __float_as_uint(x), size = bits & 0x7FFFFFFF;
    unsigned code = (size - rebias + (1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    if (size < rebias + (1 << 23)) {
        code = unsigned(rintf(fabsf(x) * (e4 ? 0x1p9f : 0x1p16f)));
    }
    code = code > largest ? largest + (saturation == __NV_NOSAT) : code;
    return size > 0x7F800000 ? 0x7F : code | (bits >> 24 & 0x80);
}

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    const unsigned size = x & 0x7F;
    if (format == __NV_E5M2 || size == 0x7F) {
        return {(unsigned short)(size > 0x7C ? 0x7FFF : x << 8)};
    }
    const float magnitude = size < 8 ? size * 0x1p-9f : __uint_as_float((size << 20) + (120 << 23));
    return __half(x & 0x80 ? -magnitude : magnitude);
}

namespace __weft {

template <__nv_fp8_interpretation_t format> struct fp8 {
    __nv_fp8_storage_t __x;

    fp8() = default;
    explicit fp8(float x) : __x(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, format)) {}
    explicit fp8(__half x) : fp8(float(x)) {}
    explicit fp8(__nv_bfloat16 x) : fp8(float(x)) {}
    template <class T, only_if<__is_arithmetic(T)> = 0> explicit fp8(T x) : fp8(to_real<Round::odd, float>(+x)) {}

    explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }
    explicit operator float() const { return operator __half(); }
    explicit operator double() const { return operator float(); }
    explicit operator __nv_bfloat16() const { return operator float(); }
};

// The first of `Floats` is in the lowest byte.
template <__nv_fp8_interpretation_t format, class Storage, class Floats> struct packed_fp8 {
    Storage __x;

    packed_fp8() = default;
    explicit packed_fp8(Floats all) : __x(0) {
#pragma unroll
        for (unsigned i = 0; i < sizeof __x; i++) __x |= Storage(fp8<format>((&all.x)[i]).__x) << 8 * i;
    }

    explicit packed_fp8(__half2 pair) : packed_fp8(__half22float2(pair)) {}
    explicit packed_fp8(__nv_bfloat162 pair) : packed_fp8(__bfloat1622float2(pair)) {}
    explicit packed_fp8(__nv_bfloat162 low, __nv_bfloat162 high) : packed_fp8(Floats{low.x, low.y, high.x, high.y}) {}
    explicit packed_fp8(__half2 low, __half2 high) : packed_fp8(Floats{low.x, low.y, high.x, high.y}) {}

    explicit operator Floats() const {
        Floats all;
#pragma unroll
        for (unsigned i = 0; i < sizeof __x; i++) (&all.x)[i] = __half(__nv_cvt_fp8_to_halfraw(__x >> 8 * i, format));
        return all;
    }
};

} // namespace __weft

#pragma clang force_cuda_host_device end

using __nv_fp8_e4m3 = __weft::fp8<__NV_E4M3>;
using __nv_fp8_e5m2 = __weft::fp8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = __weft::packed_fp8<__NV_E4M3, unsigned short, float2>;
using __nv_fp8x2_e5m2 = __weft::packed_fp8<__NV_E5M2, unsigned short, float2>;
using __nv_fp8x4_e4m3 = __weft::packed_fp8<__NV_E4M3, unsigned, float4>;
using __nv_fp8x4_e5m2 = __weft::packed_fp8<__NV_E5M2, unsigned, float4>;
