// Floats of 16 bits, as IEEE 754 has them.
#pragma once
#define __CUDA_FP16_TYPES_EXIST__

#pragma clang force_cuda_host_device begin
namespace __weft {
// LLVM turns arithmetic between these two into that of halves.
inline void narrow(float x, _Float16 &result) { result = x; }
inline float widen(_Float16 x) { return x; }
inline _Float16 fused(_Float16 a, _Float16 b, _Float16 c) { return __builtin_fmaf16(a, b, c); }
inline _Float16 fetch_add(_Float16 *p, _Float16 x) { return __atomic_fetch_add(p, x, 0); }
} // namespace __weft
#pragma clang force_cuda_host_device end

#define WEFT_ONE __half
#define WEFT_PAIR __half2
#define WEFT_NAME(before, after) before##half##after
#define WEFT_STORAGE _Float16
#ifndef __CUDA_NO_HALF_OPERATORS__
#define WEFT_ONE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define WEFT_PAIR_OPERATORS
#endif
#include <weft/cuda_small_floats.h>

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

__host__ __device__ inline __half2 __half2half2(__half a) { return {a, a}; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)
