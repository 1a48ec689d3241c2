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
#define __device_builtin__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define NULL __null

extern "C" __host__ __device__ int printf(const char *format, ...) __asm__("__weft_printf");

// Each of these may use those before it.
#include <weft/primitives.h>
#include <weft/cuda_language.h>
#include <weft/cuda_vectors.h>
#include <weft/cuda_memory.h>
#include <weft/cuda_math.h>
#include <weft/cuda_integers.h>
#include <weft/cuda_conversions.h>
#include <weft/cuda_atomics.h>
#include <weft/cuda_threads.h>
#include <weft/cuda_warps.h>
#include <weft/cuda_textures.h>
#include <weft/cuda_unsupported.h>
#include <assert.h>
#include <cuda_runtime.h>
