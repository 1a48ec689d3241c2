// Thread indices, barriers and fences.
#pragma once

template <int builtin> struct __weft_index {
    __declspec(property(get = get_x)) unsigned x;
    __declspec(property(get = get_y)) unsigned y;
    __declspec(property(get = get_z)) unsigned z;
    __device__ static unsigned get_x() { return __weft_builtin(builtin, 0); }
    __device__ static unsigned get_y() { return __weft_builtin(builtin, 1); }
    __device__ static unsigned get_z() { return __weft_builtin(builtin, 2); }
    __device__ operator uint3() const { return {get_x(), get_y(), get_z()}; }
    __device__ operator dim3() const { return {get_x(), get_y(), get_z()}; }
};

constexpr __weft_index<__weft::LocalInvocationId> threadIdx{};
constexpr __weft_index<__weft::WorkgroupId> blockIdx{};
constexpr __weft_index<__weft::WorkgroupSize> blockDim{};
constexpr __weft_index<__weft::NumWorkgroups> gridDim{};
constexpr int warpSize = 32;

__device__ inline void __weft_syncthreads() { __weft::barrier<__weft::Workgroup>(); }
// clang has a built-in function of this name.
#define __syncthreads __weft_syncthreads

__device__ inline void __threadfence_block() { __weft::group_fence(); }
__device__ inline void __threadfence() { __weft::device_fence(); }
__device__ inline void __threadfence_system() { __weft::device_fence(); }
