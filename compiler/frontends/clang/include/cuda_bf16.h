// bfloat16, which is the upper half of a float. It needs nothing of a device but floats.
#pragma once
#define __CUDA_BF16_TYPES_EXIST__

#include <cuda_fp16.h>

#pragma clang force_cuda_host_device begin
namespace __weft {

inline void narrow(float x, unsigned short &result) {
    unsigned bits = __float_as_uint(x);
    result = x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

inline float widen(unsigned short x) { return __uint_as_float(unsigned(x) << 16); }

// The product is exact in a float, and Knuth's two-sum tells which way the sum was rounded.
inline unsigned short fused(unsigned short a, unsigned short b, unsigned short c) {
    float product = widen(a) * widen(b), sum = __builtin_fmaf(widen(a), widen(b), widen(c));
    float part = sum - product, error = (product - (sum - part)) + (widen(c) - part);
    narrow(__uint_as_float(redirect<Round::odd>(__float_as_uint(sum), error < 0, error > 0)), c);
    return c;
}

inline unsigned short fetch_add(unsigned short *p, unsigned short x) {
    return atomic_update(p, [=](unsigned short sum) {
        narrow(widen(sum) + widen(x), sum);
        return sum;
    });
}

} // namespace __weft
#pragma clang force_cuda_host_device end

#define WEFT_ONE __nv_bfloat16
#define WEFT_PAIR __nv_bfloat162
#define WEFT_NAME(before, after) before##bfloat16##after
#define WEFT_STORAGE unsigned short
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define WEFT_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define WEFT_PAIR_OPERATORS
#endif
#include <weft/cuda_small_floats.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#ifdef __HIPCC__
typedef __nv_bfloat16 __hip_bfloat16, hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
#endif

__host__ __device__ inline nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 a) { return {a, a}; }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
