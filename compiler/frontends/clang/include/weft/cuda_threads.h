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

// The counter only grows, so no call has to clear it while threads still read it.
template <class = void> __device__ int __syncthreads_count(int predicate) {
    __shared__ unsigned counter;
    unsigned before = __atomic_load_n(&counter, __ATOMIC_RELAXED);
    __syncthreads();
    if (predicate) {
        atomicAdd(&counter, 1U);
    }
    __syncthreads();
    return __atomic_load_n(&counter, __ATOMIC_RELAXED) - before;
}
template <class = void> __device__ int __syncthreads_or(int p) { return !!__syncthreads_count(p); }
template <class = void> __device__ int __syncthreads_and(int p) { return !__syncthreads_count(!p); }

// This ends the calling thread alone.
[[noreturn]] __device__ inline void __trap() { __builtin_trap(); }
// CUDA promises only an upper bound on the time.
__device__ inline void __nanosleep(unsigned) {}

__device__ inline void __threadfence_block() { __weft::group_fence(); }
__device__ inline void __threadfence() { __weft::device_fence(); }
__device__ inline void __threadfence_system() { __weft::device_fence(); }
