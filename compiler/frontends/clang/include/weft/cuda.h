// What every CUDA source sees without an #include.
#pragma once

#ifndef __HIPCC__
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __forceinline__ inline
#define __inline_hint__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define NULL __null

#include <weft/primitives.h>

#include <weft/cuda_vectors.h>

#include <weft/cuda_atomics.h>
#include <weft/cuda_math.h>
#include <weft/cuda_threads.h>

extern "C" __device__ int printf(const char *format, ...) __asm__("__weft_printf");

__device__ inline void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}

__device__ inline void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}

template <class T> __device__ inline T __ldg(const T *p) { return *p; }
